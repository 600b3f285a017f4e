#include "tsdb/codec/frame_builder.h"

#include "tsdb/codec/decimal.h"

TrackBuilder *frame_builder_track(FrameBuilder *builder, uint32_t field, ValueType type,
                                  size_t more)
{
    while (builder->by_field.count <= field)
        vector_push(&builder->by_field, (TrackBuilder){0});
    TrackBuilder *track = &builder->by_field.items[field];
    if (track->type == TYPE_NONE)
        vector_push(&builder->fields, field);
    if (track->type != type)
        track->count = 0;
    track->type = type;
    if (track->count + more > track->capacity) {
        track->times =
            vector_grow(track->times, &track->capacity, track->count + more, sizeof(int64_t));
        track->values = memory_resize(track->values, track->capacity, sizeof(Value));
    }
    return track;
}

void frame_builder_append(FrameBuilder *builder, const Frame *frame)
{
    for (size_t i = 0; i < frame->count; i++) {
        const Track *from = &frame->tracks[i];
        TrackBuilder *to = frame_builder_track(builder, from->field, from->type, from->count);
        Value *values = to->values + to->count;
        memcpy(to->times + to->count, from->times, from->count * sizeof(int64_t));
        memcpy(values, from->values, from->count * sizeof(Value));
        to->count += from->count;
        builder->bytes += from->count * (sizeof(int64_t) + sizeof(Value));
        for (size_t j = 0; from->type == TYPE_STRING && j < from->count; j++) {
            Slice copy = arena_copy(&builder->strings, value_text_stored(values[j]));
            values[j].text = copy.data;
            builder->bytes += copy.len;
        }
    }
}

static int compare_tracks(const void *a, const void *b)
{
    const Track *left = a;
    const Track *right = b;
    return (left->field > right->field) - (left->field < right->field);
}

Frame frame_builder_frame(FrameBuilder *builder)
{
    size_t count = builder->fields.count;
    vector_reserve(&builder->tracks, count);
    Track *tracks = builder->tracks.items;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t field = builder->fields.items[i];
        const TrackBuilder *track = &builder->by_field.items[field];
        tracks[i] =
            (Track){field, track->type, NO_SCALE, track->count, track->times, track->values};
        sorted &= !i || tracks[i - 1].field < field;
    }
    if (!sorted)
        qsort(tracks, count, sizeof *tracks, compare_tracks);
    return (Frame){tracks, count};
}

static void track_builder_free(TrackBuilder *track)
{
    free(track->times);
    free(track->values);
    *track = (TrackBuilder){0};
}

void frame_builder_clear(FrameBuilder *builder)
{
    enum { KEPT_VALUES = 1 << 18 }; /* else each of many fields would keep room for its most */
    for (size_t i = 0; i < builder->fields.count; i++) {
        TrackBuilder *track = &builder->by_field.items[builder->fields.items[i]];
        track->type = TYPE_NONE;
        track->count = 0;
        if (track->capacity * builder->by_field.count > KEPT_VALUES)
            track_builder_free(track);
    }
    builder->fields.count = 0;
    builder->bytes = 0;
    arena_reset(&builder->strings);
}

void frame_builder_free(FrameBuilder *builder)
{
    for (size_t i = 0; i < builder->by_field.count; i++)
        track_builder_free(&builder->by_field.items[i]);
    vector_free(&builder->by_field);
    vector_free(&builder->fields);
    vector_free(&builder->tracks);
    arena_free(&builder->strings);
}
