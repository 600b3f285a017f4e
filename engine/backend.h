/*
 * What a back end implements. store.c and table.c stand in front of it: they check names and
 * limits, refuse changes to a read-only store, apply the key layout and tell followers, so a back
 * end sees only valid arguments and stored keys. The contracts are those of store.h and table.h.
 */
#pragma once

#include "engine/expiry.h"
#include "engine/table.h"

#include <pthread.h>

typedef struct StoreOps {
    int (*list_tables)(Store *store, TableSpace space, NameList *names);
    int (*create_table)(Store *store, TableSpace space, Slice name);
    /* Retains and returns the one Table that stands for this name. */
    int (*open_table)(Store *store, TableSpace space, Slice name, Table **table);
    int (*sync)(Store *store);
    int (*reserve)(Store *store, size_t bytes);
    void (*metrics)(Store *store, Buffer *out);
    int (*backup)(Store *store, Backup **backup); /* may be NULL */
    int (*close)(Store *store);
} StoreOps;

struct Store {
    const StoreOps *ops;
    StoreTraits traits;
    Budget budget;
    Disk *disk; /* where spill files go; not owned */
    ExpiryClock expiry;
};

typedef struct TableOps {
    int (*schema)(Table *table, Schema *schema);
    int (*add_family)(Table *table, const Family *family);
    int (*alter_family)(Table *table, const Family *family);
    int (*drop_family)(Table *table, Slice name);
    int (*set_layout)(Table *table, KeyLayout layout);
    int (*set_split_size)(Table *table, uint64_t bytes);

    /* `check` may be NULL. Fills in the batch's times (record_set_time). 1 if written, else 0. */
    int (*write)(Table *table, const Check *check, Batch *batch);
    int (*delete_versions)(Table *table, const Cell *cell, const int64_t *times, size_t count);
    int (*erase)(Table *table, Slice family, KeyRange range);
    int (*snapshot)(Table *table, Snapshot **snapshot);

    int (*regions)(Table *table, RegionList *regions);
    int (*files)(Table *table, FileList *files);
    int (*flush)(Table *table);
    int (*compact)(Table *table, CompactionKind kind);
    int (*split)(Table *table, const Slice *keys, size_t count);
    int (*merge)(Table *table, Slice key);
    int (*clone)(Table *table, Slice name);
    int (*drop)(Table *table);

    /* The last reference has gone: call table_deinit() and free it. */
    void (*destroy)(Table *table);
} TableOps;

struct Table {
    const TableOps *ops;
    Store *store;
    TableSpace space;
    char *name;
    atomic_size_t references;
    _Atomic uint64_t change_count;

    /* Writers share this lock; changing the followers or the layout takes it alone. */
    pthread_rwlock_t gate;
    _Atomic KeyLayout layout;
    VECTOR(Follower *) followers;
};

/* Starts with one reference. */
void table_init(Table *table, const TableOps *ops, Store *store, TableSpace space, Slice name,
                KeyLayout layout);
void table_deinit(Table *table);

typedef struct SnapshotOps {
    /* `after` is never set. A scanner that needs its snapshot retains it. */
    int (*scan)(Snapshot *snapshot, const Scan *scan, Scanner **scanner);
    int (*bound)(Snapshot *snapshot, const Scan *scan, ScanBound *bound);
    void (*destroy)(Snapshot *snapshot);
    int (*bound_columns)(Snapshot *snapshot, const Scan *scan, size_t *count); /* may be NULL */
} SnapshotOps;

/* A back end sets `ops` and one reference. */
struct Snapshot {
    const SnapshotOps *ops;
    atomic_size_t references;
    KeyLayout layout;
};

Snapshot *snapshot_retain(Snapshot *snapshot);
