/* A snapshot is references to things that never change: a shape, and the MemStores' sorted runs. */
#pragma once

#include "engine/lsm/state.h"

enum { GENERATIONS = 2 }; /* the active one, then the frozen */

typedef struct TreeSnapshot {
    const MemRun *newest[GENERATIONS];
    int64_t expiry_time;
} TreeSnapshot;

typedef struct LsmSnapshot {
    Snapshot snapshot;
    LsmStore *store;
    Shape *shape;
    Generation *generations[GENERATIONS];
    TreeSnapshot trees[]; /* as in the shape */
} LsmSnapshot;

static inline LsmSnapshot *lsm_snapshot_of(Snapshot *snapshot)
{
    return CONTAINER_OF(snapshot, LsmSnapshot, snapshot);
}

/* Whether `scan` reads anything of the family. */
bool scan_reads_family(const Scan *scan, Slice family);
