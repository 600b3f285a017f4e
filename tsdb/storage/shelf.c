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

static int64_t key_time(const char *key)
{
    return signed_of_key(key_load(key + SERIES_KEY_SIZE, 8));
}

static int read_cell(ShelfReader *reader)
{
    int result = scanner_next(reader->scanner, &reader->cell);
    reader->at_end = result <= 0;
    if (result > 0 && reader->cell.row.len != CHUNK_KEY_SIZE)
        return error_set(EIO, "the key of a chunk is damaged; restore the store from a backup");
    return MIN(result, 0);
}

static int start_scan(ShelfReader *reader, const ChunkKey *target)
{
    shelf_close(reader);
    size_t shared = reader->reads_most ? MEASUREMENT_KEY_SIZE : SERIES_KEY_SIZE;
    reader->start = reader->stop = *target;
    memset(reader->stop.bytes + shared, 0xff, CHUNK_KEY_SIZE - shared);
    reader->column = (Column){.family = CHUNK_FAMILY, .whole_family = true};
    Scan scan = {.range = {chunk_key_slice(&reader->start), chunk_key_slice(&reader->stop)},
                 .columns = &reader->column,
                 .column_count = 1,
                 .recurs = reader->recurs};
    int result = snapshot_scan(reader->snapshot, &scan, &reader->scanner);
    return result < 0 ? result : read_cell(reader);
}

/* 1 if a few steps bring the scanner to the first cell from `target` on, else 0. */
static int step_to(ShelfReader *reader, const ChunkKey *target)
{
    if (!reader->scanner || is_before(target->bytes, reader->passed.bytes) ||
        !is_before(target->bytes, reader->stop.bytes))
        return 0;
    unsigned steps = reader->steps_to_skip ? 2 : STEPS_MAX;
    while (!reader->at_end && is_before(reader->cell.row.data, target->bytes)) {
        if (!steps--) {
            reader->steps_to_skip =
                (reader->steps_to_skip ? reader->steps_to_skip : STEPS_SKIPPED) - 1;
            return 0;
        }
        int result = read_cell(reader);
        if (result < 0)
            return result;
    }
    return 1;
}

/* 1 if the series has a chunk that ends at `time` or later in its partition, else 0. */
static int move_to(ShelfReader *reader, int64_t time)
{
    ChunkKey target = chunk_key(reader->shelf, reader->measurement, reader->series, time);
    int result = step_to(reader, &target);
    if (result == 0)
        result = start_scan(reader, &target);
    if (result < 0) {
        shelf_close(reader);
        return result;
    }
    reader->passed = target;
    return !reader->at_end && memcmp(reader->cell.row.data, target.bytes, SERIES_KEY_SIZE) == 0;
}

int shelf_find_series(ShelfReader *reader, int64_t time, uint32_t *series)
{
    shelf_seek(reader, *series, NO_TIME);
    int result = move_to(reader, time);
    if (result < 0 || reader->at_end)
        return MIN(result, 0);
    *series = (uint32_t)key_load(reader->cell.row.data + MEASUREMENT_KEY_SIZE, 4);
    return 1;
}

int shelf_next(ShelfReader *reader, Chunk *chunk)
{
    for (;;) {
        Extents extents = extents_within(reader->extents, reader->shelf, reader->range);
        if (!extents.count)
            return 0;
        int result = cancel_check();
        if (result == 0)
            result = move_to(reader, MAX(reader->range.from, extents.items[0].range.from));
        if (result < 0)
            return result;
        if (result > 0)
            break;
        reader->range.from = partition_range(extents.items[0].partition).to;
    }
    int result = chunk_open(reader->cell.value, key_time(reader->cell.row.data), chunk);
    if (result < 0)
        return result;
    /* Cells mostly lie end to end, and are not in the processor's cache. */
    const char *next = reader->cell.value.data + reader->cell.value.len;
    __builtin_prefetch(next);
    reader->range.from = chunk->range.to;
    return chunk->range.from < reader->range.to;
}

void shelf_close(ShelfReader *reader)
{
    scanner_close(reader->scanner);
    reader->scanner = NULL;
}
