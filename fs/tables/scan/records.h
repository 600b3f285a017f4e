/* Cells held in memory, and scanners that arrange cells into the records of CSV and JSON Lines. */
#pragma once

#include "engine/base/arena.h"
#include "engine/scan.h"

/* All zeroes is an empty list. */
typedef struct CellList {
    VECTOR(Cell) cells;
    Arena bytes;
} CellList;

void cell_list_add(CellList *list, const Cell *cell); /* copies it */
void cell_list_clear(CellList *list);
void cell_list_free(CellList *list);

/* The list must outlive the scanner. */
Scanner *cell_list_scan(const CellList *list);

/* By family, qualifier, then newest first: a comparison of two Cells for qsort(). */
int cell_compare_columns(const void *first, const void *second);

/* Takes `cells` over, and yields each row as one row for each of its times, the newest first. */
Scanner *scanner_group_by_time(Scanner *cells);
