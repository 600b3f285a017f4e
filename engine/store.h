/*
 * A store: a set of tables. This header and table.h are all that the layers above see of either
 * back end; lsm/lsm.h and hbase/hbase.h open one. Every call is safe from any thread, and what a
 * back end cannot do fails with -ENOTSUP and the reason.
 */
#pragma once

#include "engine/base/budget.h"
#include "engine/base/buffer.h"
#include "engine/io/clock.h"
#include "engine/io/disk.h"

typedef struct Store Store;
typedef struct Table Table;

/* Users' tables and those that hold time series have separate names. */
typedef enum TableSpace { SPACE_TABLES, SPACE_SERIES } TableSpace;

/* What a store is at the level of its mount. Fixed while it is open. */
typedef struct StoreTraits {
    bool read_only;
    bool shared;         /* other processes write it too, so what was read goes stale */
    bool guards_foreign; /* tables that other clients made are not to be dropped or emptied */
} StoreTraits;

StoreTraits store_traits(const Store *store);
Budget *store_budget(Store *store);
Clock *store_clock(Store *store);

/*
 * The time by which data expires. It follows the wall clock, but holds off from a leap forward
 * until that has lasted a day, so that a wrong clock frees nothing. See expiry.h.
 */
int64_t store_expiry_time(Store *store);

/* Appends the names in key order. */
int store_list_tables(Store *store, TableSpace space, NameList *names);

/* A new table has no families. Names are printable UTF-8 without '/'. -EEXIST if it is taken. */
int store_create_table(Store *store, TableSpace space, Slice name);

/* -ENOENT if there is none. Release each table before closing the store. */
int store_open_table(Store *store, TableSpace space, Slice name, Table **table);

/* Makes every write that has returned proof against power loss. */
int store_sync(Store *store);

/* Fails now, as a write of `bytes` would: for a caller that must report before it can write. */
int store_reserve(Store *store, size_t bytes);

/* A nameless file for what does not fit in memory. */
int store_open_spill(Store *store, File **file);

int store_space(Store *store, DiskSpace *space);

/* Appends the store's figures as Prometheus text. */
void store_metrics(Store *store, Buffer *out);

/* A consistent copy of the whole store, as a stream of bytes for lsm_restore(). */
typedef struct Backup Backup;
struct Backup {
    uint64_t size;
    int (*read)(Backup *backup, Buffer *out); /* appends some more; 0 if there was none */
    void (*close)(Backup *backup);
};

/* Writes go on while it is read. */
int store_backup(Store *store, Backup **backup);

/* Makes everything durable and frees the store, even where it returns an error. */
int store_close(Store *store);
