/*
 * A Disk in memory that knows what has been synced, so it can say what a power cut might leave,
 * and that can be made to fail. Any thread may use it.
 */
#pragma once

#include "engine/io/disk.h"
#include "tests/unit/random.h"

typedef struct SimDisk SimDisk;

typedef enum SimOperation {
    SIM_READ,
    SIM_CREATE,
    SIM_WRITE,
    SIM_ALLOCATE,
    SIM_SYNC_FILE,
    SIM_RENAME,
    SIM_REMOVE,
    SIM_SYNC_DIRECTORY,
} SimOperation;

typedef enum SimVerdict {
    SIM_PROCEED,
    SIM_FAIL,    /* with EIO; a write may be made in part */
    SIM_PRETEND, /* report success and do nothing */
} SimVerdict;

/* Is asked before each operation, with no lock held. */
typedef struct SimWatcher SimWatcher;
struct SimWatcher {
    SimVerdict (*before)(SimWatcher *watcher, SimOperation operation, const char *name);
};

/* disk_lock() and disk_close() do nothing to it. */
SimDisk *sim_disk_new(void);
Disk *sim_disk_as_disk(SimDisk *sim);
void sim_disk_free(SimDisk *sim);

void sim_disk_watch(SimDisk *sim, SimWatcher *watcher);

/* The size of the disk; 1 TiB at first. */
void sim_disk_set_capacity(SimDisk *sim, uint64_t bytes);
uint64_t sim_disk_used(SimDisk *sim);

/*
 * A new disk with what might be left if the power went now. Each unsynced change to the directory
 * is kept or dropped, and each file's unsynced bytes are kept, dropped, cut short or lost sector
 * by sector.
 */
SimDisk *sim_disk_after_power_cut(SimDisk *sim, Random *random);

/* A new disk in the same state, synced or not: what is left if only the process dies. */
SimDisk *sim_disk_after_kill(SimDisk *sim);

void sim_disk_flip_bit(SimDisk *sim, const char *name, uint64_t bit);
