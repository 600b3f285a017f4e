/*
 * Writing the log. Any thread may call these.
 *
 * After a failed sync the system may have dropped the unwritten pages and called them clean, and
 * after a failed write a frame may or may not be there. So the log never tries either again: it
 * enters a failed state, and the store takes no more changes. A full disk is met earlier, when
 * space is allocated, and fails only that append.
 */
#pragma once

#include "engine/io/disk.h"
#include "engine/lsm/wal/format.h"

typedef struct Wal Wal;

typedef struct WalFigures {
    uint64_t frames;
    uint64_t bytes;
    uint64_t syncs;
} WalFigures;

/*
 * The next frame will be `next`. Segments from `oldest` up to it may exist, and are durable.
 * Files grow by `step` bytes at a time.
 */
Wal *wal_new(Disk *disk, uint64_t oldest, LogPosition next, size_t step);
void wal_free(Wal *wal);

/* Once this returns, the frame survives the process. */
int wal_append(Wal *wal, LogPayload payload);

/* Allocates room for a payload of `bytes`. */
int wal_reserve(Wal *wal, size_t bytes);

/* Makes all appended frames durable. Callers that arrive during a sync share the next one. */
int wal_sync(Wal *wal);

/* Starts a new segment, and returns the position of the next frame. */
LogPosition wal_rotate(Wal *wal);

/* Removes the segments before `segment`. */
void wal_retire(Wal *wal, uint64_t segment);

/* Enters the failed state, because of `result` and this thread's message. */
void wal_fail(Wal *wal, int result);

/* -EROFS in the failed state. */
int wal_check(Wal *wal);

/* Syncs soon after each append, until wal_stop_syncing(). It is the body of a thread. */
void wal_keep_synced(Wal *wal);
void wal_stop_syncing(Wal *wal);

WalFigures wal_figures(Wal *wal);
