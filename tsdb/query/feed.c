#include "tsdb/query/feed.h"

#include "engine/base/cancel.h"
#include "engine/base/error.h"

static Shelf shelf_of_lane(size_t lane, const Tier *tier)
{
    if (lane == LANE_LIVE)
        return SHELF_LIVE;
    return lane == LANE_POINTS ? shelf_of_points(tier->slot) : shelf_of_spans(tier->slot);
}

TimeRange feed_stored_range(const Feed *feed, const Piece *piece, TimeRange range)
{
    range = piece_range(piece, range);
    TimeRange stored = range_overlaps(feed->recent_range, range) ? feed->recent_range : NO_TIME;
    for (size_t i = 0; i < LANE_COUNT; i++) {
        Extents extents = extents_within(&feed->extents, shelf_of_lane(i, &piece->tier), range);
        stored = range_hull(stored, extents_range(extents));
    }
    if (!range_overlaps(stored, range))
        return NO_TIME;
    stored = range_intersect(stored, range);
    return (TimeRange){time_floor(stored.from, piece->tier.width), stored.to};
}

void feed_start(Feed *feed)
{
    feed->bounds = NO_TIME;
    for (size_t i = 0; i < feed->plan->pieces.count; i++)
        feed->bounds = range_hull(feed->bounds,
                                  feed_stored_range(feed, &feed->plan->pieces.items[i], ALL_TIME));
    for (size_t i = 0; i < LANE_COUNT; i++)
        feed->lanes[i].reader = (ShelfReader){feed->snapshot, &feed->extents, feed->measurement,
                                              SHELF_LIVE, .reads_most = feed->reads_most};
    feed->digests = NEW_ARRAY(Digest, feed->plan->inputs.count);
}

void feed_free(Feed *feed)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        shelf_close(&feed->lanes[i].reader);
        arena_free(&feed->lanes[i].arena);
    }
    snapshot_release(feed->snapshot);
    vector_free(&feed->extents);
    buffer_free(&feed->recent);
    frame_builder_free(&feed->builder);
    arena_free(&feed->arena);
    free(feed->digests);
}

/* The reading of one series in one piece. It goes in steps, each to the end of a chunk. */
typedef struct Merge {
    Feed *feed;
    Visitor *visitor;
    int64_t width;
    TimeRange rest;
    Slice recent; /* the rows from `rest.from` on */
} Merge;

static int lane_advance(Feed *feed, Lane *lane)
{
    int result = shelf_next(&lane->reader, &lane->chunk);
    lane->has_chunk = result > 0;
    lane->decoded = false;
    if (lane->has_chunk) {
        feed->report.chunks++;
        feed->report.chunk_bytes += lane->chunk.bytes;
    }
    return MIN(result, 0);
}

/* Adds the lane's points in `step` to `frame`. */
static int lane_contribute(Feed *feed, Lane *lane, TimeRange step, Frame *frame)
{
    if (!lane->has_chunk || lane->chunk.range.from >= step.to)
        return 0;
    if (!lane->decoded) {
        arena_reset(&lane->arena);
        int result = chunk_decode(&lane->chunk, &feed->plan->fields, &lane->arena, &lane->frame);
        if (result < 0)
            return result;
        lane->decoded = true;
        feed->report.chunks_decoded++;
    }
    Frame part = range_covers(step, lane->chunk.range)
                     ? lane->frame
                     : frame_slice(&lane->frame, step, &feed->arena);
    *frame = frame_merge(frame, &part, &feed->arena);
    return 0;
}

/* The chunk of points that is all there is in this step, or NULL. */
static const Chunk *sole_chunk(const Merge *merge, TimeRange step)
{
    if (merge->recent.len && row_time(merge->recent.data) < step.to)
        return NULL;
    const Lane *sole = NULL;
    for (const Lane *lane = merge->feed->lanes; lane < merge->feed->lanes + LANE_COUNT; lane++) {
        if (!lane->has_chunk || lane->chunk.range.from >= step.to)
            continue;
        if (sole || lane == &merge->feed->lanes[LANE_SPANS])
            return NULL;
        sole = lane;
    }
    return sole ? &sole->chunk : NULL;
}

static bool fails_a_test(const Plan *plan, const Digest *digests, size_t count)
{
    for (size_t i = 0; i < plan->point_tests.count; i++) {
        const Test *test = &plan->point_tests.items[i];
        bool may_pass = false;
        for (size_t j = 0; j < count; j++)
            may_pass |= digests[j].field == test->field && test_may_pass(test, &digests[j]);
        if (!may_pass)
            return true;
    }
    return false;
}

/* 1 if digests have dealt with the step, else 0. */
static int try_digests(Merge *merge, TimeRange step)
{
    const Plan *plan = merge->feed->plan;
    if (!merge->visitor->digests && !plan->point_tests.count)
        return 0;
    const Chunk *chunk = sole_chunk(merge, step);
    Digest *digests = merge->feed->digests;
    size_t count;
    if (!chunk || !chunk_digests(chunk, &plan->fields, digests, &count))
        return 0;
    for (size_t i = 0; i < count; i++) /* check_types() will report it */
        if (digests[i].type != plan->inputs.items[plan->input_of[digests[i].field]].type)
            return 0;
    if (plan->point_tests.count)
        return fails_a_test(plan, digests, count);
    if (!range_covers(step, chunk->range))
        return 0;
    return merge->visitor->digests(merge->visitor, chunk, digests, count, merge->width);
}

/* A field has one type, so a track of another is damage, and could not be read safely. */
static int check_types(const Plan *plan, const Frame *points)
{
    for (size_t i = 0; i < points->count; i++)
        if (points->tracks[i].type !=
            plan->inputs.items[plan->input_of[points->tracks[i].field]].type)
            return error_set(
                EIO, "a chunk does not match its measurement; restore the store from a backup");
    return 0;
}

static int gather_points(Merge *merge, TimeRange step, Frame *points)
{
    Feed *feed = merge->feed;
    int result = lane_contribute(feed, &feed->lanes[LANE_POINTS], step, points);
    if (result == 0)
        result = lane_contribute(feed, &feed->lanes[LANE_LIVE], step, points);
    size_t size = rows_before(merge->recent, step.to);
    if (size) {
        frame_builder_clear(&feed->builder);
        rows_decode(slice_head(merge->recent, size), &feed->plan->fields, &feed->builder);
        Frame recent = frame_builder_frame(&feed->builder);
        *points = frame_merge(points, &recent, &feed->arena);
        merge->recent = slice_skip(merge->recent, size);
    }
    if (result == 0)
        result = check_types(feed->plan, points);
    for (size_t i = 0; result == 0 && i < feed->plan->point_tests.count; i++)
        result = test_filter(&feed->plan->point_tests.items[i], points, &feed->arena);
    if (feed->finite_only)
        *points = frame_finite(points, &feed->arena);
    return result;
}

static int visit_step(Merge *merge, TimeRange step)
{
    Feed *feed = merge->feed;
    int result = try_digests(merge, step);
    if (result != 0)
        return MIN(result, 0);
    Frame points = {0};
    Frame spans = {0};
    result = gather_points(merge, step, &points);
    if (result == 0)
        result = lane_contribute(feed, &feed->lanes[LANE_SPANS], step, &spans);
    if (result == 0 && points.count + spans.count)
        result = merge->visitor->frames(merge->visitor, &points, &spans, merge->width);
    arena_reset(&feed->arena);
    return result;
}

/* Where the next step ends, or NO_START if there is nothing left. */
static int64_t end_of_step(const Merge *merge)
{
    enum { RECENT_BYTES_MAX = 256 << 10 };
    int64_t end = NO_END;
    bool found = merge->recent.len && row_time(merge->recent.data) < merge->rest.to;
    for (const Lane *lane = merge->feed->lanes; lane < merge->feed->lanes + LANE_COUNT; lane++) {
        found |= lane->has_chunk;
        end = lane->has_chunk ? MIN(end, lane->chunk.range.to) : end;
    }
    if (end == NO_END && merge->recent.len > RECENT_BYTES_MAX) {
        const char *row = merge->recent.data;
        while (row + row_size(row) < merge->recent.data + RECENT_BYTES_MAX)
            row += row_size(row);
        end = row_time(row) + 1;
    }
    return found ? MIN(end, merge->rest.to) : NO_START;
}

static int start_lanes(Feed *feed, const Member *member, const Tier *tier, TimeRange range)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < LANE_COUNT; i++) {
        Lane *lane = &feed->lanes[i];
        lane->reader.shelf = shelf_of_lane(i, tier);
        shelf_seek(&lane->reader, member->series->id, range);
        result = lane_advance(feed, lane);
    }
    return result;
}

/* 1 if the visitor has had enough, else 0. */
static int read_piece(Feed *feed, const Member *member, const Tier *tier, TimeRange range,
                      Visitor *visitor)
{
    Slice recent = slice_head(slice_skip(buffer_slice(&feed->recent), member->recent_start),
                              member->recent_size);
    Merge merge = {feed, visitor, tier->width, range,
                   slice_skip(recent, rows_before(recent, range.from))};
    int result = start_lanes(feed, member, tier, range);
    while (result == 0 && !range_is_empty(merge.rest)) {
        TimeRange step = {merge.rest.from, end_of_step(&merge)};
        if (step.to == NO_START)
            break;
        result = visit_step(&merge, step);
        merge.rest.from = step.to;
        for (Lane *lane = feed->lanes; result == 0 && lane < feed->lanes + LANE_COUNT; lane++)
            if (lane->has_chunk && lane->chunk.range.to <= step.to)
                result = lane_advance(feed, lane);
    }
    return result;
}

int feed_read(Feed *feed, const Member *member, TimeRange range, Visitor *visitor)
{
    if (!(member->series->fields & feed->plan->field_mask))
        return 0;
    int result = cancel_check();
    for (size_t i = 0; result == 0 && i < feed->plan->pieces.count; i++) {
        const Piece *piece = &feed->plan->pieces.items[i];
        TimeRange part = range_intersect(piece_range(piece, range),
                                         (TimeRange){member->series->oldest, member->newest + 1});
        if (!range_is_empty(part))
            result = read_piece(feed, member, &piece->tier, part, visitor);
    }
    return MIN(result, 0);
}
