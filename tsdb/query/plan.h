/* A query's spec, resolved against the catalog: its columns, its tests and the tiers it reads. */
#pragma once

#include "tsdb/query/aggregates.h"
#include "tsdb/state.h"

/* A field that is read. */
typedef struct Input {
    uint32_t field;
    ValueType type;
    Needs needs;
    size_t first_output; /* its outputs that are columns follow one another from here... */
    size_t output_count; /* ...and one that is only tested has none */
} Input;

/* A value that is found for each row: a column, or something that is only tested. */
typedef struct Output {
    size_t input;
    Aggregate aggregate; /* unused where rows are points */
} Output;

typedef struct Test {
    const Where *where;
    ValueType type;
    uint32_t field; /* for a test of points */
    size_t output;  /* for a test of results */
} Test;

typedef VECTOR(Test) TestList;

/* A stretch of time, and the tier that answers for it. */
typedef struct Piece {
    Tier tier;
    TimeRange range;
} Piece;

typedef struct Plan {
    const QuerySpec *spec;
    TimeRange range; /* as asked */

    /* route.c */
    VECTOR(Piece) pieces; /* in order; they reach outside `range`, for looking back */
    Period period;        /* of the buckets */
    int64_t points_from;  /* rows are buckets before this time, and points from it on */
    bool exact_ranks;
    bool names_aggregates; /* columns are FIELD_AGGREGATE */
    Tier chosen;           /* the tier that is read where it has not expired */

    /* columns.c */
    Heading heading;
    VECTOR(const TagKey *) keys; /* of the heading's tags */
    VECTOR(Input) inputs;
    VECTOR(Output) outputs; /* the heading's columns, then those only tested */
    FieldSet fields;
    FieldMask field_mask;
    const uint32_t *input_of; /* by field, where `fields` has it */
    TestList point_tests;
    TestList result_tests;
    Needs needs; /* of any input */
    Arena arena;
} Plan;

/* These two are called under the database's lock, in this order. `tier` is the one to choose for
 * READ_AUTO, or NULL to decide. */
int plan_route(Plan *plan, const Settings *settings, const Measurement *measurement, int64_t now,
               const Tier *tier);
int plan_columns(Plan *plan, const Measurement *measurement);

/* The part of `range` that a piece answers for, in whole buckets of its tier. */
static inline TimeRange piece_range(const Piece *piece, TimeRange range)
{
    if (piece->tier.width > 1)
        range = range_of_buckets(range, piece->tier.width);
    return range_intersect(range, piece->range);
}

/* ---- tests.c ---- */

/* Refuses a test that makes no sense for the type. */
int test_check(const Test *test);

/* 1 or 0. A missing value passes no test. */
int test_passes(const Test *test, Datum datum);

/* False if no value that the digest allows passes. */
bool test_may_pass(const Test *test, const Digest *digest);

/* Narrows a frame to the rows that pass a test of points. */
int test_filter(const Test *test, Frame *frame, Arena *arena);
