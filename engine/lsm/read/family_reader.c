#include "engine/lsm/read/family_reader.h"

#include "engine/base/cancel.h"
#include "engine/lsm/background.h"

/* Stepping is cheaper than seeking, so a reader steps over this many entries before it seeks. */
enum { STEPS_BEFORE_SEEK = 24 };

static void choose_qualifiers(FamilyReader *reader, const Scan *scan)
{
    for (size_t i = 0; i < scan->column_count; i++) {
        const Column *column = &scan->columns[i];
        if (!slice_equal(column->family, reader->name))
            continue;
        if (column->whole_family) {
            vector_free(&reader->qualifiers);
            return;
        }
        vector_push(&reader->qualifiers, column->qualifier);
    }
    vector_sort(&reader->qualifiers, slice_order);
}

void family_reader_init(FamilyReader *reader, const LsmSnapshot *snapshot, const Tree *tree,
                        const Scan *scan)
{
    const TreeSnapshot *captured = &snapshot->trees[tree - snapshot->shape->trees.items];
    *reader = (FamilyReader){
        .store = snapshot->store,
        .tree = tree,
        .name = slice_of(tree->family.name),
        .sieve = sieve_for(&tree->family.options, captured->expiry_time, false),
        .first_qualifier = scan->first_qualifier,
        .from = scan->from,
        .to = scan->to ? scan->to : INT64_MAX,
        .versions = MAX(scan->versions, 1),
    };
    choose_qualifiers(reader, scan);
    reader->wants_all_cells = !reader->qualifiers.count && !reader->first_qualifier.len;

    for (size_t i = 0; i < GENERATIONS; i++) {
        for (const MemRun *run = captured->newest[i]; run; run = run->older) {
            if (run->newest >= scan->from)
                merge_add(&reader->merge, mem_cursor_new(run));
        }
    }
    Caching caching = scan->recurs ? CACHE_INSIST : CACHE_FILL;
    for (size_t level = tree->levels.count; level > 0; level--) {
        merge_add(&reader->merge,
                  run_cursor_new(tree->levels.items[level - 1], caching, &tree->usage->reads));
    }
}

void family_reader_free(FamilyReader *reader)
{
    if (reader->dead_steps)
        background_note_dead_steps(reader->store, reader->tree, reader->dead_steps);
    merge_free(&reader->merge);
    sieve_free(&reader->sieve);
    vector_free(&reader->qualifiers);
    buffer_free(&reader->key);
}

/* Moves `*qualifier` up to the first that is wanted; false if there is none. */
static bool find_wanted(const FamilyReader *reader, Slice *qualifier)
{
    if (slice_compare(*qualifier, reader->first_qualifier) < 0)
        *qualifier = reader->first_qualifier;
    if (!reader->qualifiers.count)
        return true;
    size_t low = 0;
    for (size_t high = reader->qualifiers.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (slice_compare(reader->qualifiers.items[middle], *qualifier) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < reader->qualifiers.count)
        *qualifier = reader->qualifiers.items[low];
    return low < reader->qualifiers.count;
}

static bool is_wanted(const FamilyReader *reader, Slice qualifier)
{
    Slice wanted = qualifier;
    return find_wanted(reader, &wanted) && slice_equal(wanted, qualifier);
}

static int skip_merge_to(FamilyReader *reader, Slice row, Slice qualifier)
{
    Target target = {
        .row = row, .qualifier = qualifier, .stop = reader->stop, .from = reader->from};
    return merge_skip(&reader->merge, &target);
}

/*
 * Seeks past the current cell to the next that could be wanted. Rows are only ever entered at
 * their start, so the sieve has seen the row's tombstone if it has one.
 */
__attribute__((noinline)) static int leap(FamilyReader *reader)
{
    Slice row = buffer_slice(&reader->sieve.row);
    key_successor(buffer_slice(&reader->sieve.qualifier), &reader->key);
    Slice qualifier = buffer_slice(&reader->key);
    if (reader->row_wanted && find_wanted(reader, &qualifier))
        return skip_merge_to(reader, row, qualifier);
    key_successor(row, &reader->key);
    return skip_merge_to(reader, buffer_slice(&reader->key), SLICE_EMPTY);
}

/* Passes the merge's current entry through the sieve and the scan's choices. */
HOT_INLINE bool consider(FamilyReader *reader, const Entry *entry)
{
    bool counts = sieve_admit(&reader->sieve, entry, reader->merge.age);
    if (reader->sieve.new_row)
        reader->row_wanted = reader->row_unseen = true;
    if (reader->sieve.new_cell)
        reader->versions_left =
            reader->row_wanted && (reader->wants_all_cells || is_wanted(reader, entry->qualifier))
                ? reader->versions
                : 0;
    if (entry->time < reader->from)
        reader->versions_left = 0;
    return counts && reader->versions_left && entry->time < reader->to;
}

int family_reader_settle(FamilyReader *reader)
{
    reader->entry = NULL;
    for (size_t passed = 1, useless = 0; reader->merge.entry; passed++) {
        const Entry *entry = reader->merge.entry;
        bool wanted = consider(reader, entry);
        if (reader->sieve.new_row) {
            if (!key_before_stop(entry->row, reader->stop))
                return 0;
            useless = 0;
        }
        if (wanted) {
            reader->entry = entry;
            reader->starts_row = reader->row_unseen;
            reader->row_unseen = false;
            reader->versions_left--;
            return 0;
        }
        reader->dead_steps += !reader->sieve.kept;
        useless = !reader->versions_left || reader->sieve.cell_spent ? useless + 1 : 0;
        int result = useless > STEPS_BEFORE_SEEK ? leap(reader) : merge_next(&reader->merge);
        if (result == 0)
            result = cancel_poll(passed);
        if (result < 0)
            return result;
    }
    return 0;
}

static int settle_at_row(FamilyReader *reader, int result)
{
    sieve_restart(&reader->sieve);
    return result < 0 ? result : family_reader_settle(reader);
}

int family_reader_seek(FamilyReader *reader, const Target *target)
{
    Target narrowed = *target;
    narrowed.from = reader->from;
    reader->stop = target->stop;
    return settle_at_row(reader, merge_seek(&reader->merge, &narrowed));
}

int family_reader_next_row(FamilyReader *reader)
{
    reader->row_wanted = false;
    reader->versions_left = 0;
    int result = merge_next(&reader->merge);
    return result < 0 ? result : family_reader_settle(reader);
}

int family_reader_skip_to(FamilyReader *reader, Slice row)
{
    int result = 0;
    for (size_t steps = 0; result == 0 && reader->entry; steps++) {
        if (slice_compare(reader->entry->row, row) >= 0)
            break;
        result = steps < STEPS_BEFORE_SEEK / 4
                     ? family_reader_next_row(reader)
                     : settle_at_row(reader, skip_merge_to(reader, row, SLICE_EMPTY));
    }
    return result;
}
