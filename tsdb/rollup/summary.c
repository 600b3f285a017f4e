#include "tsdb/rollup/summary.h"

#include "tsdb/util/vectorized.h"

static void find_float_extremes(const Track *track, Summary *summary)
{
    /* As integers, the bits of negative doubles are in reverse order; flipped, they all compare. */
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < track->count; i++) {
        int64_t bits = track->values[i].integer;
        int64_t ordered = bits < 0 ? bits ^ INT64_MAX : bits;
        least = MIN(least, ordered);
        most = MAX(most, ordered);
    }
    summary->least.integer = least < 0 ? least ^ INT64_MAX : least;
    summary->most.integer = most < 0 ? most ^ INT64_MAX : most;
}

static void find_whole_extremes(const Track *track, Summary *summary)
{
    int64_t bias = track->type == TYPE_INTEGER ? 0 : INT64_MIN;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < track->count; i++) {
        least = MIN(least, track->values[i].integer ^ bias);
        most = MAX(most, track->values[i].integer ^ bias);
    }
    summary->least.integer = least ^ bias;
    summary->most.integer = most ^ bias;
}

static void find_spread(const Track *track, Summary *summary)
{
    double mean = sum_mean(&summary->sum, track->type, track->count);
    double squares = 0;
    for (size_t i = 0; i < track->count; i++) {
        double distance = value_as_double(track->type, track->values[i]) - mean;
        squares += distance * distance;
    }
    summary->mean = mean;
    summary->squares = squares;
}

static void find_resets(const Track *track, Summary *summary)
{
    summary->resets = (Sum){0};
    for (size_t i = 1; i < track->count; i++) {
        if (value_less(track->type, track->values[i], track->values[i - 1])) {
            Sum lost = sum_of_values(track->type, &track->values[i - 1], 1, track->scale);
            sum_add(&summary->resets, &lost);
        }
    }
}

VECTORIZED void summary_of_track(Summary *summary, const Track *track, Needs needs)
{
    summary->count = track->count;
    summary->first_time = track->times[0];
    summary->last_time = track->times[track->count - 1];
    summary->first = track->values[0];
    summary->last = track->values[track->count - 1];
    if (track->type == TYPE_STRING)
        return;
    if (needs & (NEED_SUM | NEED_SPREAD))
        summary->sum = sum_of_values(track->type, track->values, track->count, track->scale);
    if (needs & NEED_EXTREMES && track->type == TYPE_FLOAT)
        find_float_extremes(track, summary);
    else if (needs & NEED_EXTREMES)
        find_whole_extremes(track, summary);
    if (needs & NEED_SPREAD)
        find_spread(track, summary);
    if (needs & NEED_RESETS)
        find_resets(track, summary);
}

void summary_of_digest(Summary *summary, const Digest *digest, const Chunk *chunk)
{
    summary->count = chunk->rows;
    summary->first_time = chunk->range.from;
    summary->last_time = chunk->range.to - 1;
    summary->first = summary->last = digest_value(digest, digest->last);
    summary->least = digest_value(digest, digest->least);
    summary->most = digest_value(digest, digest->most);
    summary->sum = sum_of_digits(digest->type, digest->sum, digest->scale);
}

/* Chan, Golub and LeVeque's formula for pooling two variances. */
static void merge_spread(Summary *into, const Summary *part)
{
    double share = (double)part->count / (double)(into->count + part->count);
    double distance = part->mean - into->mean;
    into->squares += part->squares + distance * distance * (double)into->count * share;
    into->mean += distance * share;
}

/* Of values at one time in several series, the greater is both first and last, as in InfluxDB. */
static bool wins_tie(ValueType type, Value value, Value other)
{
    if (type == TYPE_STRING)
        return slice_compare(value_text(other), value_text(value)) < 0;
    return value_less(type, other, value);
}

void summary_merge(Summary *into, const Summary *part, ValueType type, Needs needs)
{
    if (!into->count) {
        *into = *part;
        return;
    }
    if (needs & NEED_SUM)
        sum_add(&into->sum, &part->sum);
    if (needs & NEED_EXTREMES) {
        into->least = value_less(type, part->least, into->least) ? part->least : into->least;
        into->most = value_less(type, into->most, part->most) ? part->most : into->most;
    }
    if (needs & NEED_FIRST &&
        (part->first_time < into->first_time ||
         (part->first_time == into->first_time && wins_tie(type, part->first, into->first)))) {
        into->first = part->first;
        into->first_time = part->first_time;
    }
    if (needs & NEED_LAST &&
        (part->last_time > into->last_time ||
         (part->last_time == into->last_time && wins_tie(type, part->last, into->last)))) {
        into->last = part->last;
        into->last_time = part->last_time;
    }
    if (needs & NEED_SPREAD)
        merge_spread(into, part);
    into->count += part->count;
}

static bool is_all_finite(const Track *track)
{
    if (track->type != TYPE_FLOAT || track->scale != NO_SCALE)
        return true;
    bool finite = true;
    for (size_t i = 0; i < track->count; i++)
        finite &= isfinite(track->values[i].real) != 0;
    return finite;
}

static Track track_finite(const Track *track, Arena *arena)
{
    int64_t *times = ARENA_ARRAY(arena, int64_t, track->count);
    Value *values = ARENA_ARRAY(arena, Value, track->count);
    size_t count = 0;
    for (size_t i = 0; i < track->count; i++) {
        times[count] = track->times[i];
        values[count] = track->values[i];
        count += isfinite(track->values[i].real) != 0;
    }
    return (Track){track->field, track->type, NO_SCALE, count, times, values};
}

Frame frame_finite(const Frame *frame, Arena *arena)
{
    Frame finite = {ARENA_ARRAY(arena, Track, frame->count), 0};
    for (size_t i = 0; i < frame->count; i++) {
        const Track *track = &frame->tracks[i];
        finite.tracks[finite.count] = is_all_finite(track) ? *track : track_finite(track, arena);
        finite.count += finite.tracks[finite.count].count > 0;
    }
    return finite;
}
