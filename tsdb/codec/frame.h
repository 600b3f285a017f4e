/*
 * Points in memory, by column. A Track is one field's values in time order, and a Frame is the
 * tracks of one series over some stretch of time. Neither owns its memory, which is in an arena or
 * a FrameBuilder; strings are never copied from one frame to another.
 */
#pragma once

#include "engine/base/arena.h"
#include "tsdb/point.h"

typedef struct Track {
    uint32_t field;
    ValueType type;
    int scale;            /* at which every value is known to be a decimal, or NO_SCALE */
    size_t count;         /* at least 1 */
    const int64_t *times; /* strictly ascending; tracks often share them */
    const Value *values;
} Track;

typedef struct Frame {
    Track *tracks; /* by field */
    size_t count;
} Frame;

typedef struct Times {
    const int64_t *items;
    size_t count;
} Times;

/* Which fields to read. NULL in place of one means all. */
typedef struct FieldSet {
    const bool *wanted; /* by field */
    size_t count;
} FieldSet;

static inline bool field_set_has(const FieldSet *set, uint64_t field)
{
    return !set || (field < set->count && set->wanted[field]);
}

/* How many of the times are before `time`. */
size_t times_before(const int64_t *times, size_t count, int64_t time);

static inline Track track_part(const Track *track, size_t start, size_t stop)
{
    Track part = *track;
    part.count = stop - start;
    part.times += start;
    part.values += start;
    return part;
}

/* NULL if the frame has no such track. */
const Track *frame_track(const Frame *frame, uint32_t field);

/* From the first point to just past the last; NO_TIME if there are none. */
TimeRange frame_range(const Frame *frame);

/* Every time at which some track has a value: the frame's rows. */
Times frame_times(const Frame *frame, Arena *arena);

Frame frame_slice(const Frame *frame, TimeRange range, Arena *arena);

/* Only the values at these times. */
Frame frame_select(const Frame *frame, Times times, Arena *arena);

/* Where both have a value for one field and time, the newer wins. */
Frame frame_merge(const Frame *older, const Frame *newer, Arena *arena);
