/*
 * A query's points, a series at a time. For each of the plan's pieces, the feed merges the live
 * shelf, the tier's own two shelves and the rows that were still in a head, and applies the tests
 * of points. It keeps no position: any series can be read over any range, in any order.
 */
#pragma once

#include "tsdb/query/plan.h"
#include "tsdb/storage/shelf.h"

/* A series as it was when the query was opened. */
typedef struct Member {
    const Series *series; /* only what catalog.h allows without the lock may be read */
    int64_t newest;
    uint32_t recent_start; /* its rows in the feed's `recent` */
    uint32_t recent_size;
} Member;

/* Takes a series' points in time order. `width` is that of the tier that they are read through: a
 * point counts as being at the start of its bucket of that width. */
typedef struct Visitor Visitor;
struct Visitor {
    /* Optional: offered a chunk that needs no merging or cutting. 1 if its digests were enough. */
    int (*digests)(Visitor *visitor, const Chunk *chunk, const Digest *digests, size_t count,
                   int64_t width);
    /* The frames last only for the call. 1 to read no further. */
    int (*frames)(Visitor *visitor, const Frame *points, const Frame *spans, int64_t width);
};

enum { LANE_LIVE, LANE_POINTS, LANE_SPANS, LANE_COUNT };

/* One shelf's part in a merge. */
typedef struct Lane {
    ShelfReader reader;
    bool has_chunk;
    bool decoded;
    Chunk chunk;
    Frame frame;
    Arena arena;
} Lane;

/* A field's value at some time; it owns its string. */
typedef struct Sample {
    int64_t time; /* NO_START if there is none */
    int64_t width;
    Value value;
    Buffer text;
} Sample;

typedef struct Feed {
    /* Set by whoever opens it. */
    const Plan *plan;
    Snapshot *snapshot;
    uint32_t measurement;
    ExtentList extents;
    bool reads_most;
    size_t stored_fields; /* of the measurement, whether or not they are read */
    Buffer recent;
    TimeRange recent_range;

    bool finite_only; /* leave out NaN and infinities */
    TimeRange bounds; /* holds every point of every piece */
    QueryReport report;

    Lane lanes[LANE_COUNT];
    FrameBuilder builder;
    Arena arena;
    Digest *digests;
} Feed;

void feed_start(Feed *feed);
void feed_free(Feed *feed);

/* What the feed has in a piece's part of `range`, or NO_TIME. */
TimeRange feed_stored_range(const Feed *feed, const Piece *piece, TimeRange range);

int feed_read(Feed *feed, const Member *member, TimeRange range, Visitor *visitor);

/* ---- seek.c ---- */

/*
 * These set a sample for each of the plan's inputs: to its first, or its last, value in `range`.
 * With `any`, they stop once they have the first, or last, of all; the others may then be missing.
 */
int feed_find_first(Feed *feed, const Member *member, TimeRange range, bool any, Sample *samples);
int feed_find_last(Feed *feed, const Member *member, TimeRange range, bool any, Sample *samples);

Sample *samples_new(const Plan *plan);
void samples_free(const Plan *plan, Sample *samples);
