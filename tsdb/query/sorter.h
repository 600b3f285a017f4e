/*
 * Puts rows in order of time, then group. They are added, and then read; once they have all been
 * read, more can be added. What does not fit in memory is sorted in runs and merged from a file.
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
    Buffer rows; /* each its time, its values, its group and its types */
    Arena strings;
    KeyedList order;
    size_t next; /* in `order`, while reading */

    File *file;
    uint64_t file_size;
    VECTOR(SpilledRun *) runs; /* a heap, while reading */
    bool has_lent;             /* the first run's row is with the reader */
} Sorter;

static inline size_t sorter_row_size(size_t columns)
{
    return (sizeof(int64_t) + columns * sizeof(Value) + sizeof(uint32_t) + columns + 7) &
           ~(size_t)7;
}

/* Adds a row with no values at each time, and returns the first. Fill them in before anything else
 * is called. */
char *sorter_add(Sorter *sorter, Times times, uint32_t group);

/* Copies a string. */
static inline void sorter_set(Sorter *sorter, char *row, size_t column, Datum datum)
{
    if (datum.type == TYPE_STRING)
        datum.value.text = arena_copy(&sorter->strings, value_text_stored(datum.value)).data;
    ((Value *)row)[1 + column] = datum.value;
    row[(1 + sorter->columns) * sizeof(Value) + sizeof(uint32_t) + column] = (char)datum.type;
}

/* Call this every so often while adding. */
int sorter_make_room(Sorter *sorter);

int sorter_start_reading(Sorter *sorter);

/* 1 and a row that is valid until the next call, or 0 at the end. */
int sorter_next(Sorter *sorter, Row *row);

void sorter_free(Sorter *sorter);
