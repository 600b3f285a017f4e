/*
 * Puts rows in order of time, then group. They are added, and then read; once they have all been
 * read, more can be added. What does not fit in memory is sorted in runs and merged from a file.
 *
 * A row in memory is its time (8 bytes), its group (4), a count (2), the types (1 each) and, from a
 * multiple of 8, the values. The count is 0 if it has every column. Otherwise it is *sparse*: it
 * has only so many, and their columns (4 each) follow.
 */
#pragma once

#include "engine/store.h"
#include "tsdb/query/aggregates.h"

typedef struct SpilledRun SpilledRun;

typedef struct Sorter {
    /* Set these, and zero the rest. */
    Store *store;
    size_t columns;
    size_t memory;
    bool newest_first;
    uint64_t limit; /* rows that will be read; 0 for all */

    size_t row_size;
    Buffer rows;
    Arena strings;
    KeyedList order;
    size_t next;   /* in `order`, while reading */
    Buffer spread; /* the latest sparse row that was read, with every column */

    File *file;
    uint64_t file_size;
    VECTOR(SpilledRun *) runs; /* a heap, while reading */
    bool has_lent;             /* the first run's row is with the reader */
} Sorter;

enum { SORTER_GROUP_AT = 8, SORTER_COUNT_AT = 12, SORTER_TYPES_AT = 14 };

static inline size_t sorter_values_at(size_t columns)
{
    return (SORTER_TYPES_AT + columns + 7) & ~(size_t)7;
}

static inline size_t sorter_row_size(size_t columns)
{
    return sorter_values_at(columns) + columns * sizeof(Value);
}

/* Whether rows that have this many values between them are better kept as sparse ones. */
static inline bool sorter_prefers_sparse(const Sorter *sorter, size_t rows, size_t values)
{
    return sorter->columns >= 32 && values * 8 <= rows * sorter->columns;
}

/* Adds a row with no values at each time, and returns the first. Fill them in before anything else
 * is called. */
char *sorter_add(Sorter *sorter, Times times, uint32_t group);

/* Sets one of a row's `count` values. Copies a string. */
static inline void sorter_set(Sorter *sorter, char *row, size_t count, size_t position, Datum datum)
{
    if (datum.type == TYPE_STRING)
        datum.value.text = arena_copy(&sorter->strings, value_text_stored(datum.value)).data;
    ((Value *)(row + sorter_values_at(count)))[position] = datum.value;
    row[SORTER_TYPES_AT + position] = (char)datum.type;
}

typedef struct PlacedDatum {
    uint32_t column;
    Datum datum;
} PlacedDatum;

typedef VECTOR(PlacedDatum) PlacedData;

/* Adds a whole row that has only these values. */
void sorter_add_sparse(Sorter *sorter, int64_t time, uint32_t group, const PlacedData *data);

/* Call this every so often while adding. */
int sorter_make_room(Sorter *sorter);

int sorter_start_reading(Sorter *sorter);

/* 1 and a row that is valid until the next call, or 0 at the end. */
int sorter_next(Sorter *sorter, Row *row);

void sorter_free(Sorter *sorter);
