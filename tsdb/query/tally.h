/* The buckets of one group of series over a window of time, as they are filled from a feed. */
#pragma once

#include "tsdb/query/feed.h"

/* One series' run through one field, for `increase` and `rate`. */
typedef struct Climb {
    int64_t time; /* of the latest value; NO_START if there has been none */
    Value value;
    Bucket *bucket; /* that it is climbing in, or NULL */
    int64_t since;
    Sum gained;
} Climb;

typedef struct Tally {
    Visitor visitor;
    Feed *feed;
    size_t memory; /* for exact percentiles */
    RankSpill spill;

    int64_t first_index;      /* of the window's first bucket in the plan's grid */
    VECTOR(int64_t) edges;    /* one more than the buckets */
    VECTOR(Bucket) buckets;   /* by time, then input */
    VECTOR(uint64_t) touched; /* a bit for each position that has a bucket in use */
    uint64_t parts;           /* added, ever */
    size_t ranked;            /* bytes held for percentiles */

    Climb *climbs; /* by input */
    Sample *samples;
} Tally;

void tally_init(Tally *tally, Feed *feed, Store *store, size_t memory);
void tally_free(Tally *tally);

/* Empties the buckets, and makes them these `count` of the grid. */
void tally_start(Tally *tally, int64_t first_index, size_t count);

/* Adds a series' points that are in the window and in `range`. */
int tally_add(Tally *tally, const Member *member, TimeRange range);

#define NO_POSITION SIZE_MAX

/* The first position from this one on that has a bucket in use, or NO_POSITION. */
static inline size_t tally_next(const Tally *tally, size_t position)
{
    uint64_t mask = UINT64_MAX << position % 64;
    for (size_t word = position / 64; word < tally->touched.count; word++, mask = UINT64_MAX)
        if (tally->touched.items[word] & mask)
            return 64 * word + (size_t)__builtin_ctzll(tally->touched.items[word] & mask);
    return NO_POSITION;
}

/* The buckets of each input, at one position in the window. */
static inline Bucket *tally_buckets(const Tally *tally, size_t position)
{
    return tally->buckets.items + position * tally->feed->plan->inputs.count;
}
