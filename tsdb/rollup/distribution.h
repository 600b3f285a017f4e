/*
 * The numbers in a bucket, kept for percentiles: each of them, or counts in bins, or some of both.
 *
 * A bin is the numbers whose doubles agree in sign, exponent and the first six bits of the
 * fraction, so its middle is within 0.8% of any of them. Bins merge by adding their counts. All
 * zeroes is an empty distribution.
 */
#pragma once

#include "engine/store.h"
#include "tsdb/point.h"
#include "tsdb/util/keyed.h"

enum { BIN_COUNT = 1 << 18 };

/* Where a query puts exact numbers that do not fit in memory. */
typedef struct RankSpill {
    Store *store;
    File *file;
    uint64_t size;
} RankSpill;

typedef struct SpilledKeys {
    uint64_t offset;
    size_t count;
} SpilledKeys;

typedef struct BinTable BinTable;

typedef struct Distribution {
    VECTOR(uint64_t) keys; /* that sort as the numbers do */
    VECTOR(SpilledKeys) spilled;
    KeyedList bins; /* each a bin and a count; one may be there several times */
    size_t tidy_bins;
    BinTable *table; /* more counts, once distribution_add_roughly() has had many numbers */
} Distribution;

void distribution_add(Distribution *distribution, ValueType type, const Value *values,
                      size_t count);

/* The same, but it keeps only their bins once that takes less room. Returns the bytes that it grew
 * by. */
size_t distribution_add_roughly(Distribution *distribution, ValueType type, const Value *values,
                                size_t count);
void distribution_add_bin(Distribution *distribution, uint64_t bin, uint64_t count);

/* Moves every number in memory to its bin, and leaves the bins in order, each once. */
void distribution_coarsen(Distribution *distribution, ValueType type);

/* Moves the numbers to a file. Not for a distribution that will have bins. */
int distribution_spill(Distribution *distribution, RankSpill *spill);

/* The number that has `rank` others before it, of which there must be more than that. */
int distribution_select(Distribution *distribution, ValueType type, uint64_t rank, RankSpill *spill,
                        Value *value);

/* Keeps its memory if that is little. */
void distribution_clear(Distribution *distribution);
void distribution_free(Distribution *distribution);
