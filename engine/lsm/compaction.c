/*
 * A compaction goes through its runs in key order. A file that overlaps no other and needs no
 * cleaning moves to the new run as it is, so keys that ascend are never rewritten.
 *
 * It commits after each file that it writes: the new run takes over the rows up to there, and the
 * old runs are cut to the rest. So it needs little spare disk, and stopping it loses little.
 */
#include "engine/lsm/compaction.h"

#include "engine/lsm/edit.h"

typedef struct Compaction {
    LsmTable *table;
    size_t tree;
    size_t region;
    FamilyOptions options;
    int64_t expiry_time;
    Selection selection; /* the runs that stand in the stack for `done` and `inputs` */
    Run *done;
    Stack inputs;
} Compaction;

typedef struct Candidate {
    const Part *part;
    bool rewrite;
} Candidate;

typedef VECTOR(Candidate) CandidateList;

static int compare_candidates(const void *a, const void *b)
{
    return slice_compare(((const Candidate *)a)->part->range.start,
                         ((const Candidate *)b)->part->range.start);
}

static bool needs_cleaning(const Compaction *job, const Part *part)
{
    if (job->selection.major)
        return !policy_part_is_clean(part, &job->options, job->expiry_time);
    const SstableFacts *facts = &part->sstable->facts;
    return facts->compression == COMPRESSION_LIGHT || part->disk < facts->extent.disk / 2 ||
           (job->selection.first == 0 && facts->tombstones);
}

/* Whether two neighbours are small enough that one file should hold both. */
static bool belong_together(const RunWriter *writer, const Part *a, const Part *b)
{
    return a->disk < writer->file_size / 8 && b->disk < writer->file_size / 8 &&
           !run_writer_parts_rows(writer, a->disk, a->range.stop, b->range.start);
}

/* The parts of all inputs in key order, each marked with whether it has to be rewritten. */
static CandidateList survey(const Compaction *job, const RunWriter *writer)
{
    CandidateList list = {0};
    for (size_t run = 0; run < job->inputs.count; run++) {
        for (size_t i = 0; i < job->inputs.items[run]->parts.count; i++) {
            const Part *part = &job->inputs.items[run]->parts.items[i];
            vector_push(&list, (Candidate){part, needs_cleaning(job, part)});
        }
    }
    vector_sort(&list, compare_candidates);

    Candidate *furthest = list.items; /* of those so far, the one that ends last */
    for (size_t i = 1; i < list.count; i++) {
        Candidate *next = &list.items[i];
        if (slice_compare(next->part->range.start, furthest->part->range.stop) < 0 ||
            belong_together(writer, furthest->part, next->part))
            furthest->rewrite = next->rewrite = true;
        if (slice_compare(next->part->range.stop, furthest->part->range.stop) > 0)
            furthest = next;
    }
    return list;
}

/* Extends `done` by about one written file. Returns 1 and sets `*resume` if rows are left. */
static int advance(Compaction *job, Buffer *resume)
{
    LsmStore *store = job->table->store;
    RunWriter writer =
        lsm_run_writer(store, &job->options, job->expiry_time, job->selection.first > 0);
    for (size_t i = job->inputs.count; i > 0; i--)
        merge_add(&writer.merge, run_cursor_new(job->inputs.items[i - 1], CACHE_BYPASS, NULL));
    CandidateList list = survey(job, &writer);

    uint64_t written = 0;
    int result = 0;
    for (size_t i = 0; result == 0 && i < list.count;) {
        if (!list.items[i].rewrite) {
            run_append(job->done, list.items[i++].part);
            continue;
        }
        KeyRange range = {.start = list.items[i].part->range.start};
        while (i < list.count && list.items[i].rewrite)
            i++;
        if (i < list.count)
            range.stop = list.items[i].part->range.start;
        uint64_t had = job->done->disk;
        uint64_t quota = writer.file_size - MIN(written, writer.file_size);
        result = run_writer_write(&writer, range, quota, job->done, resume);
        written += job->done->disk - had;
    }
    counter_add(&store->figures.compacted_bytes, written);
    vector_free(&list);
    run_writer_free(&writer);
    return result;
}

/* Puts `done` and the inputs where the selected runs were. */
static void replace_selected(Compaction *job, Stack *stack)
{
    Selection *selection = &job->selection;
    Stack next = {0};
    for (size_t i = 0; i < selection->first; i++)
        stack_push(&next, run_retain(stack->items[i]));
    Run *done = run_new();
    run_append_run(done, job->done);
    stack_push(&next, done);
    for (size_t i = 0; i < job->inputs.count; i++)
        stack_push(&next, run_retain(job->inputs.items[i]));

    size_t newer = selection->first + selection->count;
    selection->count = next.count - selection->first;
    for (; newer < stack->count; newer++)
        stack_push(&next, run_retain(stack->items[newer]));
    stack_free(stack);
    *stack = next;
}

static int compact_step(Compaction *job)
{
    Buffer resume = {0};
    int result = advance(job, &resume);
    if (result >= 0)
        result = stack_erase(&job->inputs, (KeyRange){.stop = buffer_slice(&resume)});
    buffer_free(&resume);
    if (result < 0)
        return result;

    Shape *draft = NULL;
    result = edit_begin(job->table, &draft);
    if (result == 0)
        replace_selected(job, &draft->trees.items[job->tree].stacks.items[job->region]);
    return edit_end(job->table, draft, result);
}

/* Takes over `shape`, which it must let go of for old files to be freed as it goes. */
static int compact(Compaction job, Shape *shape)
{
    const Tree *tree = &shape->trees.items[job.tree];
    const Stack *stack = &tree->stacks.items[job.region];
    for (size_t i = 0; i < job.selection.count; i++)
        stack_push(&job.inputs, run_retain(stack->items[job.selection.first + i]));
    shape_release(shape);

    job.done = run_new();
    int result = 0;
    while (result == 0 && job.inputs.count)
        result = compact_step(&job);
    if (result == 0)
        counter_add(&job.table->store->figures.compactions, 1);
    run_release(job.done);
    stack_free(&job.inputs);
    return result;
}

static Compaction plan(LsmTable *table, const Shape *shape, size_t tree, size_t region, Urge urge)
{
    const Tree *found = &shape->trees.items[tree];
    Compaction job = {
        table, tree, region, found->family.options, lsm_expiry_time(table, found), .done = NULL};
    job.selection =
        policy_select(&found->stacks.items[region], &job.options, job.expiry_time, urge);
    return job;
}

int compact_neediest(LsmTable *table, Urge urge)
{
    Shape *shape = NULL;
    if (catalog_shape(table, &shape) < 0)
        return 0; /* dropped */
    Compaction best = {0};
    size_t deepest = 0;
    for (size_t tree = 0; tree < shape->trees.count; tree++) {
        for (size_t region = 0; region < shape->regions.count; region++) {
            size_t depth = shape->trees.items[tree].stacks.items[region].count;
            Compaction job =
                depth > deepest ? plan(table, shape, tree, region, urge) : (Compaction){0};
            if (job.selection.count) {
                best = job;
                deepest = depth;
            }
        }
    }
    if (!best.table) {
        shape_release(shape);
        return 0;
    }
    int result = compact(best, shape);
    return result < 0 ? result : 1;
}

/* Compacts the stack at `position`, counting tree by tree. 1 if there is one there, else 0. */
static int compact_stack_at(LsmTable *table, size_t position, Slice family, Urge urge)
{
    Shape *shape = NULL;
    int result = catalog_shape(table, &shape);
    if (result < 0)
        return result;
    size_t tree = position / shape->regions.count;
    bool exists = tree < shape->trees.count;
    Compaction job = {0};
    if (exists && (!family.len || slice_is(family, shape->trees.items[tree].family.name)))
        job = plan(table, shape, tree, position % shape->regions.count, urge);
    if (job.selection.count)
        result = compact(job, shape);
    else
        shape_release(shape);
    return result < 0 ? result : exists;
}

int compact_table(LsmTable *table, Slice family, CompactionKind kind)
{
    Urge urge = kind == COMPACT_MAJOR ? URGE_MAJOR : URGE_MINOR;
    int result = 1;
    for (size_t position = 0; result > 0; position++)
        result = compact_stack_at(table, position, family, urge);
    return result;
}
