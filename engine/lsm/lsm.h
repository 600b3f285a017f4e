/* The embedded engine: a log-structured merge tree in one directory. */
#pragma once

#include "engine/store.h"

enum { LSM_MEMORY_DEFAULT = 512 << 20, LSM_MEMORY_MIN = 64 << 10 };

typedef struct LsmOptions {
    Disk *disk; /* these two must outlive the store */
    Clock *clock;
    size_t memory;
    bool sync;      /* every write waits for the disk */
    bool read_only; /* changes nothing in the directory */
    bool stepped;   /* starts no threads: background work happens in lsm_step() */
} LsmOptions;

/* Opens the store, or makes one in an empty directory. -EBUSY if another process has it. */
int lsm_open(const LsmOptions *options, Store **store);

/* Does some background work: a flush, or else splits and compactions. 0 if there was none. */
int lsm_step(Store *store);
