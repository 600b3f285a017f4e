/* Reading every page of every SSTable of a store, to learn which rows cannot be read. */
#pragma once

#include "engine/lsm/catalog.h"
#include "engine/lsm/repair.h"

#define REPAIR_MEMORY (128 * MIB)

/* Rows of one file that may have entries in an unreadable page. */
typedef struct Loss {
    const Sstable *sstable;
    Buffer start;
    Buffer stop;
} Loss;

typedef struct Scrub {
    Inspector *inspector;
    LsmStore *store;     /* read-only, with no threads */
    VECTOR(Loss) losses; /* each file's in key order */
    uint64_t done;       /* bytes */
    uint64_t total;
} Scrub;

/*
 * Opens the store and reads it all. The caller has `passes` - 1 more readings of it to report as
 * progress. Close the scrub even after a failure.
 */
int scrub_open(Scrub *scrub, Disk *disk, Inspector *inspector, unsigned passes);
void scrub_close(Scrub *scrub);

void scrub_advance(Scrub *scrub, uint64_t bytes);
