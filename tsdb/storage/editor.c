/* An editor's batches and extents. cutting.c turns frames into chunks. */
#include "tsdb/storage/editor.h"

#include "tsdb/storage/meta.h"

int editor_open(Editor *editor, Database *database)
{
    *editor = (Editor){.database = database, .number = ++database->edits};
    return table_snapshot(database->table, &editor->snapshot);
}

/* ---- Extents ---- */

static int compare_changes(const void *a, const void *b)
{
    const ExtentChange *left = a;
    const ExtentChange *right = b;
    if (left->measurement != right->measurement)
        return left->measurement->id < right->measurement->id ? -1 : 1;
    return left->shelf != right->shelf ? left->shelf - right->shelf
                                       : left->partition - right->partition;
}

static void add_change(ExtentChanges *changes, ExtentChange change)
{
    ExtentChange *last = changes->count ? &changes->items[changes->count - 1] : NULL;
    if (!last || compare_changes(last, &change) != 0) {
        vector_push(changes, change);
        return;
    }
    last->added = range_hull(last->added, change.added);
    last->rows += change.rows;
    last->bytes_removed += change.bytes_removed;
}

/* Leaves one change for each extent. */
static void combine_changes(ExtentChanges *changes)
{
    size_t count = changes->count;
    if (count > 1)
        qsort(changes->items, count, sizeof *changes->items, compare_changes);
    changes->count = 0;
    for (size_t i = 0; i < count; i++)
        add_change(changes, changes->items[i]);
}

static Extent changed_extent(const Editor *editor, const ExtentChange *change)
{
    Extent extent = extents_get(&change->measurement->extents, change->shelf, change->partition);
    extent.rows += (uint64_t)change->rows;
    if (range_is_empty(change->added))
        return extent;
    extent.range = range_hull(extent.range, change->added);
    if (editor->written_at)
        extent_note_arrival(&extent, (Arrival){change->added.from, editor->written_at});
    if (!editor->joining) {
        extent.loose_edits += extent.edit != editor->number;
        extent.loose_from = MIN(extent.loose_from, change->added.from);
        extent.edit = editor->number;
    }
    return extent;
}

int editor_update_extent(Editor *editor, Measurement *measurement, const Extent *extent)
{
    Database *database = editor->database;
    Batch batch = {0};
    int result = meta_put_extent(&batch, measurement, extent);
    pthread_mutex_lock(&database->lock);
    if (result == 0)
        result = database_write(database, &batch);
    if (result == 0)
        extents_set(&measurement->extents, extent);
    pthread_mutex_unlock(&database->lock);
    batch_free(&batch);
    return result;
}

/* ---- Chunks ---- */

static ChunkKey key_at(Place place, TimeRange range)
{
    return chunk_key(place.shelf, place.measurement->id, place.series, range.to - 1);
}

int editor_put_chunk(Editor *editor, Place place, const Frame *frame, Times times)
{
    editor->cell.len = 0;
    chunk_encode(&editor->cell, frame, times, &editor->scratch);
    arena_reset(&editor->scratch);

    TimeRange range = {times.items[0], times.items[times.count - 1] + 1};
    ChunkKey key = key_at(place, range);
    vector_push(&editor->put, key);
    add_change(&editor->changes, (ExtentChange){place.measurement, place.shelf,
                                                partition_of(range.from), range, times.count, 0});
    counter_add(&editor->database->tsdb->figures.chunks_written, 1);
    return batch_put(&editor->batch, &(Cell){.row = chunk_key_slice(&key),
                                             .family = CHUNK_FAMILY,
                                             .value = buffer_slice(&editor->cell),
                                             .time = TIME_AUTO});
}

void editor_remove(Editor *editor, Place place, const Chunk *chunk)
{
    vector_push(&editor->removed, key_at(place, chunk->range));
    add_change(&editor->changes,
               (ExtentChange){place.measurement, place.shelf, partition_of(chunk->range.from),
                              NO_TIME, -(int64_t)chunk->rows, chunk->bytes});
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(ChunkKey));
}

/* Deletes come after the puts that replace them: where a batch is atomic only by row, a crash
 * then leaves points twice, which readers allow for, and not missing. */
static int add_deletes(Editor *editor)
{
    ChunkKeys *put = &editor->put;
    if (editor->removed.count && put->count > 1)
        qsort(put->items, put->count, sizeof(ChunkKey), compare_keys);
    int result = 0;
    for (size_t i = 0; result == 0 && i < editor->removed.count; i++) {
        const ChunkKey *key = &editor->removed.items[i];
        if (!put->count || !bsearch(key, put->items, put->count, sizeof *key, compare_keys))
            result =
                batch_delete_cell(&editor->batch, chunk_key_slice(key), CHUNK_FAMILY, SLICE_EMPTY);
    }
    put->count = editor->removed.count = 0;
    return result;
}

/* ---- Committing ---- */

static int write_batch(Editor *editor)
{
    Database *database = editor->database;
    pthread_mutex_lock(&database->lock);
    int result = database_write(database, &editor->batch);
    for (size_t i = 0; result == 0 && i < editor->changes.count; i++) {
        const ExtentChange *change = &editor->changes.items[i];
        Extent extent = changed_extent(editor, change);
        extents_set(&change->measurement->extents, &extent);
        if (change->bytes_removed)
            add_change(&editor->shrunk, *change);
    }
    pthread_mutex_unlock(&database->lock);
    batch_clear(&editor->batch);
    editor->changes.count = 0;
    return result;
}

int editor_commit(Editor *editor)
{
    int result = add_deletes(editor);
    if (result < 0 || !editor->batch.count)
        return result;
    combine_changes(&editor->changes);
    for (size_t i = 0; result == 0 && i < editor->changes.count; i++) {
        Extent extent = changed_extent(editor, &editor->changes.items[i]);
        result = meta_put_extent(&editor->batch, editor->changes.items[i].measurement, &extent);
    }
    if (result == 0)
        result = write_batch(editor);
    snapshot_release(editor->snapshot);
    editor->snapshot = NULL;
    return result < 0 ? result : table_snapshot(editor->database->table, &editor->snapshot);
}

int editor_checkpoint(Editor *editor)
{
    size_t batch_bytes = MIN(256 * KIB, store_budget(editor->database->store)->limit / 64);
    int result = add_deletes(editor);
    return result < 0 || editor->batch.records.len < batch_bytes ? result : editor_commit(editor);
}

/* Measurements are mostly emptied in order, so they are tried in another: else each would be found
 * only after all those that had gone before it. */
static bool is_vacant(Database *database, Shelf shelf, TimeRange partitions)
{
    const uint64_t prime = 2654435761;
    bool vacant = true;
    pthread_mutex_lock(&database->lock);
    const MeasurementList *all = &database->catalog->present;
    for (size_t i = 0; vacant && i < all->count; i++)
        vacant =
            !extents_within(&all->items[i * prime % all->count]->extents, shelf, partitions).count;
    pthread_mutex_unlock(&database->lock);
    return vacant;
}

/* From one change's partition to another's, for every measurement or just for theirs. */
static int erase(Database *database, const ExtentChange *first, const ExtentChange *last,
                 bool every)
{
    char start[MEASUREMENT_KEY_SIZE];
    char stop[MEASUREMENT_KEY_SIZE];
    uint32_t id = first->measurement->id;
    key_store(key_store_partition(start, first->shelf, first->partition), every ? 0 : id, 4);
    key_store(key_store_partition(stop, last->shelf, last->partition), every ? UINT32_MAX : id + 1,
              4);
    return database_erase(database, CHUNK_FAMILY,
                          (KeyRange){{start, sizeof start}, {stop, sizeof stop}});
}

/*
 * Deleted chunks hold their space until a compaction reaches them, which may be long in a partition
 * that takes no more writes. So what has been emptied is erased as well, and that drops its files.
 * Each erasure costs a flush, so partitions go in runs, and one measurement's part only if large.
 */
static int erase_emptied(Editor *editor)
{
    enum { WORTH_A_FLUSH = 64 << 10 };
    Database *database = editor->database;
    combine_changes(&editor->shrunk);
    const ExtentChange *changes = editor->shrunk.items;
    int result = 0;
    for (size_t start = 0, stop; result == 0 && start < editor->shrunk.count;
         start = MAX(stop, start + 1)) {
        const ExtentChange *first = &changes[start];
        for (stop = start; stop < editor->shrunk.count; stop++) {
            TimeRange run = {partition_range(first->partition).from,
                             partition_range(changes[stop].partition).to};
            if (changes[stop].measurement != first->measurement ||
                changes[stop].shelf != first->shelf || !is_vacant(database, first->shelf, run))
                break;
        }
        if (stop > start)
            result = erase(database, first, &changes[stop - 1], true);
        else if (first->bytes_removed >= WORTH_A_FLUSH &&
                 !extents_get(&first->measurement->extents, first->shelf, first->partition).rows)
            result = erase(database, first, first, false);
    }
    return result;
}

int editor_finish(Editor *editor, int result)
{
    if (result >= 0)
        result = editor_commit(editor);
    snapshot_release(editor->snapshot);
    if (result >= 0)
        result = erase_emptied(editor);
    batch_free(&editor->batch);
    vector_free(&editor->put);
    vector_free(&editor->removed);
    vector_free(&editor->changes);
    vector_free(&editor->shrunk);
    arena_free(&editor->scratch);
    arena_free(&editor->frames);
    buffer_free(&editor->cell);
    return result;
}
