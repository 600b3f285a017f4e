/* The work that no caller asks for: syncing the log, flushing, splitting and compacting. */
#pragma once

#include "engine/lsm/policy.h"
#include "engine/lsm/state.h"

/* Starts a thread each for syncs, flushes, and splits and compactions. */
int background_start(LsmStore *store);
void background_stop(LsmStore *store);

/* Does one split or compaction for each table that needs it. 1 if any did, else 0. */
int background_maintain(LsmStore *store, Urge urge);

/* Readers that keep stepping over what is deleted, as at the head of a queue, get it removed. */
void background_note_dead_steps(LsmStore *store, const Tree *tree, uint64_t steps);

/* Back-pressure: if compaction has fallen far behind on the table, the caller waits and helps. */
void background_catch_up(LsmTable *table);
