/* Turning generations of MemStores into SSTables. Whoever needs a flush done does it, or waits. */
#pragma once

#include "engine/lsm/state.h"

/*
 * Freezes the active generation and starts a new one; false if it is empty or another is still
 * frozen. The caller holds `logging`.
 */
bool flush_freeze(LsmStore *store);

/* Flushes the frozen generation. 1 if there was one, else 0. */
int flush_frozen(LsmStore *store);

/* Flushes all that was written before the call. */
int flush_all(LsmStore *store);

/* The same, unless the family (all, if it is empty) has nothing in memory. */
int flush_family(LsmTable *table, Slice family);

/* How much is in MemStores. */
size_t flush_pending_bytes(LsmStore *store);
