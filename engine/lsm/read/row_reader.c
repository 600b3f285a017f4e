#include "engine/lsm/read/row_reader.h"

#include "engine/base/cancel.h"
#include "engine/base/hash.h"

static int add_test(RowReader *reader, const Condition *condition)
{
    Tree *tree = NULL;
    int result = shape_require_tree(reader->snapshot->shape, condition->family, &tree);
    if (result < 0)
        return result;
    Column column = {.family = condition->family, .qualifier = condition->qualifier};
    Test test = {.condition = condition};
    family_reader_init(&test.reader, reader->snapshot, tree,
                       &(Scan){.columns = &column, .column_count = 1});
    vector_push(&reader->tests, test);
    return 0;
}

int row_reader_init(RowReader *reader, LsmSnapshot *snapshot, const Scan *scan)
{
    snapshot_retain(&snapshot->snapshot);
    *reader = (RowReader){.snapshot = snapshot,
                          .match = scan->match,
                          .keys_only = scan->keys_only,
                          .counts_each_seek = scan->rows != NULL,
                          .rows_left = UINT64_MAX};
    const Shape *shape = snapshot->shape;
    int result = 0;
    for (size_t i = 0; result == 0 && i < scan->column_count; i++)
        result = shape_require_tree(shape, scan->columns[i].family, &(Tree *){NULL});
    for (size_t i = 0; result == 0 && i < scan->condition_count; i++)
        result = add_test(reader, &scan->conditions[i]);

    for (size_t i = 0; result == 0 && i < shape->trees.count; i++) {
        const Tree *tree = &shape->trees.items[i];
        if (scan_reads_family(scan, slice_of(tree->family.name))) {
            vector_reserve(&reader->families, reader->families.count + 1);
            family_reader_init(&reader->families.items[reader->families.count++], snapshot, tree,
                               scan);
        }
    }
    vector_reserve(&reader->pending, reader->families.count);
    return result;
}

void row_reader_free(RowReader *reader)
{
    for (size_t i = 0; i < reader->families.count; i++)
        family_reader_free(&reader->families.items[i]);
    for (size_t i = 0; i < reader->tests.count; i++)
        family_reader_free(&reader->tests.items[i].reader);
    vector_free(&reader->families);
    vector_free(&reader->tests);
    vector_free(&reader->pending);
    buffer_free(&reader->stop);
    local_counter_flush(&reader->region_reads);
    snapshot_release(&reader->snapshot->snapshot);
}

void row_reader_count(RowReader *reader, Slice row)
{
    const Shape *shape = reader->snapshot->shape;
    size_t region = shape_find_region(shape, row);
    Counter *reads = &shape->regions.items[region].usage->reads;
    bool entered = reads != reader->region_reads.counter;
    if (entered) {
        local_counter_flush(&reader->region_reads);
        reader->region_reads.counter = reads;
    }
    local_counter_add(&reader->region_reads, entered || reader->counts_each_seek);
    reader->region_stop = shape_region_range(shape, region).stop;
}

static int seek_all(RowReader *reader, const Target *target)
{
    reader->current = NULL;
    reader->pending.count = 0;
    row_reader_count(reader, target->row);
    int result = cancel_check();
    for (size_t i = 0; result == 0 && i < reader->families.count; i++)
        result = family_reader_seek(&reader->families.items[i], target);
    for (size_t i = 0; result == 0 && i < reader->tests.count; i++)
        result = family_reader_seek(&reader->tests.items[i].reader, target);
    return result;
}

int row_reader_seek(RowReader *reader, KeyRange range)
{
    buffer_assign(&reader->stop, range.stop);
    return seek_all(reader, &(Target){.row = range.start, .stop = buffer_slice(&reader->stop)});
}

int row_reader_look_up(RowReader *reader, Slice row)
{
    key_successor(row, &reader->stop);
    Target target = {
        .row = row, .stop = buffer_slice(&reader->stop), .lookup = true, .hash = hash_bytes(row)};
    return seek_all(reader, &target);
}

/* Fills `pending` with the families that have the least row. */
static inline void find_least_row(RowReader *reader)
{
    FamilyReader **pending = reader->pending.items;
    size_t count = 0;
    for (size_t i = reader->families.count; i > 0; i--) {
        FamilyReader *family = &reader->families.items[i - 1];
        if (!family->entry)
            continue;
        int order = count ? slice_compare(family->entry->row, pending[0]->entry->row) : 0;
        if (order < 0)
            count = 0;
        if (order <= 0)
            pending[count++] = family;
    }
    reader->pending.count = count;
}

/* Moves the test to the first row from `row` on that passes it. */
static int seek_passing(Test *test, Slice row)
{
    int result = family_reader_skip_to(&test->reader, row);
    for (size_t tried = 1; result == 0 && test->reader.entry; tried++) {
        result = condition_test(test->condition, test->reader.entry->value);
        if (result == 0)
            result = family_reader_next_row(&test->reader);
        if (result == 0)
            result = cancel_poll(tried);
    }
    return MIN(result, 0);
}

/* 1 if the row passes. If not, moves the families on to the next that might, and returns 0. */
static int run_test(RowReader *reader, Test *test, Slice row)
{
    int result = seek_passing(test, row);
    const Entry *passing = test->reader.entry;
    if (result == 0 && passing && slice_equal(passing->row, row))
        return 1;
    for (size_t i = 0; result == 0 && i < reader->families.count; i++) {
        if (passing)
            result = family_reader_skip_to(&reader->families.items[i], passing->row);
        else
            reader->families.items[i].entry = NULL;
    }
    return result;
}

static int pass_over_row(RowReader *reader)
{
    int result = 0;
    while (result == 0 && reader->pending.count)
        result = family_reader_next_row(reader->pending.items[--reader->pending.count]);
    return result;
}

/* As run_test(), for all the scan's filters. */
static int filter_row(RowReader *reader, Slice row)
{
    int result = reader->match ? pattern_match(reader->match, row) : 1;
    if (result == 0)
        return pass_over_row(reader);
    for (size_t i = 0; result > 0 && i < reader->tests.count; i++)
        result = run_test(reader, &reader->tests.items[i], row);
    return result;
}

static inline int enter_next_row(RowReader *reader)
{
    while (reader->rows_left) {
        find_least_row(reader);
        if (!reader->pending.count)
            return 0;
        Slice row = reader->pending.items[0]->entry->row;
        if (!key_before_stop(row, reader->region_stop))
            row_reader_count(reader, row);
        int result = cancel_poll(++reader->rows_seen);
        if (result == 0)
            result = reader->match || reader->tests.count ? filter_row(reader, row) : 1;
        if (result) {
            reader->rows_left--;
            return result;
        }
    }
    return 0;
}

/* Keeps the compiler from loading both words at once, which stalls if they were just stored. */
static inline Slice copy_by_words(const Slice *slice)
{
    const volatile Slice *words = slice;
    return (Slice){words->data, words->len};
}

static inline int give_cell(const FamilyReader *family, bool starts_row, Cell *cell)
{
    const Entry *entry = family->entry;
    *cell = (Cell){copy_by_words(&entry->row),
                   family->name,
                   copy_by_words(&entry->qualifier),
                   copy_by_words(&entry->value),
                   entry->time,
                   entry->verbatim,
                   starts_row};
    return 1;
}

/* Gives the first cell of the row's next family, or of the next row. */
__attribute__((noinline)) static int enter_next_family(RowReader *reader, Cell *cell)
{
    int result = 0;
    if (reader->current && reader->keys_only) {
        reader->pending.items[reader->pending.count++] = reader->current;
        if (!reader->rows_left)
            reader->pending.count = 0;
        result = pass_over_row(reader);
    }
    reader->current = NULL;
    bool starts_row = !reader->pending.count;
    if (result < 0 || (starts_row && (result = enter_next_row(reader)) <= 0))
        return result;
    reader->current = reader->pending.items[--reader->pending.count];
    return give_cell(reader->current, starts_row, cell);
}

int row_reader_next(RowReader *reader, Cell *cell)
{
    FamilyReader *family = reader->current;
    if (family && !reader->keys_only) {
        int result = family_reader_next(family);
        if (result < 0)
            return result;
        if (family->entry && !family->starts_row)
            return give_cell(family, false, cell);
    }
    return enter_next_family(reader, cell);
}

int row_reader_step_back(RowReader *reader, Slice stop, Buffer *key)
{
    key->len = 0;
    int result = 0;
    for (size_t i = 0; result == 0 && i < reader->families.count; i++)
        result = merge_step_back(&reader->families.items[i].merge, stop, key);
    return result;
}

int row_reader_screen(RowReader *reader, const Slice *rows, size_t count, Screen *screen)
{
    *screen = (Screen){.rows = rows, .count = MIN(count, SCREEN_ROWS)};
    for (size_t i = 0; i < screen->count; i++)
        screen->hashes[i] = hash_bytes(rows[i]);
    int result = cancel_check();
    for (size_t i = 0; result == 0 && i < reader->families.count; i++) {
        reader->families.items[i].entry = NULL;
        result = merge_screen(&reader->families.items[i].merge, screen);
    }
    return result;
}
