/*
 * The `chunks` family, and reading it. A chunk's key is
 *
 *    0  shelf and partition   3 bytes; see catalog/extents.h
 *    3  measurement           4
 *    7  series                4
 *   11  its last time         8
 *
 * The chunks of one series on one shelf never overlap or cross a partition, so the first key at or
 * after a time is the first chunk that matters to it.
 */
#pragma once

#include "engine/table.h"
#include "tsdb/catalog/catalog.h"
#include "tsdb/codec/chunk.h"
#include "tsdb/storage/keys.h"

#define CHUNK_FAMILY SLICE("chunks")

enum {
    MEASUREMENT_KEY_SIZE = PARTITION_KEY_SIZE + 4,
    SERIES_KEY_SIZE = MEASUREMENT_KEY_SIZE + 4,
    CHUNK_KEY_SIZE = SERIES_KEY_SIZE + 8,
};

/* Whether so many series are better stepped through than sought one by one. */
static inline bool shelf_reads_most(size_t series, const Measurement *measurement)
{
    return series > 16 && series > measurement->series.count / 64;
}

typedef struct ChunkKey {
    char bytes[CHUNK_KEY_SIZE];
} ChunkKey;

ChunkKey chunk_key(Shelf shelf, uint32_t measurement, uint32_t series, int64_t time);

static inline Slice chunk_key_slice(const ChunkKey *key)
{
    return (Slice){key->bytes, CHUNK_KEY_SIZE};
}

/* A scan of one partition, kept open so that a later read can step on from it. */
typedef struct ShelfCursor {
    Scanner *scanner;
    Column column;
    ChunkKey start; /* the scan's bounds */
    ChunkKey stop;
    ChunkKey passed; /* the scanner is at the first cell from here on... */
    bool at_end;     /* ...or there is none */
    Cell cell;
    unsigned steps_to_skip;
} ShelfCursor;

enum { SHELF_CURSORS = 64 };

/* Reads one measurement's chunks on one shelf, a series at a time. Set the first seven fields and
 * zero the rest. It is fastest when the series are asked for by ascending id. */
typedef struct ShelfReader {
    Snapshot *snapshot;
    const ExtentList *extents; /* may change between calls */
    uint32_t measurement;
    Shelf shelf;
    bool reads_most;   /* of the series, so one scan should run on from each to the next */
    bool keeps_places; /* in up to SHELF_CURSORS partitions, as each series is read across them */
    bool recurs;       /* as in a Scan */

    uint32_t series;
    TimeRange range; /* what is left to read */

    ShelfCursor *latest; /* at the chunk that was given last, unless there has been a seek */
    ShelfCursor first;
    ShelfCursor *others; /* by partition, once it keeps places in more than one */
} ShelfReader;

/* For a few series. */
static inline ShelfReader shelf_reader_of(Snapshot *snapshot, const Measurement *measurement,
                                          Shelf shelf)
{
    return (ShelfReader){snapshot, &measurement->extents, measurement->id, shelf,
                         .reads_most = false};
}

/* Starts on the chunks of `series` that overlap `range`. */
static inline void shelf_seek(ShelfReader *reader, uint32_t series, TimeRange range)
{
    reader->series = series;
    reader->range = range;
    reader->latest = NULL;
}

/* 1 and a chunk that is valid until the next call, or 0 at the end. */
int shelf_next(ShelfReader *reader, Chunk *chunk);

/* For a reader that reads most: raises `*series` to the first that has a chunk in the partition of
 * `time`, passing over its own that end before that. 1 if there is one, else 0. */
int shelf_find_series(ShelfReader *reader, int64_t time, uint32_t *series);

void shelf_close(ShelfReader *reader);
