/* A row that is too wide for a page, or is read from its middle: a piece of a family at a time. */
#pragma once

#include "engine/hbase/reading.h"

/* All zeroes is ready for wide_row_begin(), as is one that has been used. */
typedef struct WideRow {
    const Reading *reading;
    Slice key;
    size_t column;  /* the first of the reading's columns that is in the family being read */
    Buffer resume;  /* the qualifier that the next piece begins with */
    uint32_t size;  /* of the next piece, in cells */
    uint32_t least; /* what that may shrink to, and still get past the column that it begins with */
    Lookup cells;
    Lookup marks;
} WideRow;

/* 1 if the row passes the scan's conditions, else 0. `key` is not copied. */
int wide_row_begin(WideRow *row, const Reading *reading, Slice key);

/* 1 and some cells, maybe none, that are valid until the next call; or 0 at the end. */
int wide_row_next(WideRow *row, Cells *cells);

void wide_row_free(WideRow *row);
