/*
 * Settling: taking points off the live shelf while tiers still need them.
 *
 * Their time is sealed first. Then each series' points move in the same batch that removes them, so
 * at every moment, and after any crash, a tier has each point exactly once: live, or in its own
 * copy.
 */
#include "engine/base/order.h"
#include "tsdb/codec/values.h"
#include "tsdb/rollup/span.h"
#include "tsdb/storage/storage.h"

typedef struct Settler {
    Editor editor;
    const Settlement *settlement;
    ExtentList before; /* the measurement's, before any point was moved */
    RangeList buckets; /* that hold points */
    FrameBuilder points;
    Arena arena;
    Buffer trial;
    VECTOR(int64_t) cuts;
} Settler;

/* ---- Sealing ---- */

static int note_buckets(Settler *settler, const Chunk *chunk)
{
    int64_t width = settler->settlement->width;
    TimeRange range = settler->settlement->range;
    Times times = {&chunk->range.from, 1};
    int result = 0;
    if (!range_covers(range, chunk->range) ||
        time_ceil(chunk->range.from + 1, width) < chunk->range.to)
        result = chunk_times(chunk, &settler->arena, &times);
    int64_t noted = range.from;
    for (size_t i = 0; result == 0 && i < times.count && times.items[i] < range.to; i++) {
        if (times.items[i] < noted)
            continue;
        noted = time_ceil(times.items[i] + 1, width);
        TimeRange bucket = {time_floor(times.items[i], width), noted};
        if (settler->settlement->seals_gaps && settler->buckets.count)
            settler->buckets.items[0] = range_hull(settler->buckets.items[0], bucket);
        else
            range_list_add(&settler->buckets, bucket);
    }
    arena_reset(&settler->arena);
    return result;
}

static int open_walk(const Settler *settler, Walk *walk)
{
    const Settlement *settlement = settler->settlement;
    return walk_open(walk, settler->editor.database->table, settlement->measurement, SHELF_LIVE,
                     settlement->series, settlement->range);
}

static int find_buckets(Settler *settler)
{
    Walk walk;
    int result = open_walk(settler, &walk);
    for (Chunk chunk; result == 0 && (result = walk_next(&walk, &chunk)) > 0;)
        result = note_buckets(settler, &chunk);
    walk_close(&walk);
    return result;
}

static void add_seal(const Settlement *settlement, TimeRange range)
{
    if (settlement->seals_gaps && settlement->range.from != NO_START)
        range.from = settlement->range.from;
    if (settlement->seals_gaps && settlement->range.to != NO_END)
        range.to = settlement->range.to;
    Seals *seals = &settlement->measurement->seals;
    if (!settlement->series) {
        range_list_add(&seals->whole, range);
        return;
    }
    IdList ids = {0};
    for (size_t i = 0; i < settlement->series->count; i++)
        vector_push(&ids, settlement->series->items[i]->id);
    seals_add_partial(seals, range, &ids);
}

static int add_seals(Settler *settler)
{
    Database *database = settler->editor.database;
    pthread_mutex_lock(&database->lock);
    for (size_t i = 0; i < settler->buckets.count; i++)
        add_seal(settler->settlement, settler->buckets.items[i]);
    int result = storage_save_measurement(database, settler->settlement->measurement);
    pthread_mutex_unlock(&database->lock);
    return result;
}

/* Writers are held off only to check that none got in while the buckets were found. 1 if sealed. */
static int seal(Settler *settler)
{
    Database *database = settler->editor.database;
    const Settlement *settlement = settler->settlement;
    int result = find_buckets(settler);
    if (result < 0)
        return result;
    pthread_mutex_lock(&database->gate);
    bool overtaken = storage_has_unflushed(database, settlement->measurement, settlement->range);
    bool gives_up = overtaken && settlement->spares_new;
    if (overtaken && !gives_up) {
        result = storage_flush(database);
        if (result == 0)
            result = find_buckets(settler);
    }
    if (result == 0 && !gives_up)
        result = add_seals(settler);
    pthread_mutex_unlock(&database->gate);
    return result < 0 ? result : !gives_up;
}

/* ---- Moving ---- */

/* Makes a track's spans, if they are smaller than its points. They seldom are below this many
 * points a bucket, and zstd will take about a third off them. */
static bool prefers_spans(Settler *settler, const Track *track, int64_t width, Track *spans)
{
    enum { FEW_POINTS = 8 };
    size_t buckets = 0;
    for (size_t i = 0; i < track->count; buckets++)
        i +=
            times_before(track->times + i, track->count - i, time_ceil(track->times[i] + 1, width));
    if (track->count <= FEW_POINTS * buckets)
        return false;
    Track copy = *track;
    Frame finite = frame_finite(&(Frame){&copy, 1}, &settler->arena);
    if (!finite.count)
        return false;
    size_t span_bytes =
        spans_of_track(&finite.tracks[0], width, (Times){settler->cuts.items, settler->cuts.count},
                       &settler->arena, spans);
    settler->trial.len = 0;
    for (size_t i = 0; i < track->count && settler->trial.len < span_bytes; i += CHUNK_ROWS_MAX)
        values_encode(&settler->trial, track->type, track->values + i,
                      MIN(track->count - i, CHUNK_ROWS_MAX), &settler->arena);
    return span_bytes / 3 * 2 < settler->trial.len;
}

/* The times of what the tier already keeps in `range`, which a new span must not enclose. There are
 * some only where part of a bucket was settled before. */
static int find_cuts(Settler *settler, const Tier *tier, Place place, TimeRange range)
{
    settler->cuts.count = 0;
    int result = 0;
    for (place.shelf = shelf_of_points(tier->slot);
         result == 0 && place.shelf <= shelf_of_spans(tier->slot); place.shelf++) {
        ShelfReader reader =
            shelf_reader_of(settler->editor.snapshot, place.measurement, place.shelf);
        Chunk chunk;
        reader.extents = &settler->before;
        shelf_seek(&reader, place.series, range);
        while (result == 0 && (result = shelf_next(&reader, &chunk)) > 0) {
            Times times;
            result = chunk_times(&chunk, &settler->arena, &times);
            for (size_t i = 0; i < times.count; i++)
                vector_push(&settler->cuts, times.items[i]);
        }
        shelf_close(&reader);
    }
    vector_sort(&settler->cuts, int64_order);
    return result;
}

/* Mostly the tier had nothing at these times, and then nothing need be read. */
static int keep(Settler *settler, Place place, const Frame *frame)
{
    bool may_overlap = extents_within(&settler->before, place.shelf, frame_range(frame)).count;
    return (may_overlap ? editor_insert : editor_put)(&settler->editor, place, frame);
}

static int give_to_keeper(Settler *settler, const Keeper *keeper, Place place, const Frame *frame)
{
    Arena *arena = &settler->arena;
    Frame kept = frame_slice(frame, (TimeRange){keeper->from, NO_END}, arena);
    int result = find_cuts(settler, keeper->tier, place, frame_range(&kept));
    if (result < 0)
        return result;
    Frame points = {ARENA_ARRAY(arena, Track, kept.count), 0};
    Frame spans = {ARENA_ARRAY(arena, Track, kept.count), 0};
    for (size_t i = 0; i < kept.count; i++) {
        if (prefers_spans(settler, &kept.tracks[i], keeper->tier->width,
                          &spans.tracks[spans.count]))
            spans.count++;
        else
            points.tracks[points.count++] = kept.tracks[i];
    }
    place.shelf = shelf_of_points(keeper->tier->slot);
    result = keep(settler, place, &points);
    place.shelf = shelf_of_spans(keeper->tier->slot);
    if (result == 0)
        result = keep(settler, place, &spans);
    arena_reset(arena);
    return result;
}

static int give_to_keepers(Settler *settler, Place place)
{
    const Settlement *settlement = settler->settlement;
    Frame frame = frame_builder_frame(&settler->points);
    int result = 0;
    for (size_t i = 0; result == 0 && i < settlement->keeper_count; i++)
        result = give_to_keeper(settler, &settlement->keepers[i], place, &frame);
    frame_builder_clear(&settler->points);
    return result;
}

/* `rest` is the part of the range that no chunk has yet been taken from. */
static int take_chunk(Settler *settler, const Trim *trim, Place place, const Chunk *chunk,
                      TimeRange rest)
{
    Frame frame;
    int result = chunk_decode(chunk, NULL, &settler->arena, &frame);
    if (result == 0) {
        Frame inside = frame_slice(&frame, rest, &settler->arena);
        frame_builder_append(&settler->points, &inside);
        result = trim_chunk(&settler->editor, trim, place, chunk, &settler->arena);
    }
    arena_reset(&settler->arena);
    return result;
}

static int move_series(Settler *settler, const Trim *trim, ShelfReader *reader)
{
    size_t most = MIN(4 * MIB, store_budget(settler->editor.database->store)->limit / 32);
    Place place = {trim->measurement, reader->series, SHELF_LIVE};
    TimeRange rest = trim->range;
    Chunk chunk;
    int result = 0;
    while (result == 0 && (result = shelf_next(reader, &chunk)) > 0) {
        result = take_chunk(settler, trim, place, &chunk, rest);
        rest.from = chunk.range.to;
        if (result == 0 && settler->points.bytes > most) {
            result = give_to_keepers(settler, place);
            if (result == 0)
                result = editor_commit(&settler->editor);
        }
    }
    if (result == 0)
        result = give_to_keepers(settler, place);
    return result < 0 ? result : editor_checkpoint(&settler->editor);
}

static int move_points(Settler *settler, const Trim *trim)
{
    extents_copy(&settler->before, &trim->measurement->extents);
    Walk walk;
    int result = open_walk(settler, &walk);
    while (result == 0 && (result = walk_next_series(&walk)) > 0)
        result = move_series(settler, trim, &walk.reader);
    walk_close(&walk);
    return result < 0 ? result : trim_extents(&settler->editor, trim);
}

int storage_settle(Database *database, const Settlement *settlement)
{
    Trim trim = {settlement->measurement, SHELF_LIVE, settlement->series, NULL, settlement->range};
    if (!settlement->keeper_count)
        return storage_trim(database, &trim);
    Settler settler = {.settlement = settlement};
    int result = editor_open(&settler.editor, database);
    if (result == 0)
        result = seal(&settler);
    if (result > 0)
        result = move_points(&settler, &trim);
    vector_free(&settler.before);
    vector_free(&settler.buckets);
    vector_free(&settler.cuts);
    frame_builder_free(&settler.points);
    arena_free(&settler.arena);
    buffer_free(&settler.trial);
    return editor_finish(&settler.editor, result);
}
