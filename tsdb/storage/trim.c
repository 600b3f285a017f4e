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
    Walk walk;
    int result =
        walk_open(&walk, editor->database->table, measurement, extent->shelf, NULL, extent->range);
    extent->range = NO_TIME;
    extent->rows = 0;
    for (Chunk chunk; result >= 0 && (result = walk_next(&walk, &chunk)) > 0;) {
        extent->range = range_hull(extent->range, chunk.range);
        extent->rows += chunk.rows;
    }
    walk_close(&walk);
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

static int trim_chunks(Editor *editor, const Trim *trim)
{
    Walk walk;
    Arena arena = {0};
    int result = walk_open(&walk, editor->database->table, trim->measurement, trim->shelf,
                           trim->series, trim->range);
    for (Chunk chunk; result == 0 && (result = walk_next(&walk, &chunk)) > 0;) {
        Place place = {trim->measurement, walk.reader.series, trim->shelf};
        result = trim_chunk(editor, trim, place, &chunk, &arena);
        if (result == 0)
            result = editor_checkpoint(editor);
        arena_reset(&arena);
    }
    arena_free(&arena);
    walk_close(&walk);
    return result;
}

int storage_trim(Database *database, const Trim *trim)
{
    if (!extents_within(&trim->measurement->extents, trim->shelf, trim->range).count)
        return 0;
    Editor editor;
    int result = editor_open(&editor, database);
    editor.joining = true;
    if (result == 0)
        result = trim_chunks(&editor, trim);
    if (result == 0)
        result = trim_extents(&editor, trim);
    return editor_finish(&editor, result);
}
