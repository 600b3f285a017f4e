/* What aggregates need to know of some values of one field. Summaries merge without loss. */
#pragma once

#include "tsdb/codec/chunk.h"
#include "tsdb/rollup/sum.h"

/* The parts that cost something. The count, and the first and last with their times, are free. */
typedef enum Needs {
    NEED_SUM = 1 << 0,
    NEED_EXTREMES = 1 << 1,
    NEED_FIRST = 1 << 2,
    NEED_LAST = 1 << 3,
    NEED_SPREAD = 1 << 4,
    NEED_RESETS = 1 << 5,
    NEED_RANKS = 1 << 6, /* a Distribution beside the summary */
    NEED_ALL = (1 << 7) - 1,
    NEEDS_OF_STRINGS = NEED_FIRST | NEED_LAST,
    NEEDS_IN_DIGESTS = NEED_SUM | NEED_EXTREMES | NEED_LAST,
} Needs;

typedef struct Summary {
    uint64_t count;
    int64_t first_time;
    int64_t last_time;
    Value first;
    Value last;
    Value least;
    Value most;
    double mean;    /* roughly; only for merging `squares` */
    double squares; /* the sum of squared distances from the mean */
    Sum sum;
    Sum resets; /* the sum of the values that were followed by a lesser one; it does not merge */
} Summary;

static inline bool value_less(ValueType type, Value a, Value b)
{
    if (type == TYPE_FLOAT)
        return a.real < b.real;
    return type == TYPE_INTEGER ? a.integer < b.integer : a.bits < b.bits;
}

/* The track has only finite numbers, or strings, which the summary then points to. */
void summary_of_track(Summary *summary, const Track *track, Needs needs);

/* Only NEEDS_IN_DIGESTS. The digest's scale is at most SUM_SCALE. */
void summary_of_digest(Summary *summary, const Digest *digest, const Chunk *chunk);

/* In any order. `into` may have a count of 0. */
void summary_merge(Summary *into, const Summary *part, ValueType type, Needs needs);

/* Without NaN and infinities, which no aggregate counts. */
Frame frame_finite(const Frame *frame, Arena *arena);
