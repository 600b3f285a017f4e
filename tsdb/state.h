/*
 * A database from the inside.
 *
 * Its table has three families: `meta` (storage/meta.h), `journal` (storage/journal.h) and `chunks`
 * (storage/shelf.h). A point is acknowledged once its row is in the journal. It is then in a head,
 * until a flush has put it in a chunk on the live shelf and taken it out of the journal. Writing a
 * point twice changes nothing, so a flush that is cut short can simply be done again, and a query
 * may see a point in both places.
 *
 * Three locks, taken in this order:
 *
 *   maintenance   held by whatever changes chunks, extents or settings, for as long as that takes.
 *                 Its holder may read those, and the head being flushed, without `lock`.
 *   gate          held by an import from its first point to its commit, and by a command that
 *                 needs no point to arrive while it works.
 *   lock          guards all the rest, and is held across each write to the table, so that a
 *                 snapshot taken under it agrees with the catalog.
 */
#pragma once

#include "engine/base/references.h"
#include "engine/leased/leased.h"
#include "engine/table.h"
#include "tsdb/ingest/head.h"
#include "tsdb/tsdb.h"

#include <pthread.h>

/* Space is kept for this long after points are written or a retention is shortened. */
#define GRACE NANOS_PER_HOUR

/* Collects the rows of one measurement as they are written, for a query that follows. */
typedef struct Tap Tap;
struct Tap {
    Slice measurement;
    bool has_news;
    bool keeps_rows;
    Buffer rows;
    size_t most; /* bytes; past that, `rows` is emptied and `overflowed` is set */
    bool overflowed;
    void (*wake)(Tap *tap); /* called under the lock; must not block */
};

struct Database {
    atomic_size_t references;
    Tsdb *tsdb;
    Store *store;
    Table *table;
    Leased *leased; /* the same table, if the store is shared: see sharing.h */
    atomic_bool dropped;

    pthread_mutex_t maintenance;
    pthread_mutex_t gate;
    pthread_mutex_t lock;

    /* What database_load() sets. */
    Settings settings;
    Catalog *catalog;
    Head heads[2];
    unsigned filling;       /* the head that takes new rows */
    uint64_t journal_start; /* the journal's first cell that may not be in chunks */
    uint64_t journal_end;

    VECTOR(Tap *) taps;
    uint64_t edits;        /* numbers each Editor */
    size_t catalog_charge; /* on the budget */
    atomic_size_t head_charge;
};

/* Figures for `stats`, over all databases. */
typedef struct Figures {
    Counter points_written;
    Counter flushes;
    Counter chunks_written;
    Counter chunks_read;
    Counter queries;
} Figures;

struct Tsdb {
    Store *store;
    size_t head_limit_max;
    Figures figures;
    atomic_size_t catalog_bytes;
    atomic_size_t head_bytes;

    pthread_mutex_t lock; /* guards `databases`; no lock of one in that list is taken under it */
    VECTOR(Database *) databases;
    NameList too_large; /* to be loaded for background work */

    pthread_mutex_t ranking; /* held, with no other, while a query puts many series in order */

    struct Worker *worker; /* NULL if stepped */
};

/* ---- tsdb.c ---- */

/* How many bytes all the catalogs together may grow to. One that is stored is loaded up to the
 * second, greater, limit. */
size_t tsdb_catalog_limit(Tsdb *tsdb);
size_t tsdb_catalog_load_limit(Tsdb *tsdb);

/* How many bytes all the heads together should hold before one is flushed. */
size_t tsdb_head_limit(Tsdb *tsdb);

/* Under its lock. NULL if there is none. */
Database *tsdb_find_loaded(const Tsdb *tsdb, Slice name);

/* Drops the database's table, and forgets it. */
int tsdb_drop_database(Tsdb *tsdb, Database *database);

/* For one that another mount has dropped, or whose state is lost. The caller holds `maintenance`,
 * `gate` and a reference. */
void tsdb_forget_database(Tsdb *tsdb, Database *database);

/* ---- upkeep.c ---- */

/* Before a write of about `coming` bytes, with no lock held: has a head flushed if they are too
 * big, and does it itself if the worker is not keeping up or the disk is full. */
int tsdb_relieve(Tsdb *tsdb, size_t coming);

/* ---- database.c ---- */

/* Takes the table over, even if it fails. */
int database_open(Tsdb *tsdb, Table *table, Database **database);

/* The time by which retention is judged. */
int64_t database_now(Database *database);

/* Whatever changes a database asks this first. */
int database_check_writable(Database *database);

/* Every change to the table but an import's goes through these two, which a full disk admits. */
int database_write(Database *database, Batch *batch);
int database_erase(Database *database, Slice family, KeyRange range);

/* Takes `maintenance` if the database can be changed; end with database_end_maintenance(). */
int database_begin_maintenance(Database *database);
void database_end_maintenance(Database *database);

/* The same for background work, which does not take a shared database from another mount. */
int database_begin_upkeep(Database *database);

/* Under the lock: takes `catalog` over, and empties the heads. */
void database_replace_catalog(Database *database, Catalog *catalog);

/* Under the lock: brings the budget up to date with the catalog and the heads. */
void database_account(Database *database);

/* ---- settings.c ---- */

/* Stores the row that has these, and the version of the format. */
int database_write_settings(Database *database, const Settings *settings, uint64_t journal_start);

/* The start of the oldest bucket that a tier shows. */
int64_t tier_horizon(const Tier *tier, int64_t now);

/* Refuses a name that is no tier's. */
int settings_select_tier(const Settings *settings, Slice name, const Tier **tier);

/* ---- contents.c ---- */

/* Under the lock: from the first to the last point that a tier could show, retention aside. */
TimeRange measurement_range(const Measurement *measurement, const Tier *tier, TimeRange within);

/* ---- storage/load.c ---- */

/*
 * Replaces the settings, the catalog and the heads with what the table holds now. The caller holds
 * `maintenance` and `gate`, or is the only user. On failure nothing has changed.
 */
int database_load(Database *database);

/* A catalog holds the memory of what was removed until it is loaded afresh, which this does if that
 * is worth it. The caller holds `maintenance`, and no pointer into the catalog. */
int database_renew_catalog(Database *database);
