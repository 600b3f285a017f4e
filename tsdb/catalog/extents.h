/*
 * Where a measurement's chunks are.
 *
 * Chunks lie on shelves. The live shelf holds the points that every tier is computed from. When
 * those are freed, each tier that outlives them gets its own copy, on one of its two shelves: as
 * spans (rollup/span.h), or as the points themselves where those are smaller. A shelf is cut into
 * partitions of a week, and an Extent describes one measurement's part of one partition.
 */
#pragma once

#include "tsdb/point.h"

typedef uint8_t Shelf;

enum { SHELF_LIVE = 0 };

static inline Shelf shelf_of_points(unsigned tier_slot)
{
    return (Shelf)(1 + 2 * tier_slot);
}

static inline Shelf shelf_of_spans(unsigned tier_slot)
{
    return (Shelf)(2 + 2 * tier_slot);
}

#define PARTITION_WIDTH (7 * NANOS_PER_DAY)

typedef int16_t Partition;

static inline Partition partition_of(int64_t time)
{
    return (Partition)floor_divide(time, PARTITION_WIDTH);
}

static inline TimeRange partition_range(Partition partition)
{
    return (TimeRange){time_multiply(partition, PARTITION_WIDTH),
                       time_multiply(partition + 1, PARTITION_WIDTH)};
}

/* Points from `oldest` on were written no later than `at`. */
typedef struct Arrival {
    int64_t oldest;
    int64_t at;
} Arrival;

typedef struct Extent {
    Shelf shelf;
    Partition partition;
    TimeRange range; /* holds every point */
    uint64_t rows;   /* of all series; never 0 */
    /* Chunks that may be short: how many edits have added some, and from what time on. */
    uint64_t loose_edits;
    int64_t loose_from;
    Arrival arrivals[2]; /* of the latest two hours that had any, the later first */
    uint64_t edit;       /* the latest that counted as loose; not stored */
} Extent;

typedef VECTOR(Extent) ExtentList; /* by shelf, then partition */

typedef struct Extents {
    const Extent *items;
    size_t count;
} Extents;

/* Those of a shelf that overlap `range`. Valid until the list changes. */
Extents extents_within(const ExtentList *list, Shelf shelf, TimeRange range);

/* From the first to the last; NO_TIME if there are none. */
TimeRange extents_range(Extents extents);

/* The list's entry, or an empty one with no rows. */
Extent extents_get(const ExtentList *list, Shelf shelf, Partition partition);

/* Adds or replaces an entry, or removes it if it has no rows. */
void extents_set(ExtentList *list, const Extent *extent);

/* Into a list that is empty. */
void extents_copy(ExtentList *to, const ExtentList *from);

void extent_note_arrival(Extent *extent, Arrival arrival);

/* The time of the oldest point that was written after `moment`, or NO_END. */
int64_t extent_oldest_since(const Extent *extent, int64_t moment);
