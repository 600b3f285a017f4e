/*
 * Changing chunks. An Editor gathers changes and commits them, with their extents, in atomic
 * batches. Its user holds `maintenance`, but not the lock.
 *
 * What an editor reads does not include what it has yet to commit. So change each series on each
 * shelf in one go, or commit in between.
 */
#pragma once

#include "tsdb/state.h"
#include "tsdb/storage/walk.h"

typedef struct Place {
    Measurement *measurement;
    uint32_t series;
    Shelf shelf;
} Place;

typedef struct ExtentChange {
    Measurement *measurement;
    Shelf shelf;
    Partition partition;
    TimeRange added;
    int64_t rows;
    size_t bytes_removed;
} ExtentChange;

typedef VECTOR(ExtentChange) ExtentChanges;
typedef VECTOR(ChunkKey) ChunkKeys;

typedef struct Editor {
    Database *database;
    Snapshot *snapshot; /* as of the latest commit */
    uint64_t number;
    int64_t written_at; /* set it if what is put was newly written, and is owed its grace */
    bool joining;       /* set it if what is put needs no joining to its neighbours */

    Batch batch;
    ChunkKeys put;     /* since the last checkpoint */
    ChunkKeys removed; /* likewise */
    ExtentChanges changes;
    ExtentChanges shrunk; /* the committed changes that removed chunks */
    Arena frames;         /* for the length of a put or an insert */
    Arena scratch;        /* for the length of a chunk */
    Buffer cell;
} Editor;

/* Whether or not it fails, end with editor_finish(). */
int editor_open(Editor *editor, Database *database);

/* Puts a frame that keeps to a chunk's limits and to one partition. It must overlap no chunk that
 * stays. */
int editor_put_chunk(Editor *editor, Place place, const Frame *frame, Times times);

/* The same for any frame, which it cuts into chunks. */
int editor_put(Editor *editor, Place place, const Frame *frame);

/* Merges a frame into whatever chunks it overlaps. */
int editor_insert(Editor *editor, Place place, const Frame *frame);

/* A put may take the place of a chunk that is removed before the next checkpoint. */
void editor_remove(Editor *editor, Place place, const Chunk *chunk);

/* Says that the changes so far make sense together, and commits them if they are many. */
int editor_checkpoint(Editor *editor);
int editor_commit(Editor *editor);

/* Commits, unless `result` is a failure; frees the editor; and returns the first failure. */
int editor_finish(Editor *editor, int result);

/* Stores an extent that differs from the measurement's in no more than its bounds or looseness. */
int editor_update_extent(Editor *editor, Measurement *measurement, const Extent *extent);

/* The width of the stretches of time, aligned to the epoch, that each make one chunk of a series
 * this dense: an hour if that is long enough to be worth its overhead, or else more. */
int64_t chunk_width(uint64_t rows, size_t tracks, TimeRange range);
