/*
 * Joining short chunks. A flush gives each series a chunk however few points it has, and with many
 * series or a slow writer that is very few. So after some flushes, neighbours that belong in the
 * same stretch of time (see chunk_width()) are rewritten as one.
 */
#include "tsdb/storage/storage.h"

enum { LOOSE_EDITS_DUE = 8, JOINED_BYTES_MAX = 128 << 10 };

typedef struct Joiner {
    Editor editor;
    Place place;
    Chunk group; /* the neighbours so far, as if they were one chunk */
    size_t members;
    Buffer first_cell; /* the first is kept undecoded, since most have no second */
    FrameBuilder builder;
    Arena arena;
} Joiner;

static bool belongs_in_group(const Joiner *joiner, const Chunk *chunk)
{
    const Chunk *group = &joiner->group;
    size_t rows = group->rows + chunk->rows;
    if (!joiner->members || rows > CHUNK_ROWS_MAX ||
        group->bytes + chunk->bytes > JOINED_BYTES_MAX || joiner->builder.bytes > 4 * MIB)
        return false;
    TimeRange range = range_hull(group->range, chunk->range);
    int64_t width = chunk_width(rows, MAX(group->tracks, chunk->tracks), range);
    return floor_divide(range.from, width) == floor_divide(range.to - 1, width);
}

static void start_group(Joiner *joiner, const Chunk *chunk)
{
    Buffer *copy = &joiner->first_cell;
    buffer_assign(copy, chunk->times);
    buffer_append(copy, chunk->columns);
    joiner->group = *chunk;
    joiner->group.times = slice_head(buffer_slice(copy), chunk->times.len);
    joiner->group.columns = slice_skip(buffer_slice(copy), chunk->times.len);
    joiner->members = 1;
}

static int absorb(Joiner *joiner, const Chunk *chunk, int64_t from)
{
    Frame frame;
    int result = chunk_decode(chunk, NULL, &joiner->arena, &frame);
    if (result == 0) {
        if (chunk->range.from < from)
            frame = frame_slice(&frame, (TimeRange){from, NO_END}, &joiner->arena);
        frame_builder_append(&joiner->builder, &frame);
        editor_remove(&joiner->editor, joiner->place, chunk);
    }
    arena_reset(&joiner->arena);
    return result;
}

static int extend_group(Joiner *joiner, const Chunk *chunk)
{
    Chunk *group = &joiner->group;
    int result = joiner->members++ == 1 ? absorb(joiner, group, NO_START) : 0;
    if (result == 0)
        result = absorb(joiner, chunk, group->range.to);
    group->range.to = chunk->range.to;
    group->rows += chunk->rows;
    group->bytes += chunk->bytes;
    group->tracks = MAX(group->tracks, chunk->tracks);
    return result;
}

static int finish_group(Joiner *joiner)
{
    bool joined = joiner->members > 1;
    joiner->members = 0;
    if (!joined)
        return 0;
    Frame frame = frame_builder_frame(&joiner->builder);
    int result = editor_put(&joiner->editor, joiner->place, &frame);
    frame_builder_clear(&joiner->builder);
    return result < 0 ? result : editor_checkpoint(&joiner->editor);
}

static int join_series(Joiner *joiner, ShelfReader *reader)
{
    Chunk chunk;
    int result;
    while ((result = shelf_next(reader, &chunk)) > 0) {
        if (belongs_in_group(joiner, &chunk)) {
            result = extend_group(joiner, &chunk);
        } else {
            result = finish_group(joiner);
            start_group(joiner, &chunk);
        }
        if (result < 0)
            return result;
    }
    return result < 0 ? result : finish_group(joiner);
}

/* From the start of the stretch that a typical series' loose chunks belong in. */
static TimeRange range_to_join(Database *database, const Measurement *measurement,
                               const Extent *extent)
{
    size_t series = 0;
    pthread_mutex_lock(&database->lock);
    for (size_t i = 0; i < measurement->series.count; i++)
        series += range_overlaps(
            extent->range,
            series_range(database->catalog->series.items[measurement->series.items[i]]));
    pthread_mutex_unlock(&database->lock);
    int64_t width = chunk_width(extent->rows / MAX(series, 1), 1, extent->range);
    return range_intersect(extent->range,
                           (TimeRange){time_floor(extent->loose_from, width), NO_END});
}

static int join_extent(Joiner *joiner, Measurement *measurement, Extent extent, Effort effort)
{
    Editor *editor = &joiner->editor;
    TimeRange range = effort == EFFORT_THOROUGH
                          ? extent.range
                          : range_to_join(editor->database, measurement, &extent);
    Walk walk;
    int result = walk_open(&walk, editor->database->table, measurement, extent.shelf, NULL, range);
    while (result == 0 && (result = walk_next_series(&walk)) > 0) {
        joiner->place = (Place){measurement, walk.reader.series, extent.shelf};
        result = join_series(joiner, &walk.reader);
    }
    walk_close(&walk);
    if (result == 0)
        result = editor_commit(editor);
    if (result < 0)
        return result;
    extent = extents_get(&measurement->extents, extent.shelf, extent.partition);
    extent.loose_edits = 0;
    extent.loose_from = NO_END;
    return editor_update_extent(editor, measurement, &extent);
}

static bool is_loose(const ExtentList *extents, size_t position, Effort effort)
{
    const Extent *extent = &extents->items[position];
    if (effort == EFFORT_THOROUGH)
        return extent->loose_edits > 0;
    bool is_past = position + 1 < extents->count && extent[1].shelf == extent->shelf &&
                   extent[1].edit > extent->edit;
    return extent->loose_edits >= (is_past ? 2 : LOOSE_EDITS_DUE);
}

static int join_measurement(Joiner *joiner, Measurement *measurement, Effort effort)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < measurement->extents.count; i++)
        if (is_loose(&measurement->extents, i, effort))
            result = join_extent(joiner, measurement, measurement->extents.items[i], effort);
    return result;
}

int storage_join(Database *database, Effort effort)
{
    Joiner joiner = {0};
    int result = editor_open(&joiner.editor, database);
    joiner.editor.joining = true;
    MeasurementList measurements = {0};
    storage_list_measurements(database, &measurements);
    for (size_t i = 0; result == 0 && i < measurements.count; i++)
        result = join_measurement(&joiner, measurements.items[i], effort);
    vector_free(&measurements);
    buffer_free(&joiner.first_cell);
    frame_builder_free(&joiner.builder);
    arena_free(&joiner.arena);
    return editor_finish(&joiner.editor, result);
}
