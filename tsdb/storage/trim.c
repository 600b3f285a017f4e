/* Removing a range of time from a shelf. */
#include "tsdb/storage/storage.h"

/* What a trim leaves of a frame. */
static Frame remainder_of(const Frame *frame, const Trim *trim, Arena *arena)
{
    Frame spared = {ARENA_ARRAY(arena, Track, frame->count), 0};
    Frame cut = {ARENA_ARRAY(arena, Track, frame->count), 0};
    for (size_t i = 0; i < frame->count; i++) {
        Frame *part = field_set_has(trim->fields, frame->tracks[i].field) ? &cut : &spared;
        part->tracks[part->count++] = frame->tracks[i];
    }
    Frame before = frame_slice(&cut, (TimeRange){NO_START, trim->range.from}, arena);
    Frame after = frame_slice(&cut, (TimeRange){trim->range.to, NO_END}, arena);
    Frame outside = frame_merge(&before, &after, arena);
    return frame_merge(&spared, &outside, arena);
}

int trim_chunk(Editor *editor, const Trim *trim, Place place, const Chunk *chunk, Arena *arena)
{
    editor_remove(editor, place, chunk);
    if (!trim->fields && range_covers(trim->range, chunk->range))
        return 0;
    Frame frame;
    int result = chunk_decode(chunk, NULL, arena, &frame);
    if (result < 0)
        return result;
    Frame remainder = remainder_of(&frame, trim, arena);
    return editor_put(editor, place, &remainder);
}

/* Reads the header of each of an extent's chunks. */
static int recount(Editor *editor, Measurement *measurement, Extent *extent)
{
    SeriesList series = {0};
    storage_list_series(editor->database, measurement, extent->range, &series);
    TimeRange searched = extent->range;
    extent->range = NO_TIME;
    extent->rows = 0;
    ShelfReader reader;
    int result = editor_open_reader(editor, measurement, extent->shelf, series.count, &reader);
    for (size_t i = 0; result == 0 && i < series.count; i++) {
        Chunk chunk;
        shelf_seek(&reader, series.items[i]->id, searched);
        while ((result = shelf_next(&reader, &chunk)) > 0) {
            extent->range = range_hull(extent->range, chunk.range);
            extent->rows += chunk.rows;
        }
    }
    editor_close_reader(&reader);
    vector_free(&series);
    return result;
}

static int trim_extent(Editor *editor, const Trim *trim, Extent extent)
{
    bool lost_start = trim->range.from <= extent.range.from;
    bool lost_end = trim->range.to >= extent.range.to;
    int result = 0;
    if (lost_start && !lost_end && !trim->series && !trim->fields)
        extent.range.from = trim->range.to; /* expiry does this often, so it must not read */
    else if (lost_start || lost_end)
        result = recount(editor, trim->measurement, &extent);
    return result < 0 ? result : editor_update_extent(editor, trim->measurement, &extent);
}

int trim_extents(Editor *editor, const Trim *trim)
{
    int result = editor_commit(editor);
    for (TimeRange rest = trim->range; result == 0;) {
        Extents extents = extents_within(&trim->measurement->extents, trim->shelf, rest);
        if (!extents.count)
            break;
        rest.from = partition_range(extents.items[0].partition).to;
        result = trim_extent(editor, trim, extents.items[0]);
    }
    return result;
}

static int trim_series(Editor *editor, const Trim *trim, ShelfReader *reader, uint32_t series)
{
    Place place = {trim->measurement, series, trim->shelf};
    Arena arena = {0};
    Chunk chunk;
    int result = 0;
    shelf_seek(reader, series, trim->range);
    while (result == 0 && (result = shelf_next(reader, &chunk)) > 0) {
        result = trim_chunk(editor, trim, place, &chunk, &arena);
        if (result == 0)
            result = editor_checkpoint(editor);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return result;
}

int storage_trim(Database *database, const Trim *trim)
{
    if (!extents_within(&trim->measurement->extents, trim->shelf, trim->range).count)
        return 0;
    SeriesList all = {0};
    if (!trim->series)
        storage_list_series(database, trim->measurement, trim->range, &all);
    const SeriesList *series = trim->series ? trim->series : &all;

    Editor editor;
    ShelfReader reader = {0};
    int result = editor_open(&editor, database);
    editor.joining = true;
    if (result == 0)
        result =
            editor_open_reader(&editor, trim->measurement, trim->shelf, series->count, &reader);
    for (size_t i = 0; result == 0 && i < series->count; i++)
        result = trim_series(&editor, trim, &reader, series->items[i]->id);
    editor_close_reader(&reader);
    if (result == 0)
        result = trim_extents(&editor, trim);
    vector_free(&all);
    return editor_finish(&editor, result);
}
