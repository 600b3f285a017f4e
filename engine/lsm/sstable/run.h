/*
 * Sorted runs: parts of SSTables, in key order and not overlapping. A run is one source.
 *
 * A run uses a file through a range of rows. That is what lets a split, a clone or the erasing of
 * a range copy no data: each only changes ranges.
 */
#pragma once

#include "engine/lsm/sstable/sstable.h"

typedef struct Part {
    Sstable *sstable;
    KeyRange range; /* within the file's own, so both ends are set */
    uint64_t disk;  /* about how many of the file's bytes that is */
} Part;

/* A run is built by one thread, and does not change once it is shared. */
typedef struct Run {
    atomic_size_t references;
    VECTOR(Part) parts; /* each owns its keys and a reference to its file */
    uint64_t disk;
} Run;

Run *run_new(void);
Run *run_retain(Run *run);
void run_release(Run *run); /* accepts NULL */

static inline Part part_of(Sstable *sstable)
{
    return (Part){sstable, sstable_range(sstable), sstable->facts.extent.disk};
}

bool part_is_whole(const Part *part);

/* These copy parts, which must lie after those that `run` has. */
void run_append(Run *run, const Part *part);
void run_append_run(Run *run, const Run *from);
int run_append_range(Run *run, const Run *from, KeyRange range);

/* The first part that ends after `row`, or the count. */
size_t run_find(const Run *run, Slice row);

/* An upper bound on what the run holds in `range`. */
int run_measure(const Run *run, KeyRange range, Extent *extent);

/* The run must outlive the cursor. Each data block that it visits is counted in `block_reads`. */
Cursor *run_cursor_new(const Run *run, Caching caching, Counter *block_reads);
