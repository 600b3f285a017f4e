/* Small questions about what a scan would read. */
#pragma once

#include "engine/table.h"

/* 1 if the scan reads anything, else 0. `snapshot` may be NULL, for the table as it is now. */
int scan_finds(Table *table, Snapshot *snapshot, const Scan *scan, int64_t *time);

int scan_count(Table *table, const Scan *scan, uint64_t *rows);

/* Whether the options about keys let the scan read this row. `after` is taken in key order. */
int scan_admits_row(const Scan *scan, Slice row);

/* Whether its columns and times let it read this cell. */
bool scan_admits_cell(const Scan *scan, const Cell *cell);

/* Whether it reads the cells that it finds at all their times. */
static inline bool scan_takes_whole_cells(const Scan *scan)
{
    return !scan->from && !scan->to && (!scan->versions || scan->versions == VERSIONS_ALL);
}

/* Whether it chooses rows by their keys alone, and reads all of each. */
static inline bool scan_takes_whole_rows(const Scan *scan)
{
    return scan_takes_whole_cells(scan) && !scan->column_count && !scan->condition_count &&
           !scan->limit;
}
