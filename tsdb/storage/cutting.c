/*
 * Where chunks begin and end. They are cut at whole hours, so that an hourly or coarser bucket of a
 * dense series is answered from digests alone.
 */
#include "tsdb/storage/editor.h"

enum { FULL_VALUES = 2048, FULL_ROWS = 100, STRING_BYTES_MAX = 1 << 20 };

int64_t chunk_width(uint64_t rows, size_t tracks, TimeRange range)
{
    static const int64_t widths[] = {NANOS_PER_HOUR, 6 * NANOS_PER_HOUR, NANOS_PER_DAY};
    for (size_t i = 0; rows > 1 && i < COUNT_OF(widths); i++) {
        double expected = (double)(rows - 1) * (double)widths[i] / (double)range_length(range);
        if (expected >= FULL_ROWS && expected * (double)tracks >= FULL_VALUES)
            return widths[i];
    }
    return PARTITION_WIDTH;
}

static bool is_too_big(const Frame *frame)
{
    size_t values = 0;
    size_t string_bytes = 0;
    for (size_t i = 0; i < frame->count; i++) {
        const Track *track = &frame->tracks[i];
        values += track->count;
        for (size_t j = 0; track->type == TYPE_STRING && j < track->count; j++)
            string_bytes += value_text(track->values[j]).len;
    }
    return values > CHUNK_VALUES_MAX || string_bytes > STRING_BYTES_MAX;
}

/* The part of `frame` at `*times`, which it shortens until that fits in a chunk. */
static Frame take_chunk(const Frame *frame, Times *times, Arena *arena)
{
    for (;; times->count /= 2) {
        TimeRange range = {times->items[0], times->items[times->count - 1] + 1};
        Frame part = frame_slice(frame, range, arena);
        if (times->count == 1 || !is_too_big(&part))
            return part;
    }
}

static int put_frame(Editor *editor, Place place, const Frame *frame)
{
    Times rest = frame_times(frame, &editor->frames);
    int64_t width = chunk_width(rest.count, frame->count, frame_range(frame));
    int result = 0;
    while (result == 0 && rest.count) {
        int64_t end = time_ceil(rest.items[0] + 1, width);
        Times times = {rest.items, times_before(rest.items, MIN(rest.count, CHUNK_ROWS_MAX), end)};
        Frame part = take_chunk(frame, &times, &editor->scratch);
        result = editor_put_chunk(editor, place, &part, times);
        rest = (Times){rest.items + times.count, rest.count - times.count};
    }
    return result;
}

int editor_put(Editor *editor, Place place, const Frame *frame)
{
    int result = put_frame(editor, place, frame);
    arena_reset(&editor->frames);
    return result;
}

/* Puts the part of `frame` in `range`, which ends where `chunk` does, around or into the chunk. */
static int insert_at_chunk(Editor *editor, Place place, const Frame *frame, TimeRange range,
                           const Chunk *chunk)
{
    Arena *arena = &editor->frames;
    Frame part = frame_slice(frame, range, arena);
    if (frame_range(&part).to <= chunk->range.from)
        return editor_put(editor, place, &part);
    Frame stored;
    int result = chunk_decode(chunk, NULL, arena, &stored);
    if (result < 0)
        return result;
    editor_remove(editor, place, chunk);
    Frame merged = frame_merge(&stored, &part, arena);
    return editor_put(editor, place, &merged);
}

/* The time of the first point at or after `time`, or NO_END. */
static int64_t next_point(const Frame *frame, int64_t time)
{
    int64_t next = NO_END;
    for (size_t i = 0; i < frame->count; i++) {
        const Track *track = &frame->tracks[i];
        size_t position = times_before(track->times, track->count, time);
        if (position < track->count)
            next = MIN(next, track->times[position]);
    }
    return next;
}

int editor_insert(Editor *editor, Place place, const Frame *frame)
{
    ShelfReader reader = shelf_reader_of(editor->snapshot, place.measurement, place.shelf);
    TimeRange rest = frame_range(frame);
    int result = 0;
    while (result == 0 && !range_is_empty(rest)) {
        Chunk chunk;
        shelf_seek(&reader, place.series, rest);
        result = shelf_next(&reader, &chunk);
        if (result <= 0)
            break;
        result =
            insert_at_chunk(editor, place, frame, (TimeRange){rest.from, chunk.range.to}, &chunk);
        rest.from = next_point(frame, chunk.range.to);
    }
    shelf_close(&reader);
    if (result < 0)
        return result;
    Frame tail = frame_slice(frame, rest, &editor->frames);
    return editor_put(editor, place, &tail);
}
