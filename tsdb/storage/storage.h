/* The work that moves points from place to place. The caller of each holds `maintenance`. */
#pragma once

#include "tsdb/storage/editor.h"

/* ---- flush.c ---- */

/* Puts every row that has been written into chunks. */
int storage_flush(Database *database);

/* Whether a head may hold points of the measurement in this range. */
bool storage_has_unflushed(Database *database, const Measurement *measurement, TimeRange range);

/* ---- join.c ---- */

typedef enum Effort {
    EFFORT_DUE, /* only what is due and worth its cost */
    EFFORT_THOROUGH,
} Effort;

/* Joins short chunks to their neighbours. */
int storage_join(Database *database, Effort effort);

/* ---- settle.c ---- */

/* A tier that is to keep its own copy of points, from some time on. */
typedef struct Keeper {
    const Tier *tier;
    int64_t from;
} Keeper;

/* Points to take off the live shelf. */
typedef struct Settlement {
    Measurement *measurement;
    const SeriesList *series; /* NULL for all */
    TimeRange range;
    int64_t width;   /* of the buckets that are sealed: those that hold points... */
    bool seals_gaps; /* ...or all of `range`, which where it is open ends with the points */
    bool spares_new; /* give up if more points arrive in the range */
    Keeper keepers[TIER_MAX];
    size_t keeper_count;
} Settlement;

/* Seals the points, gives them to the keepers and removes them. Flush any that are in a head. */
int storage_settle(Database *database, const Settlement *settlement);

/* ---- trim.c ---- */

/* Points or spans to remove from a shelf. */
typedef struct Trim {
    Measurement *measurement;
    Shelf shelf;
    const SeriesList *series; /* NULL for all */
    const FieldSet *fields;   /* NULL for all */
    TimeRange range;
} Trim;

int storage_trim(Database *database, const Trim *trim);

/* Removes the part of one chunk that `trim` names. */
int trim_chunk(Editor *editor, const Trim *trim, Place place, const Chunk *chunk, Arena *arena);

/* Once that is done for every chunk: narrows the extents to what is left. */
int trim_extents(Editor *editor, const Trim *trim);

/* ---- reap.c ---- */

/* Appends those that there are now. */
void storage_list_measurements(Database *database, MeasurementList *measurements);

/* Stores the measurement's fields, seals and `complete_from`. The caller holds the lock too. */
int storage_save_measurement(Database *database, const Measurement *measurement);

/*
 * After a removal, from any shelf: finds the newest point of each series that had its newest
 * there, forgets those that have none, and then the measurement if it has no series. The caller
 * holds `gate` too.
 */
int storage_reap(Database *database, const Trim *removed);

/* ---- expire.c ---- */

/* Frees what has outlived its retention, or its tier. */
int storage_expire(Database *database, Effort effort);
