/* A stepped store on a simulated disk with a manual clock, and its one database. */
#pragma once

#include "engine/lsm/lsm.h"
#include "tests/crash/sim_disk.h"
#include "tests/unit/unit.h"
#include "tsdb/ingest.h"
#include "tsdb/query.h"
#include "tsdb/tsdb.h"

#define SECONDS(count) ((int64_t)(count)*NANOS_PER_SECOND)
#define MINUTES(count) SECONDS(60 * (int64_t)(count))
#define HOURS(count) ((int64_t)(count)*NANOS_PER_HOUR)
#define DAYS(count) ((int64_t)(count)*NANOS_PER_DAY)

#define RIG_START SECONDS(1704067200) /* 2024-01-01, a Monday */
#define MEASUREMENT SLICE("m")

typedef struct Rig {
    SimDisk *sim;
    ManualClock clock;
    size_t memory;
    bool threaded;
    Store *store;
    Tsdb *tsdb;
    Database *database;
    Ingest *ingest;
    Buffer text;
} Rig;

/* Takes `sim` over, and makes the database if it is not there. */
void rig_start(Rig *rig, SimDisk *sim, size_t memory, int64_t now);
void rig_stop(Rig *rig);

/* Closes all but the disk, and opens it all again; with `kill`, as if the process had died. */
void rig_reopen(Rig *rig, bool kill);

int rig_setup(void **state);
int rig_teardown(void **state);
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

int64_t rig_now(Rig *rig);
void rig_advance(Rig *rig, int64_t duration);

/* Does all the background work that there is. */
void rig_settle(Rig *rig);

/* Takes a point of the series `host`, with the float `v`. It is stored by rig_commit(). */
int rig_add(Rig *rig, const char *host, int64_t time, double value);
void rig_commit(Rig *rig);

void rig_set_retention(Rig *rig, const char *tier, int64_t retention);

/* All of the measurement, from a tier, "auto" or "last". `aggregates` is as for agg=, or "". The
 * spec is good until the next call on this thread. */
QuerySpec rig_spec(const char *section, const char *aggregates);

/* A line a row: seconds since RIG_START, tags and values. Valid until the next call. */
const char *rig_read(Rig *rig, const QuerySpec *spec);

/* Runs the query to its end. */
QueryReport rig_explain(Rig *rig, const QuerySpec *spec);
