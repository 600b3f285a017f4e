/*
 * A scan under way, and the tests that decide what it yields. HBase is asked for no less than the
 * answer and as little more as it can manage; these have the last word.
 */
#pragma once

#include "engine/hbase/query.h"

typedef struct Reading {
    HbaseTable *table;
    Scan scan;              /* its prefix is part of its range */
    Buffer bounds[3];       /* where that range lies */
    Descriptor *descriptor; /* where the names of whole families lie */
    VECTOR(Column) columns; /* the scan's, or every family; in order */
    VECTOR(Column) tested;  /* those of its conditions */
    size_t row_max;
    bool with_marks;
    int64_t from; /* the scan's times, in milliseconds */
    int64_t to;
} Reading;

/* Call reading_deinit() even if it fails. */
int reading_init(Reading *reading, HbaseTable *table, const Scan *scan);
void reading_deinit(Reading *reading);

/* These give 1 if the row passes, else 0. */
int reading_test_key(const Reading *reading, Slice key);
int reading_test_conditions(const Reading *reading, Cells row);

/* Moves the cells that the scan yields to the front, and returns those. */
Cells reading_select(const Reading *reading, Cells cells);
