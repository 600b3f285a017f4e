/*
 * Reading the chunks of many series in the order that they are stored: a partition at a time, and
 * in each only the series that are there. It sees the table as it was when it was opened. Its user
 * holds `maintenance`.
 */
#pragma once

#include "tsdb/storage/shelf.h"

typedef struct Walk {
    ShelfReader reader;       /* its `series` is the current one */
    const SeriesList *series; /* by id; NULL for all */
    TimeRange part;           /* of the range, in the current partition */
    TimeRange rest;           /* after that */
    uint64_t next_id;         /* the least that has not been passed in this partition */
} Walk;

/* Whether or not it fails, end with walk_close(). */
int walk_open(Walk *walk, Table *table, const Measurement *measurement, Shelf shelf,
              const SeriesList *series, TimeRange range);

/* 1 if `reader` has been set to another series, or another partition, for shelf_next(); else 0. */
int walk_next_series(Walk *walk);

/* As shelf_next(), going on from each series to the next. */
int walk_next(Walk *walk, Chunk *chunk);

void walk_close(Walk *walk);
