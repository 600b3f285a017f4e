#include "engine/hbase/reading.h"

#include "engine/hbase/marks.h"

/* HBase takes no bound longer than a row. This one has the same rows before it. */
static Slice shorten_bound(Slice bound, size_t most, Buffer *storage)
{
    if (bound.len <= most)
        return bound;
    key_prefix_stop(slice_head(bound, most), storage);
    return buffer_slice(storage);
}

/* A whole family comes before its columns. */
static int compare_columns(const void *left, const void *right)
{
    const Column *a = left;
    const Column *b = right;
    int order = slice_compare(a->family, b->family);
    if (order || a->whole_family || b->whole_family)
        return order ? order : b->whole_family - a->whole_family;
    return slice_compare(a->qualifier, b->qualifier);
}

static int gather_columns(Reading *reading)
{
    const Scan *scan = &reading->scan;
    int result = 0;
    for (size_t i = 0; result == 0 && i < scan->column_count; i++) {
        vector_push(&reading->columns, scan->columns[i]);
        result = hbase_table_find_family(reading->table, &reading->descriptor,
                                         scan->columns[i].family, NULL);
    }
    for (size_t i = 0; result == 0 && i < scan->condition_count; i++) {
        const Condition *condition = &scan->conditions[i];
        vector_push(&reading->tested, (Column){condition->family, condition->qualifier, false});
        result =
            hbase_table_find_family(reading->table, &reading->descriptor, condition->family, NULL);
    }
    const Schema *schema = &reading->descriptor->schema;
    for (size_t i = 0; !scan->column_count && i < schema->families.count; i++) {
        Column family = {slice_of(schema->families.items[i].name), .whole_family = true};
        vector_push(&reading->columns, family);
    }
    vector_sort(&reading->columns, compare_columns);
    return result;
}

int reading_init(Reading *reading, HbaseTable *table, const Scan *scan)
{
    *reading = (Reading){.table = table, .scan = *scan, .row_max = hbase_table_row_max(table)};
    KeyRange range = scan_range(scan, &reading->bounds[0]);
    KeyRange *own = &reading->scan.range;
    own->start = shorten_bound(range.start, reading->row_max, &reading->bounds[1]);
    own->stop = shorten_bound(range.stop, reading->row_max, &reading->bounds[2]);
    if (range.start.len && !own->start.len) /* it begins after the last possible key */
        own->start = own->stop = SLICE("\xff");
    reading->scan.versions = MAX(scan->versions, 1);
    reading->from = time_ceiling(MAX(scan->from, 0));
    reading->to = time_ceiling(scan->to);
    if (scan->to < 0)
        own->start = own->stop = SLICE("\xff");

    int result = hbase_table_describe(table, &reading->descriptor);
    if (result == 0)
        result = gather_columns(reading);
    reading->with_marks = result == 0 && reading->descriptor->has_marks && !scan->keys_only &&
                          table->table.space == SPACE_TABLES;
    return result;
}

void reading_deinit(Reading *reading)
{
    for (size_t i = 0; i < COUNT_OF(reading->bounds); i++)
        buffer_free(&reading->bounds[i]);
    vector_free(&reading->columns);
    vector_free(&reading->tested);
    descriptor_release(reading->descriptor);
}

int reading_test_key(const Reading *reading, Slice key)
{
    const Scan *scan = &reading->scan;
    if (!key.len || key.len > (scan->rows ? reading->row_max : KEY_MAX) ||
        !key_range_contains(scan->range, key))
        return 0;
    return scan->match ? pattern_match(scan->match, key) : 1;
}

int reading_test_conditions(const Reading *reading, Cells row)
{
    int result = 1;
    for (size_t i = 0; result > 0 && i < reading->scan.condition_count; i++) {
        const Condition *condition = &reading->scan.conditions[i];
        Cells versions = cells_of_column(row, condition->family, condition->qualifier);
        result = versions.count ? condition_test(condition, versions.items[0].value) : 0;
    }
    return result;
}

static bool has_column(const Reading *reading, Column column)
{
    return bsearch(&column, reading->columns.items, reading->columns.count, sizeof column,
                   compare_columns);
}

/* Besides what is wanted, HBase was asked for marks and for the columns of conditions. */
static bool is_wanted(const Reading *reading, const Cell *cell)
{
    if (!reading->scan.column_count || !reading->tested.count)
        return !reading->with_marks || !slice_equal(cell->family, MARKS_FAMILY);
    return has_column(reading, (Column){cell->family, .whole_family = true}) ||
           has_column(reading, (Column){cell->family, cell->qualifier, false});
}

Cells reading_select(const Reading *reading, Cells cells)
{
    size_t kept = 0;
    uint32_t versions = 0;
    for (size_t i = 0; i < cells.count; i++) {
        const Cell *cell = &cells.items[i];
        if (cell->time < reading->from || (reading->to && cell->time >= reading->to) ||
            !is_wanted(reading, cell))
            continue;
        const Cell *last = kept ? &cells.items[kept - 1] : NULL;
        bool same = last && slice_equal(last->qualifier, cell->qualifier) &&
                    slice_equal(last->family, cell->family);
        versions = same ? versions + 1 : 1;
        if (versions <= reading->scan.versions)
            cells.items[kept++] = *cell;
    }
    return (Cells){cells.items, kept};
}
