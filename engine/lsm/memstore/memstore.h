/*
 * MemStores: what has been written to a family since the last flush.
 *
 * A write only appends to an unsorted tail. The tail is sorted into an immutable run when it grows
 * long or a reader arrives, and small runs are folded together so that there are few. A snapshot
 * is thus one pointer, to the newest run, and reading it takes no lock.
 *
 * A generation is the MemStores of all families since one point in the log. It is flushed whole,
 * which frees that stretch of the log. The store's lock guards a generation that is not frozen.
 */
#pragma once

#include "engine/lsm/memstore/pool.h"
#include "engine/lsm/sorted/cursor.h"

typedef struct MemRun MemRun;
struct MemRun {
    const MemRun *older;
    Slice filter;
    int64_t newest; /* the greatest time, a tombstone's included */
    uint64_t bytes; /* of rows, qualifiers and values */
    size_t largest; /* likewise, of one entry */
    size_t count;
    const char *records[];
};

typedef struct MemStore {
    uint64_t family;   /* its id */
    uint32_t versions; /* how many it kept at the latest write */
    VECTOR(const char *) tail;
    const MemRun *runs;
} MemStore;

typedef struct Generation {
    atomic_size_t references;
    Pool pool;                    /* holds the records and the runs */
    VECTOR(MemStore *) memstores; /* by family id */
    size_t unsorted;              /* records in tails */
} Generation;

/* Where a batch's records for one family go. */
typedef struct Destination {
    uint64_t family;
    uint32_t versions; /* 0 if the family is gone, and its records are to be ignored */
} Destination;

Generation *generation_new(ChunkSupply *supply);
Generation *generation_retain(Generation *generation);
void generation_release(Generation *generation); /* accepts NULL */

size_t generation_bytes(const Generation *generation);

/* Copies in `records`, whose family numbers are indexes into `destinations`. */
void generation_add(Generation *generation, Slice records, const Destination *destinations,
                    size_t count);

/* The family's newest run, or NULL. Sorts its tail first. Accepts a NULL generation. */
const MemRun *generation_runs(Generation *generation, uint64_t family);

/* Sorts every tail. Nothing changes the generation after this. */
void generation_freeze(Generation *generation);

typedef struct MemSpan {
    size_t first;
    size_t end;
} MemSpan;

/* Which of the run's records lie in `range`. */
MemSpan mem_run_span(const MemRun *run, KeyRange range);

Cursor *mem_cursor_new(const MemRun *run);
