#include "tsdb/query/tally.h"

#include "tsdb/query/grid.h"
#include "tsdb/rollup/span.h"

/* ---- Counters ---- */

static void finish_climb(Climb *climb)
{
    Bucket *bucket = climb->bucket;
    if (!bucket)
        return;
    sum_add(&bucket->increase, &climb->gained);
    if (climb->time > climb->since) {
        double seconds = (double)range_length((TimeRange){climb->since, climb->time}) / 1e9;
        bucket->rate += sum_mean(&climb->gained, bucket->type, 1) / seconds;
        bucket->has_rate = true;
    }
    climb->bucket = NULL;
}

/* A counter gains its last value less the one before its first, plus what each reset took. */
static void climb_through(Climb *climb, Bucket *bucket, const Summary *part)
{
    if (climb->time == NO_START) {
        climb->time = part->first_time;
        climb->value = part->first;
    }
    if (climb->bucket != bucket) {
        finish_climb(climb);
        *climb = (Climb){climb->time, climb->value, bucket, climb->time, {0}};
    }
    Sum gained = sum_of_value(bucket->type, part->last);
    if (!value_less(bucket->type, part->first, climb->value)) {
        Sum start = sum_of_value(bucket->type, climb->value);
        sum_subtract(&gained, &start);
    }
    sum_add(&gained, &part->resets);
    sum_add(&climb->gained, &gained);
    climb->time = part->last_time;
    climb->value = part->last;
}

static int start_climbs(Tally *tally, const Member *member, int64_t from)
{
    int result =
        feed_find_last(tally->feed, member, (TimeRange){NO_START, from}, false, tally->samples);
    for (size_t i = 0; i < tally->feed->plan->inputs.count; i++)
        tally->climbs[i] = (Climb){tally->samples[i].time, tally->samples[i].value, NULL, 0, {0}};
    return result;
}

/* ---- Buckets ---- */

static void keep_text(Value *value, Buffer *text)
{
    if (value->text != text->data) {
        buffer_assign(text, value_text_stored(*value));
        value->text = text->data;
    }
}

static Bucket *touch(Tally *tally, size_t position, size_t input)
{
    tally->touched.items[position / 64] |= UINT64_C(1) << position % 64;
    return &tally_buckets(tally, position)[input];
}

static inline void add_part(Tally *tally, Bucket *bucket, size_t input, const Summary *part)
{
    const Input *field = &tally->feed->plan->inputs.items[input];
    tally->parts++;
    bucket->type = field->type;
    summary_merge(&bucket->summary, part, field->type, field->needs);
    if (field->type == TYPE_STRING) {
        keep_text(&bucket->summary.first, &bucket->first_text);
        keep_text(&bucket->summary.last, &bucket->last_text);
    }
    if (field->needs & NEED_RESETS)
        climb_through(&tally->climbs[input], bucket, part);
}

/* The position of the bucket for a point that is read through a tier of `width`. `guess` is no
 * later than it. */
static inline size_t position_of(const Tally *tally, int64_t time, int64_t width, size_t guess)
{
    const int64_t *edges = tally->edges.items;
    size_t last = tally->edges.count - 2;
    if (guess == last || time < edges[guess + 1])
        return guess;
    time = width > 1 ? time_floor(time, width) : time;
    return guess + times_before(edges + guess + 1, last - guess, time + 1);
}

static inline int64_t end_of(const Tally *tally, size_t position, int64_t width)
{
    if (position + 2 == tally->edges.count)
        return NO_END;
    int64_t edge = tally->edges.items[position + 1];
    return width > 1 ? time_ceil(edge, width) : edge;
}

static void add_ranks(Tally *tally, Bucket *bucket, const Track *part)
{
    Distribution *distribution = &bucket->distribution;
    if (tally->feed->plan->exact_ranks) {
        distribution_add(distribution, part->type, part->values, part->count);
        tally->ranked += part->count * sizeof(uint64_t);
    } else {
        tally->ranked +=
            distribution_add_roughly(distribution, part->type, part->values, part->count);
    }
}

/* How many of a track's points are before `end`, which they mostly are as many of as last time. */
static inline size_t count_before(const Track *track, int64_t end, size_t guess)
{
    if (guess && guess < track->count && track->times[guess - 1] < end &&
        track->times[guess] >= end)
        return guess;
    return times_before(track->times, track->count, end);
}

static void add_points(Tally *tally, Track rest, int64_t width)
{
    size_t input = tally->feed->plan->input_of[rest.field];
    Needs needs = tally->feed->plan->inputs.items[input].needs;
    Summary summary = {0};
    size_t count = 0;
    for (size_t position = 0; rest.count; position++) {
        position = position_of(tally, rest.times[0], width, position);
        count = count_before(&rest, end_of(tally, position, width), count);
        Track part = track_part(&rest, 0, count);
        Bucket *bucket = touch(tally, position, input);
        summary_of_track(&summary, &part, needs);
        add_part(tally, bucket, input, &summary);
        if (needs & NEED_RANKS)
            add_ranks(tally, bucket, &part);
        rest = track_part(&rest, count, rest.count);
    }
}

/* In time order, with the points that lie between them. */
static int add_spans(Tally *tally, const Track *spans, Track points, int64_t width)
{
    size_t input = tally->feed->plan->input_of[spans->field];
    const Input *field = &tally->feed->plan->inputs.items[input];
    Summary summary = {0};
    for (size_t i = 0, position = 0; i < spans->count; i++) {
        if (points.count) {
            size_t before = times_before(points.times, points.count, spans->times[i]);
            add_points(tally, track_part(&points, 0, before), width);
            points = track_part(&points, before, points.count);
        }
        position = position_of(tally, spans->times[i], width, position);
        Bucket *bucket = touch(tally, position, input);
        int result = span_read(spans, i, field->type, &summary,
                               field->needs & NEED_RANKS ? &bucket->distribution : NULL);
        if (result < 0)
            return result;
        add_part(tally, bucket, input, &summary);
    }
    if (points.count)
        add_points(tally, points, width);
    return 0;
}

/* Puts the numbers kept for percentiles in bins if that is allowed, and otherwise in a file. */
static int make_room(Tally *tally)
{
    enum { WORTH_MOVING = 64 };
    if (tally->ranked <= tally->memory)
        return 0;
    tally->ranked = 0;
    int result = 0;
    for (size_t i = 0; result == 0 && i < tally->buckets.count; i++) {
        Bucket *bucket = &tally->buckets.items[i];
        if (bucket->distribution.keys.count < WORTH_MOVING && !bucket->distribution.table)
            continue;
        if (tally->feed->plan->exact_ranks) {
            result = distribution_spill(&bucket->distribution, &tally->spill);
        } else {
            distribution_coarsen(&bucket->distribution, bucket->type);
            vector_free(&bucket->distribution.keys);
        }
    }
    return result;
}

static int take_frames(Visitor *visitor, const Frame *points, const Frame *spans, int64_t width)
{
    Tally *tally = CONTAINER_OF(visitor, Tally, visitor);
    size_t next = 0;
    int result = 0;
    for (size_t i = 0; result == 0 && i < spans->count; i++) {
        uint32_t field = spans->tracks[i].field;
        while (next < points->count && points->tracks[next].field < field)
            add_points(tally, points->tracks[next++], width);
        bool has_points = next < points->count && points->tracks[next].field == field;
        result = add_spans(tally, &spans->tracks[i],
                           has_points ? points->tracks[next++] : (Track){0}, width);
    }
    while (next < points->count)
        add_points(tally, points->tracks[next++], width);
    return result < 0 ? result : make_room(tally);
}

static int take_digests(Visitor *visitor, const Chunk *chunk, const Digest *digests, size_t count,
                        int64_t width)
{
    Tally *tally = CONTAINER_OF(visitor, Tally, visitor);
    const Plan *plan = tally->feed->plan;
    size_t position = position_of(tally, chunk->range.from, width, 0);
    if (chunk->range.to > end_of(tally, position, width))
        return 0;
    for (size_t i = 0; i < count; i++)
        if (digests[i].scale > SUM_SCALE)
            return 0;
    Summary summary = {0};
    for (size_t i = 0; i < count; i++) {
        size_t input = plan->input_of[digests[i].field];
        summary_of_digest(&summary, &digests[i], chunk);
        add_part(tally, touch(tally, position, input), input, &summary);
    }
    return 1;
}

/* ---- The tally ---- */

void tally_init(Tally *tally, Feed *feed, Store *store, size_t memory)
{
    const Plan *plan = feed->plan;
    *tally =
        (Tally){.visitor = {plan->needs & ~NEEDS_IN_DIGESTS ? NULL : take_digests, take_frames},
                .feed = feed,
                .memory = memory,
                .spill.store = store,
                .climbs = NEW_ARRAY(Climb, plan->inputs.count),
                .samples = samples_new(plan)};
}

void tally_free(Tally *tally)
{
    if (!tally->feed)
        return;
    for (size_t i = 0; i < tally->buckets.count; i++) {
        Bucket *bucket = &tally->buckets.items[i];
        if (tally->feed->plan->needs & NEED_RANKS)
            distribution_free(&bucket->distribution);
        if (bucket->type == TYPE_STRING) {
            buffer_free(&bucket->first_text);
            buffer_free(&bucket->last_text);
        }
    }
    vector_free(&tally->buckets);
    vector_free(&tally->edges);
    vector_free(&tally->touched);
    file_close(tally->spill.file);
    free(tally->climbs);
    samples_free(tally->feed->plan, tally->samples);
}

static void empty_buckets(Tally *tally, size_t position)
{
    Needs needs = tally->feed->plan->needs;
    for (size_t i = 0; i < tally->feed->plan->inputs.count; i++) {
        Bucket *bucket = &tally_buckets(tally, position)[i];
        bucket->summary.count = 0;
        if (needs & NEED_RESETS) {
            bucket->increase = (Sum){0};
            bucket->rate = 0;
            bucket->has_rate = false;
        }
        if (needs & NEED_RANKS)
            distribution_clear(&bucket->distribution);
    }
}

void tally_start(Tally *tally, int64_t first_index, size_t count)
{
    const Plan *plan = tally->feed->plan;
    for (size_t at = tally_next(tally, 0); at != NO_POSITION; at = tally_next(tally, at + 1))
        empty_buckets(tally, at);
    tally->touched.count = count / 64 + 1;
    vector_reserve(&tally->touched, tally->touched.count);
    memset(tally->touched.items, 0, tally->touched.count * sizeof(uint64_t));
    tally->ranked = tally->spill.size = 0;
    if (first_index == tally->first_index && count + 1 == tally->edges.count)
        return;
    tally->first_index = first_index;

    vector_reserve(&tally->edges, count + 1);
    tally->edges.count = count + 1;
    grid_starts(&plan->period, first_index, tally->edges.items, count + 1);
    size_t wanted = count * plan->inputs.count;
    if (wanted <= tally->buckets.count)
        return;
    vector_reserve(&tally->buckets, wanted);
    memset(tally->buckets.items + tally->buckets.count, 0,
           (wanted - tally->buckets.count) * sizeof(Bucket));
    tally->buckets.count = wanted;
}

int tally_add(Tally *tally, const Member *member, TimeRange range)
{
    const Plan *plan = tally->feed->plan;
    range = range_intersect(
        range, (TimeRange){tally->edges.items[0], tally->edges.items[tally->edges.count - 1]});
    if (range.from > member->newest)
        return 0;
    int result = plan->needs & NEED_RESETS ? start_climbs(tally, member, range.from) : 0;
    if (result == 0)
        result = feed_read(tally->feed, member, range, &tally->visitor);
    for (size_t i = 0; plan->needs & NEED_RESETS && i < plan->inputs.count; i++)
        finish_climb(&tally->climbs[i]);
    return result;
}
