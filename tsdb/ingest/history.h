/*
 * The latest points of one import, to tell when it overwrites its own. Points that come in order
 * cannot, and are only logged; the log is indexed when the first one comes that might. All zeroes
 * is an empty history.
 */
#pragma once

#include "tsdb/catalog/catalog.h"

typedef struct PastPoint {
    uint64_t identity; /* a hash of its series and time */
    FieldMask fields;
} PastPoint;

typedef struct History {
    VECTOR(PastPoint) points;
    IdSet index;
    size_t indexed; /* how many of the points are in it */
    bool shortened;
    uint32_t sample_mask; /* an old point is kept if its identity has none of these high bits */
    size_t most;          /* points; set before use */
} History;

/* Forgets the older half but for an even sample, which still shows a long stretch written twice. */
void history_shorten(History *history);

static inline uint64_t point_identity(const Series *series, int64_t time)
{
    uint64_t mixed = ((uint64_t)time + series->id * UINT64_C(0x9e3779b97f4a7c15));
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return mixed ^ mixed >> 32;
}

static inline void history_add(History *history, const Series *series, int64_t time,
                               FieldMask fields)
{
    if (history->points.count >= history->most)
        history_shorten(history);
    vector_push(&history->points, (PastPoint){point_identity(series, time), fields});
}

/* The fields that this series has been given at this time. */
FieldMask history_find(History *history, const Series *series, int64_t time);

/* Releases its memory; it can still be used. */
void history_forget(History *history);
