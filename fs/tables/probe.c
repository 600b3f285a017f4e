#include "fs/tables/probe.h"

int scan_finds(Table *table, Snapshot *snapshot, const Scan *scan, int64_t *time)
{
    Scan first = *scan;
    first.keys_only = true;
    first.limit = 1;
    Scanner *scanner = NULL;
    Cell cell = {0};
    int result =
        snapshot ? snapshot_scan(snapshot, &first, &scanner) : table_scan(table, &first, &scanner);
    if (result >= 0)
        result = scanner_next(scanner, &cell);
    if (result > 0 && time)
        *time = cell.time;
    scanner_close(scanner);
    return result;
}

int scan_count(Table *table, const Scan *scan, uint64_t *rows)
{
    Scan keys = *scan;
    keys.keys_only = true;
    Scanner *scanner = NULL;
    *rows = 0;
    int result = table_scan(table, &keys, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;)
        ++*rows;
    scanner_close(scanner);
    return result;
}

int scan_admits_row(const Scan *scan, Slice row)
{
    bool listed = !scan->rows;
    for (size_t i = 0; !listed && i < scan->row_count; i++)
        listed = slice_equal(scan->rows[i], row);
    int order = slice_compare(row, scan->after);
    bool is_after = !scan->after.len || (scan->reverse ? order < 0 : order > 0);
    if (!listed || !is_after || !key_range_contains(scan->range, row) ||
        !slice_starts_with(row, scan->prefix))
        return 0;
    return scan->match ? pattern_match(scan->match, row) : 1;
}

bool scan_admits_cell(const Scan *scan, const Cell *cell)
{
    if (cell->time < scan->from || (scan->to && cell->time >= scan->to))
        return false;
    for (size_t i = 0; i < scan->column_count; i++) {
        const Column *column = &scan->columns[i];
        if (slice_equal(column->family, cell->family) &&
            (column->whole_family || slice_equal(column->qualifier, cell->qualifier)))
            return true;
    }
    return !scan->column_count;
}
