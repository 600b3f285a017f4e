#include "tsdb/storage/shelf.h"

#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "tsdb/util/keyed.h"

/* A seek costs about as much as this many steps. After steps have failed to arrive, the next few
 * moves seek at once. */
enum { STEPS_MAX = 24, STEPS_SKIPPED = 16 };

ChunkKey chunk_key(Shelf shelf, uint32_t measurement, uint32_t series, int64_t time)
{
    ChunkKey key;
    char *at = key_store_partition(key.bytes, shelf, partition_of(time));
    key_store(key_store(key_store(at, measurement, 4), series, 4), key_of_signed(time), 8);
    return key;
}

static inline bool is_before(const char *key, const char *other)
{
    static const size_t words[] = {0, 8, CHUNK_KEY_SIZE - 8};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        uint64_t word = key_load(key + words[i], 8);
        uint64_t other_word = key_load(other + words[i], 8);
        if (word != other_word)
            return word < other_word;
    }
    return false;
}

static uint32_t key_series(const char *key)
{
    return (uint32_t)key_load(key + MEASUREMENT_KEY_SIZE, 4);
}

static int64_t key_time(const char *key)
{
    return signed_of_key(key_load(key + SERIES_KEY_SIZE, 8));
}

static void close_cursor(ShelfCursor *cursor)
{
    scanner_close(cursor->scanner);
    cursor->scanner = NULL;
}

static int read_cell(ShelfCursor *cursor)
{
    int result = scanner_next(cursor->scanner, &cursor->cell);
    cursor->at_end = result <= 0;
    if (result > 0 && cursor->cell.row.len != CHUNK_KEY_SIZE)
        return error_set(EIO, "the key of a chunk is damaged; restore the store from a backup");
    return MIN(result, 0);
}

static int start_scan(const ShelfReader *reader, ShelfCursor *cursor, const ChunkKey *target)
{
    close_cursor(cursor);
    size_t shared = reader->reads_most ? MEASUREMENT_KEY_SIZE : SERIES_KEY_SIZE;
    cursor->start = cursor->stop = *target;
    memset(cursor->stop.bytes + shared, 0xff, CHUNK_KEY_SIZE - shared);
    cursor->column = (Column){.family = CHUNK_FAMILY, .whole_family = true};
    Scan scan = {.range = {chunk_key_slice(&cursor->start), chunk_key_slice(&cursor->stop)},
                 .columns = &cursor->column,
                 .column_count = 1,
                 .recurs = reader->recurs};
    int result = snapshot_scan(reader->snapshot, &scan, &cursor->scanner);
    return result < 0 ? result : read_cell(cursor);
}

/* 1 if a few steps bring the scanner to the first cell from `target` on, else 0. */
static int step_to(ShelfCursor *cursor, const ChunkKey *target)
{
    if (!cursor->scanner || is_before(target->bytes, cursor->passed.bytes) ||
        !is_before(target->bytes, cursor->stop.bytes))
        return 0;
    unsigned steps = cursor->steps_to_skip ? 2 : STEPS_MAX;
    while (!cursor->at_end && is_before(cursor->cell.row.data, target->bytes)) {
        if (!steps--) {
            cursor->steps_to_skip =
                (cursor->steps_to_skip ? cursor->steps_to_skip : STEPS_SKIPPED) - 1;
            return 0;
        }
        int result = read_cell(cursor);
        if (result < 0)
            return result;
    }
    return 1;
}

static ShelfCursor *cursor_for(ShelfReader *reader, const ChunkKey *target)
{
    ShelfCursor *first = &reader->first;
    if (!reader->keeps_places || !first->scanner ||
        memcmp(first->start.bytes, target->bytes, PARTITION_KEY_SIZE) == 0)
        return first;
    if (!reader->others)
        reader->others = NEW_ARRAY(ShelfCursor, SHELF_CURSORS);
    return &reader->others[(uint16_t)key_load_partition(target->bytes) % SHELF_CURSORS];
}

/* Brings a cursor to the first cell from the series' chunk at `time` on. 1 if it has one, else 0.
 */
static int move_to(ShelfReader *reader, int64_t time)
{
    ChunkKey target = chunk_key(reader->shelf, reader->measurement, reader->series, time);
    ShelfCursor *cursor = reader->latest = cursor_for(reader, &target);
    int result = step_to(cursor, &target);
    if (result == 0)
        result = start_scan(reader, cursor, &target);
    if (result < 0) {
        close_cursor(cursor);
        return result;
    }
    cursor->passed = target;
    return !cursor->at_end;
}

int shelf_find_series(ShelfReader *reader, int64_t time, uint32_t *series)
{
    reader->series = *series;
    int result = move_to(reader, time);
    if (result > 0)
        *series = key_series(reader->latest->cell.row.data);
    shelf_seek(reader, *series, NO_TIME);
    return result;
}

static bool is_at_series(const ShelfReader *reader)
{
    return key_series(reader->latest->cell.row.data) == reader->series;
}

/* 1 if the cell after the latest chunk is another of its series, as it mostly is; else 0. */
static int step_in_series(ShelfReader *reader)
{
    ShelfCursor *cursor = reader->latest;
    key_store(cursor->passed.bytes + SERIES_KEY_SIZE, key_of_signed(reader->range.from), 8);
    int result = read_cell(cursor);
    if (result < 0) {
        close_cursor(cursor);
        return result;
    }
    return !cursor->at_end && is_at_series(reader);
}

/* 1 if a partition in the range has a chunk of the series, else 0. */
static int search_partitions(ShelfReader *reader)
{
    Extents extents = extents_within(reader->extents, reader->shelf, reader->range);
    int result = 0;
    for (size_t i = 0; result == 0 && i < extents.count; i++) {
        result = move_to(reader, MAX(reader->range.from, extents.items[i].range.from));
        result = result > 0 ? is_at_series(reader) : result;
    }
    return result;
}

int shelf_next(ShelfReader *reader, Chunk *chunk)
{
    if (range_is_empty(reader->range))
        return 0;
    int result = cancel_check();
    if (result == 0 && reader->latest)
        result = step_in_series(reader);
    if (result == 0)
        result = search_partitions(reader);
    if (result <= 0) {
        shelf_seek(reader, reader->series, NO_TIME);
        return result;
    }
    /* Cells mostly lie end to end, and are not in the processor's cache. */
    const Cell *cell = &reader->latest->cell;
    __builtin_prefetch(cell->value.data + cell->value.len);
    result = chunk_open(cell->value, key_time(cell->row.data), chunk);
    if (result < 0)
        return result;
    reader->range.from = chunk->range.to;
    return chunk->range.from < reader->range.to;
}

void shelf_close(ShelfReader *reader)
{
    close_cursor(&reader->first);
    for (size_t i = 0; reader->others && i < SHELF_CURSORS; i++)
        close_cursor(&reader->others[i]);
    free(reader->others);
    reader->others = reader->latest = NULL;
}
