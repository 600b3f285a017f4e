/* Gathers values that come in time order into a frame. All zeroes is an empty builder. */
#pragma once

#include "tsdb/codec/frame.h"

typedef struct TrackBuilder {
    ValueType type;
    size_t count;
    size_t capacity;
    int64_t *times;
    Value *values;
} TrackBuilder;

typedef struct FrameBuilder {
    VECTOR(TrackBuilder) by_field;
    VECTOR(uint32_t) fields; /* those that have values */
    VECTOR(Track) tracks;
    Arena strings;
    size_t bytes; /* of what frame_builder_append() has added */
} FrameBuilder;

/* The field's track, with room for `more` values. */
TrackBuilder *frame_builder_track(FrameBuilder *builder, uint32_t field, ValueType type,
                                  size_t more);

/* Replaces the field's last value if that has the same time. A string is not copied. */
static inline void frame_builder_add(FrameBuilder *builder, uint32_t field, ValueType type,
                                     int64_t time, Value value)
{
    TrackBuilder *track = field < builder->by_field.count ? &builder->by_field.items[field] : NULL;
    if (!track || track->type != type || track->count == track->capacity)
        track = frame_builder_track(builder, field, type, 1);
    track->count -= track->count && track->times[track->count - 1] == time;
    track->times[track->count] = time;
    track->values[track->count++] = value;
}

/* Adds a copy of a frame, strings too, that is later than all before it. */
void frame_builder_append(FrameBuilder *builder, const Frame *frame);

/* Valid until the builder next changes. */
Frame frame_builder_frame(FrameBuilder *builder);

void frame_builder_clear(FrameBuilder *builder);
void frame_builder_free(FrameBuilder *builder);
