/* The aggregates, and the bucket that they are computed from. */
#pragma once

#include "tsdb/query.h"
#include "tsdb/rollup/distribution.h"
#include "tsdb/rollup/summary.h"

/* One field's values in one bucket of time, over a group of series. */
typedef struct Bucket {
    Summary summary; /* empty if its count is 0 */
    Sum increase;
    double rate;
    bool has_rate;
    ValueType type;
    Distribution distribution;
    Buffer first_text; /* what the summary's strings point to */
    Buffer last_text;
} Bucket;

/* A value of any type, or of TYPE_NONE. */
typedef struct Datum {
    ValueType type;
    Value value;
} Datum;

typedef enum ResultKind { RESULT_COUNT, RESULT_FLOAT, RESULT_SUM, RESULT_AS_FIELD } ResultKind;

struct AggregateKind {
    const char *name;
    Needs needs;
    ResultKind result;
    /* The bucket is not empty. NULL for percentiles, which can fail: see aggregate_compute(). */
    Datum (*compute)(const Bucket *bucket);
};

bool aggregate_applies(const Aggregate *aggregate, ValueType field_type);
ValueType aggregate_type(const Aggregate *aggregate, ValueType field_type);

/* Of a bucket that is not empty. */
int aggregate_compute(const Aggregate *aggregate, Bucket *bucket, RankSpill *spill, Datum *result);
