/*
 * The state of an open store and its tables, which the files of this folder share.
 *
 * Invariants:
 *   - Every acknowledged write is in the SSTables that the manifest names, or in the log after
 *     the manifest's position. The latter are also in `frozen` or `active`.
 *   - The manifest never gets ahead of the log: what survives a power cut is a prefix of history.
 *   - A file is removed only when neither the durable manifest nor a reader uses it.
 *   - A flush only adds runs to the top of stacks. Every other change to a shape holds the table's
 *     `maintenance`, so a compaction can count on the runs below the top staying where they are.
 *
 * Locks are taken in this order, and readers take only the last:
 *   table.writing, table.maintenance, store.flushing, store.cataloguing, store.logging, store.lock
 */
#pragma once

#include "engine/backend.h"
#include "engine/lsm/lsm.h"
#include "engine/lsm/memstore/memstore.h"
#include "engine/lsm/shape.h"
#include "engine/lsm/sstable/run_writer.h"
#include "engine/lsm/wal/wal.h"

typedef struct LsmStore LsmStore;

typedef struct LsmTable {
    Table table;
    LsmStore *store;
    Shape *shape; /* NULL unless it is in the catalog; see `tables` for its locks */

    pthread_mutex_t writing;      /* makes a read and the write that depends on it one step */
    int64_t newest_time;          /* no version in the table is later; guarded by `writing` */
    _Atomic int64_t usage_minute; /* when the regions' recent writes were last halved */

    /* While a family is purged of what has expired, no more of it expires. Guarded by `lock`. */
    uint64_t purged_family; /* its id, or 0 */
    int64_t purge_time;

    pthread_mutex_t maintenance;
    atomic_int waiting;       /* commands that want `maintenance`... */
    atomic_bool yield;        /* ...for which a background compaction stops */
    _Atomic int64_t retry_at; /* by the steady clock, after background work has failed */
} LsmTable;

typedef VECTOR(LsmTable *) TableList;

/* Sizes that follow from the memory budget. A tiny budget makes a tiny engine, as tests want. */
typedef struct Sizes {
    size_t generation;
    size_t pool_chunk;
    size_t file;
    size_t block;
    size_t section;
} Sizes;

typedef struct LsmFigures {
    Counter mutations;
    Counter flushes;
    Counter flushed_bytes;
    Counter compactions;
    Counter compacted_bytes;
    Counter splits;
    Counter stalls;
} LsmFigures;

struct LsmStore {
    Store store;
    LsmOptions options;
    Sizes sizes;
    Shelf shelf;
    ChunkSupply chunks;
    Wal *wal;
    LsmFigures figures;

    pthread_mutex_t flushing;
    pthread_mutex_t cataloguing;
    LogPosition flushed;            /* as in the manifest; guarded by `cataloguing` */
    pthread_mutex_t logging;        /* keeps the log and `active` in the same order */
    _Atomic int64_t disk_allowance; /* bytes that may be logged before free space is looked at */
    atomic_bool has_reserve;

    pthread_mutex_t lock;
    /* By space and name. Changing this list or a shape takes both `cataloguing` and `lock`. */
    TableList tables;
    Generation *active;
    int64_t active_since;          /* by the steady clock; changing it takes `logging` too */
    _Atomic int64_t loading_until; /* likewise; see lsm_is_loading() */
    Generation *frozen;            /* being flushed, or NULL */
    LogPosition frozen_end;

    pthread_cond_t changed; /* there may be background work */
    uint64_t change_count;
    atomic_bool stopping;
    VECTOR(pthread_t) threads;
};

static inline LsmStore *lsm_store(Store *store)
{
    return CONTAINER_OF(store, LsmStore, store);
}

static inline LsmTable *lsm_table(Table *table)
{
    return CONTAINER_OF(table, LsmTable, table);
}

static inline int64_t lsm_steady_time(const LsmStore *store)
{
    return clock_steady(store->options.clock);
}

/* Whether generations are filling quickly, so that what is compacted now would soon be again. */
static inline bool lsm_is_loading(const LsmStore *store)
{
    return lsm_steady_time(store) < store->loading_until;
}

/* Wakes the background threads. The caller holds `lock`. */
static inline void lsm_announce(LsmStore *store)
{
    store->change_count++;
    pthread_cond_broadcast(&store->changed);
}

/* The time by which a family's versions expire. The caller holds `lock`. */
static inline int64_t lsm_expiry_time_locked(const LsmTable *table, const Tree *tree)
{
    if (tree->family.options.ttl == TTL_FOREVER)
        return 0;
    return tree->id == table->purged_family ? table->purge_time
                                            : store_expiry_time(&table->store->store);
}

static inline int64_t lsm_expiry_time(const LsmTable *table, const Tree *tree)
{
    pthread_mutex_lock(&table->store->lock);
    int64_t time = lsm_expiry_time_locked(table, tree);
    pthread_mutex_unlock(&table->store->lock);
    return time;
}

/* A writer for one of a family's runs, with no sources yet. */
/* Partitions are scanned rather than looked up, and to enter a block costs as much as a few cells.
 */
enum { PARTITIONED_BLOCK_FACTOR = 4 };

static inline RunWriter lsm_run_writer(LsmStore *store, const FamilyOptions *options,
                                       int64_t expiry_time, bool keep_tombstones)
{
    size_t block = store->sizes.block * (options->partition_bytes ? PARTITIONED_BLOCK_FACTOR : 1);
    return (RunWriter){
        .shelf = &store->shelf,
        .style = {block, store->sizes.section, options->compression},
        .file_size = store->sizes.file,
        .partition_bytes = options->partition_bytes,
        .sieve = sieve_for(options, expiry_time, keep_tombstones),
    };
}
