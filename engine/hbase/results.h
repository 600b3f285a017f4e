/* Rows as the gateway returns them. Their cells' times are HBase's: milliseconds. */
#pragma once

#include "engine/base/coding.h"
#include "engine/cell.h"

/* Some of a row's cells, by family, qualifier, then newest first. */
typedef struct Cells {
    Cell *items;
    size_t count;
} Cells;

Cells cells_of_family(Cells cells, Slice family);
Cells cells_of_column(Cells cells, Slice family, Slice qualifier);

typedef struct ResultRow {
    Slice key; /* empty where a lookup found nothing */
    size_t first;
    size_t count;
    bool partial; /* the row may have more cells */
} ResultRow;

/* All zeroes is no rows. They point into the reply that they were decoded from. */
typedef struct Results {
    VECTOR(ResultRow) rows;
    VECTOR(Cell) cells;
} Results;

/* Replaces the rows with those of a list of TResult. */
int results_decode(Results *results, Decoder *in);

static inline Cells results_cells(const Results *results, size_t row)
{
    const ResultRow *found = &results->rows.items[row];
    return (Cells){found->count ? results->cells.items + found->first : NULL, found->count};
}

void results_free(Results *results);

/* A time of HBase's as one of cellfs's. Some clients use times that are no dates at all. */
static inline int64_t time_from_hbase(int64_t milliseconds)
{
    return MIN(MAX(milliseconds, 0), TIME_MAX / 1000) * 1000;
}

/* The first of HBase's times that is not before `time`. */
static inline int64_t time_ceiling(int64_t time)
{
    return time / 1000 + (time % 1000 > 0);
}
