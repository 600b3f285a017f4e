/* The front of the table interface: reading. */
#include "engine/base/references.h"
#include "engine/front.h"
#include "engine/layout.h"

int table_snapshot(Table *table, Snapshot **snapshot)
{
    int result = table->ops->snapshot(table, snapshot);
    if (result == 0)
        (*snapshot)->layout = table->layout;
    return result;
}

Snapshot *snapshot_retain(Snapshot *snapshot)
{
    reference_take(&snapshot->references);
    return snapshot;
}

void snapshot_release(Snapshot *snapshot)
{
    if (snapshot && reference_drop(&snapshot->references))
        snapshot->ops->destroy(snapshot);
}

int snapshot_scan(Snapshot *snapshot, const Scan *scan, Scanner **scanner)
{
    if (snapshot->layout.kind == LAYOUT_PLAIN && !scan->after.len)
        return snapshot->ops->scan(snapshot, scan, scanner);
    return layout_scan(snapshot, scan, scanner);
}

int snapshot_bound(Snapshot *snapshot, const Scan *scan, ScanBound *bound)
{
    *bound = (ScanBound){0};
    return layout_bound(snapshot, scan, bound);
}

int snapshot_bound_columns(Snapshot *snapshot, const Scan *scan, size_t *count)
{
    *count = 0;
    Scan stored = {.columns = scan->columns, .column_count = scan->column_count};
    if (snapshot->layout.kind == LAYOUT_PLAIN) {
        stored.range = scan->range;
        stored.prefix = scan->prefix;
    }
    return snapshot->ops->bound_columns ? snapshot->ops->bound_columns(snapshot, &stored, count)
                                        : 0;
}

int table_scan(Table *table, const Scan *scan, Scanner **scanner)
{
    Snapshot *snapshot = NULL;
    int result = table_snapshot(table, &snapshot);
    if (result == 0)
        result = snapshot_scan(snapshot, scan, scanner);
    snapshot_release(snapshot);
    return result;
}

int table_get(Table *table, Cell *cell, Buffer *storage)
{
    Column column = {.family = cell->family, .qualifier = cell->qualifier};
    Scan scan = {.rows = &cell->row, .row_count = 1, .columns = &column, .column_count = 1};
    Scanner *scanner = NULL;
    Cell found = {0};
    int result = table_scan(table, &scan, &scanner);
    if (result == 0)
        result = scanner_next(scanner, &found);
    if (result > 0) {
        buffer_assign(storage, found.value);
        cell->value = buffer_slice(storage);
        cell->time = found.time;
        cell->verbatim = found.verbatim;
    }
    scanner_close(scanner);
    return result;
}
