/* The operations of a workload. Each does one thing to the engine and the same to the model. */
#include "tests/unit/engine/random_scan.h"
#include "tests/unit/engine/workload.h"
#include "tests/unit/unit.h"

enum { BATCH_MAX = 60 };

typedef struct Planned {
    MutationKind kind;
    size_t family;
    size_t row;
    size_t qualifier;
    ModelVersion version;
} Planned;

static ModelCell *slot_of(Subject *subject, const Planned *planned)
{
    return &subject->model.families[planned->family].cells[planned->row][planned->qualifier];
}

static Cell cell_of(const Planned *planned)
{
    Cell cell = {.row = model_row(planned->row),
                 .family = model_family(planned->family),
                 .qualifier = model_qualifier(planned->qualifier),
                 .time = planned->version.time};
    model_value(planned->version.seed, &cell);
    return cell;
}

static Planned plan_mutation(Workload *workload, const Subject *subject, size_t row)
{
    Random *random = &workload->random;
    Planned planned = {.kind = MUTATION_PUT, .row = row};
    if (random_one_in(random, 8))
        planned.kind = random_one_in(random, 4) ? MUTATION_DELETE_FAMILY : MUTATION_DELETE_CELL;
    planned.family = random_family(random, &subject->model);
    planned.qualifier = random_qualifier(random);
    planned.version.seed = (uint32_t)random_next(random);
    planned.version.time =
        random_one_in(random, 2) ? TIME_AUTO : random_time(random, workload_now(workload));
    return planned;
}

/* `time` is the one that the engine gave it. */
static void apply_mutation(Workload *workload, Subject *subject, Planned planned, int64_t time)
{
    ModelFamily *family = &subject->model.families[planned.family];
    ModelCell *slot = slot_of(subject, &planned);
    if (planned.kind == MUTATION_DELETE_FAMILY) {
        memset(family->cells[planned.row], 0, sizeof family->cells[planned.row]);
    } else if (planned.kind == MUTATION_DELETE_CELL) {
        slot->count = 0;
    } else if (time != TIME_AUTO) {
        if (planned.version.time == TIME_AUTO) {
            assert_true(!slot->count || time > slot->versions[0].time);
            assert_true(time > workload_now(workload) - MILLISECOND);
        }
        model_put(family, slot, (ModelVersion){time, planned.version.seed}, workload_now(workload));
    }
}

static int write_planned(Workload *workload, Subject *subject, const Planned *planned, size_t count,
                         const Check *check, bool passes)
{
    Batch batch = {0};
    for (size_t i = 0; i < count; i++)
        assert_ok(batch_add(&batch, &(Mutation){planned[i].kind, cell_of(&planned[i])}));
    int result = table_write_if(subject->table, check, &batch);
    if (result >= 0)
        assert_int_equal(result, passes);
    Mutation written;
    for (size_t i = 0, at = 0; passes && i < count && batch_next(&batch, &at, &written); i++)
        apply_mutation(workload, subject, planned[i], written.cell.time);
    batch_free(&batch);
    return result;
}

/* To one wide row, to a few neighbouring rows, or all over. */
static int write_batch(Workload *workload, Subject *subject)
{
    Random *random = &workload->random;
    size_t count = 1 + random_below(random, random_one_in(random, 3) ? BATCH_MAX : 4);
    size_t first = random_below(random, MODEL_ROWS);
    size_t spread = (size_t[]){1, 4, MODEL_ROWS}[random_below(random, 3)];
    Planned planned[BATCH_MAX];
    for (size_t i = 0; i < count; i++) {
        size_t row = (first + random_below(random, spread)) % MODEL_ROWS;
        planned[i] = plan_mutation(workload, subject, row);
        if (spread == 1)
            planned[i].qualifier = random_below(random, MODEL_QUALIFIERS);
    }
    return write_planned(workload, subject, planned, count, NULL, true);
}

static int check_and_write(Workload *workload, Subject *subject)
{
    size_t row = random_below(&workload->random, MODEL_ROWS);
    Planned checked = plan_mutation(workload, subject, row);
    Planned planned[2];
    for (size_t i = 0; i < COUNT_OF(planned); i++)
        planned[i] = plan_mutation(workload, subject, row);

    const ModelCell *slot = slot_of(subject, &checked);
    checked.version = slot->versions[0];
    Cell newest = cell_of(&checked);
    Buffer value = buffer_of(random_one_in(&workload->random, 3) ? SLICE("other") : newest.value);
    Check check = {newest.row, newest.family, newest.qualifier, random_one_in(&workload->random, 3),
                   buffer_slice(&value)};
    bool passes =
        check.absent ? !slot->count : slot->count && slice_equal(check.value, newest.value);
    int result = write_planned(workload, subject, planned, COUNT_OF(planned), &check, passes);
    buffer_free(&value);
    return result;
}

static int delete_version(Workload *workload, Subject *subject)
{
    Planned planned = plan_mutation(workload, subject, random_below(&workload->random, MODEL_ROWS));
    const ModelCell *slot = slot_of(subject, &planned);
    int64_t time = slot->versions[random_below(&workload->random, slot->count + 1)].time;
    Cell cell = cell_of(&planned);
    Column column = {cell.family, cell.qualifier, false};
    model_delete_matching(&subject->model, &(Scan){.rows = &cell.row,
                                                   .row_count = 1,
                                                   .columns = &column,
                                                   .column_count = 1,
                                                   .from = time,
                                                   .to = time + 1});
    return table_delete_versions(subject->table, &cell, &time, 1);
}

static int delete_matching(Workload *workload, Subject *subject)
{
    RandomScan made;
    random_scan_init(&made, &workload->random, &subject->model, workload_now(workload));
    made.scan.rows = NULL;
    made.scan.first_qualifier = SLICE_EMPTY;
    made.scan.limit = 1 + random_below(&workload->random, 4);
    if (workload->atomic_only)
        made.scan.from = made.scan.to = made.scan.versions = 0;
    uint64_t expected = model_delete_matching(&subject->model, &made.scan);
    uint64_t rows = 0;
    int result = table_delete_matching(subject->table, &made.scan, &rows);
    if (result == 0)
        assert_int_equal(rows, expected);
    random_scan_free(&made);
    return result;
}

static int erase(Workload *workload, Subject *subject)
{
    Column column = {model_family(random_family(&workload->random, &subject->model)), {0}, true};
    Scan scan = {.columns = &column, .column_count = random_below(&workload->random, 2)};
    if (subject->model.layout.kind <= LAYOUT_SALT)
        scan.range = random_range(&workload->random);
    model_delete_matching(&subject->model, &scan);
    return table_erase(subject->table, scan.column_count ? column.family : SLICE_EMPTY, scan.range);
}

static int declare_or_alter(Workload *workload, Subject *subject)
{
    Random *random = &workload->random;
    size_t number = random_below(random, MODEL_FAMILIES);
    ModelFamily *family = &subject->model.families[number];
    FamilyOptions *options = &family->options;
    options->versions = 1 + (uint32_t)random_below(random, MODEL_VERSIONS);
    options->min_versions = (uint32_t)random_below(random, 2);
    options->ttl =
        random_one_in(random, 2) ? (int64_t)(1 + random_below(random, 4)) * 20 * SECOND : 0;
    options->compression = (int)random_below(random, 3) - 1;
    options->partition_bytes = (uint8_t)random_below(random, 2);
    model_expire(&subject->model, workload_now(workload));

    bool existed = family->declared;
    family->declared = workload->durable = true;
    return (existed ? table_alter_family : table_add_family)(subject->table, model_family(number),
                                                             options);
}

static int drop_family(Workload *workload, Subject *subject)
{
    size_t number = random_family(&workload->random, &subject->model);
    memset(&subject->model.families[number], 0, sizeof(ModelFamily));
    workload->durable = true;
    return table_drop_family(subject->table, model_family(number));
}

/* For a table that has no family yet, and so no rows. */
static int set_layout(Workload *workload, Subject *subject)
{
    KeyLayout *layout = &subject->model.layout;
    layout->kind = (LayoutKind)random_below(&workload->random, LAYOUT_REVERSE + 1);
    layout->buckets =
        layout->kind == LAYOUT_SALT ? 1 + (uint32_t)random_below(&workload->random, 5) : 0;
    return table_set_layout(subject->table, *layout);
}

static int create_or_clone(Workload *workload, Subject *subject)
{
    size_t index = (size_t)(subject - workload->subjects);
    const Subject *other = &workload->subjects[(index + 1) % WORKLOAD_TABLES];
    Slice name = workload_table_name(index);
    bool clone = other->exists && random_one_in(&workload->random, 2);
    if (clone)
        subject->model = other->model;
    subject->exists = workload->durable = true;
    int result = clone ? table_clone(other->table, name)
                       : store_create_table(workload->store, SPACE_TABLES, name);
    return result < 0 ? result
                      : store_open_table(workload->store, SPACE_TABLES, name, &subject->table);
}

static int drop_table(Workload *workload, Subject *subject)
{
    int result = table_drop(subject->table);
    table_release(subject->table);
    memset(subject, 0, sizeof *subject);
    workload->durable = true;
    return result;
}

static int split(Workload *workload, Subject *subject)
{
    if (random_one_in(&workload->random, 4))
        return table_set_split_size(subject->table,
                                    random_one_in(&workload->random, 2) ? 4 * KIB : GIB);
    Slice key = model_row(random_below(&workload->random, MODEL_ROWS));
    size_t count = random_one_in(&workload->random, 4) ? 0 : 1;
    int result = table_split(subject->table, &key, count);
    return result == -EINVAL && !count ? 0 : result;
}

static int merge(Workload *workload, Subject *subject)
{
    RegionList regions;
    int result = table_regions(subject->table, &regions);
    for (size_t i = regions.count; result == 0 && i > 1; i--) {
        if (random_one_in(&workload->random, 2))
            result = table_merge(subject->table, buffer_slice(&regions.items[i - 1].start));
    }
    region_list_free(&regions);
    return result;
}

static int flush(Workload *workload, Subject *subject)
{
    workload->durable = true;
    return table_flush(subject->table);
}

static int compact(Workload *workload, Subject *subject)
{
    return table_compact(subject->table,
                         random_one_in(&workload->random, 3) ? COMPACT_MAJOR : COMPACT_MINOR);
}

static int work_in_background(Workload *workload, Subject *subject)
{
    (void)subject;
    return lsm_step(workload->store);
}

/* It syncs first, so that a crash test never compares states from different times. */
static int pass_time(Workload *workload, Subject *subject)
{
    (void)subject;
    int result = store_sync(workload->store);
    if (result < 0)
        return result;
    workload->durable = true;
    manual_clock_advance(&workload->clock, (int64_t)random_below(&workload->random, 8 * SECOND));
    for (size_t i = 0; i < WORKLOAD_TABLES; i++)
        model_expire(&workload->subjects[i].model, workload_now(workload));
    return 0;
}

static int reopen(Workload *workload, Subject *subject)
{
    (void)subject;
    if (workload->has_reader)
        return 0;
    workload->durable = true;
    int result = workload_close(workload);
    return result < 0 ? result : workload_open(workload);
}

static const struct {
    unsigned weight;
    int (*run)(Workload *workload, Subject *subject);
} operations[] = {
    {600, write_batch},
    {50, check_and_write},
    {60, delete_version},
    {15, delete_matching},
    {6, erase},
    {25, declare_or_alter},
    {2, drop_family},
    {2, drop_table},
    {15, split},
    {10, merge},
    {25, flush},
    {10, compact},
    {120, work_in_background},
    {50, pass_time},
    {10, reopen},
};

int workload_step(Workload *workload)
{
    Random *random = &workload->random;
    Subject *subject = &workload->subjects[random_one_in(random, 4)];
    workload->durable = false;
    if (!subject->exists)
        return create_or_clone(workload, subject);
    if (!subject_has_family(subject))
        return (random_one_in(random, 3) ? set_layout : declare_or_alter)(workload, subject);

    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        total += operations[i].weight;
    size_t chosen = 0;
    for (uint64_t left = random_below(random, total); left >= operations[chosen].weight; chosen++)
        left -= operations[chosen].weight;
    return operations[chosen].run(workload, subject);
}
