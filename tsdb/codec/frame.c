#include "tsdb/codec/frame.h"

#include "tsdb/codec/decimal.h"

size_t times_before(const int64_t *times, size_t count, int64_t time)
{
    if (!count || time <= times[0])
        return 0;
    if (times[count - 1] < time)
        return count;
    size_t low = 0; /* always before `time` */
    while (count > 1) {
        size_t half = count / 2;
        low += times[low + half] < time ? half : 0;
        count -= half;
    }
    return low + 1;
}

const Track *frame_track(const Frame *frame, uint32_t field)
{
    for (size_t i = 0; i < frame->count; i++)
        if (frame->tracks[i].field == field)
            return &frame->tracks[i];
    return NULL;
}

TimeRange frame_range(const Frame *frame)
{
    TimeRange range = NO_TIME;
    for (size_t i = 0; i < frame->count; i++) {
        const Track *track = &frame->tracks[i];
        range = range_hull(range, (TimeRange){track->times[0], track->times[track->count - 1] + 1});
    }
    return range;
}

static Times times_union(Times a, Times b, Arena *arena)
{
    if (!b.count ||
        (a.count == b.count &&
         (a.items == b.items || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0)))
        return a;
    int64_t *times = ARENA_ARRAY(arena, int64_t, a.count + b.count);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a.count || j < b.count; count++) {
        int64_t from_a = i < a.count ? a.items[i] : NO_END;
        int64_t from_b = j < b.count ? b.items[j] : NO_END;
        times[count] = MIN(from_a, from_b);
        i += from_a <= from_b;
        j += from_b <= from_a;
    }
    return (Times){times, count};
}

Times frame_times(const Frame *frame, Arena *arena)
{
    if (!frame->count)
        return (Times){0};
    Times *parts = ARENA_ARRAY(arena, Times, frame->count);
    for (size_t i = 0; i < frame->count; i++)
        parts[i] = (Times){frame->tracks[i].times, frame->tracks[i].count};
    /* By pairs, so that thousands of sparse fields do not cost their square. */
    for (size_t step = 1; step < frame->count; step *= 2)
        for (size_t i = 0; i + step < frame->count; i += 2 * step)
            parts[i] = times_union(parts[i], parts[i + step], arena);
    return parts[0];
}

Frame frame_slice(const Frame *frame, TimeRange range, Arena *arena)
{
    Frame slice = {ARENA_ARRAY(arena, Track, frame->count), 0};
    for (size_t i = 0; i < frame->count; i++) {
        const Track *track = &frame->tracks[i];
        size_t start = times_before(track->times, track->count, range.from);
        size_t stop = times_before(track->times, track->count, range.to);
        if (start < stop)
            slice.tracks[slice.count++] = track_part(track, start, stop);
    }
    return slice;
}

static Track track_select(const Track *track, Times wanted, Arena *arena)
{
    size_t most = MIN(track->count, wanted.count);
    int64_t *times = ARENA_ARRAY(arena, int64_t, most);
    Value *values = ARENA_ARRAY(arena, Value, most);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < track->count && j < wanted.count;) {
        int64_t time = track->times[i];
        int64_t other = wanted.items[j];
        times[count] = time;
        values[count] = track->values[i];
        count += time == other;
        i += time <= other;
        j += other <= time;
    }
    return (Track){track->field, track->type, track->scale, count, times, values};
}

Frame frame_select(const Frame *frame, Times times, Arena *arena)
{
    Frame selected = {ARENA_ARRAY(arena, Track, frame->count), 0};
    for (size_t i = 0; i < frame->count; i++) {
        selected.tracks[selected.count] = track_select(&frame->tracks[i], times, arena);
        selected.count += selected.tracks[selected.count].count > 0;
    }
    return selected;
}

static Track track_merge(const Track *older, const Track *newer, Arena *arena)
{
    if (older->type != newer->type) /* only damage does this */
        return *newer;
    int64_t *times = ARENA_ARRAY(arena, int64_t, older->count + newer->count);
    Value *values = ARENA_ARRAY(arena, Value, older->count + newer->count);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < older->count || j < newer->count; count++) {
        int64_t old_time = i < older->count ? older->times[i] : NO_END;
        int64_t new_time = j < newer->count ? newer->times[j] : NO_END;
        times[count] = MIN(old_time, new_time);
        values[count] = new_time <= old_time ? newer->values[j] : older->values[i];
        i += old_time <= new_time;
        j += new_time <= old_time;
    }
    int scale = older->scale == newer->scale ? newer->scale : NO_SCALE;
    return (Track){newer->field, newer->type, scale, count, times, values};
}

Frame frame_merge(const Frame *older, const Frame *newer, Arena *arena)
{
    if (!older->count || !newer->count)
        return older->count ? *older : *newer;
    Frame merged = {ARENA_ARRAY(arena, Track, older->count + newer->count), 0};
    for (size_t i = 0, j = 0; i < older->count || j < newer->count;) {
        uint32_t old_field = i < older->count ? older->tracks[i].field : UINT32_MAX;
        uint32_t new_field = j < newer->count ? newer->tracks[j].field : UINT32_MAX;
        Track *track = &merged.tracks[merged.count++];
        if (old_field < new_field)
            *track = older->tracks[i++];
        else if (new_field < old_field)
            *track = newer->tracks[j++];
        else
            *track = track_merge(&older->tracks[i++], &newer->tracks[j++], arena);
    }
    return merged;
}
