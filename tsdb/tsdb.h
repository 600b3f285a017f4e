/*
 * The time-series databases of a store, each in a table of its own, and the thread that looks after
 * them. docs/series-storage.md describes the design. Every call is safe from any thread.
 */
#pragma once

#include "engine/store.h"
#include "tsdb/database.h"

typedef struct Tsdb Tsdb;

typedef enum TsdbMode {
    TSDB_THREADED,
    TSDB_STEPPED, /* starts no thread: background work happens in tsdb_step() */
} TsdbMode;

/* Reads nothing yet: a database is loaded when it is first wanted. */
int tsdb_open(Store *store, TsdbMode mode, Tsdb **tsdb);

/* Release every database first. Frees `tsdb` even where it returns an error. */
int tsdb_close(Tsdb *tsdb);

/* Appends the names in order. */
int tsdb_list(Tsdb *tsdb, NameList *names);

/* With the tiers raw, 1m and 1h. -EEXIST if the name is taken. */
int tsdb_create_database(Tsdb *tsdb, Slice name);

/* -ENOENT if there is none. */
int tsdb_open_database(Tsdb *tsdb, Slice name, Database **database);

/* Does some background work (flushing, joining chunks, expiry). 0 if there was none. */
int tsdb_step(Tsdb *tsdb);

/* Appends figures as Prometheus text. */
void tsdb_metrics(Tsdb *tsdb, Buffer *out);
