/*
 * Random operations on a tiny engine and on the model at once. The model test checks
 * answers between them; the crash tests cut the power or fail the disk in the middle of them.
 */
#pragma once

#include "engine/lsm/lsm.h"
#include "tests/unit/engine/model.h"
#include "tests/unit/random.h"

enum { WORKLOAD_TABLES = 2 };

typedef struct Subject {
    bool exists;
    Table *table;
    ModelTable model;
} Subject;

typedef struct Workload {
    Random random;
    ManualClock clock;
    Disk *disk;
    Store *store;
    Subject subjects[WORKLOAD_TABLES];
    bool threaded;    /* background work happens when it will, not only in steps */
    bool atomic_only; /* leave out operations that a crash may cut in two */
    bool durable;     /* the latest step promised that all before it is on disk */
    bool has_reader;  /* so the store must not be closed */
} Workload;

Workload *workload_new(uint64_t seed, Disk *disk);
void workload_free(Workload *workload); /* closes the store, if it is open */

LsmOptions workload_options(Workload *workload, Disk *disk);
int workload_open(Workload *workload);
int workload_close(Workload *workload);

/* One operation. The model takes it even if the engine fails it, as the disk may have. */
int workload_step(Workload *workload);

/* Hashes of every table's schema and cells. They are equal where the engine is right. */
uint64_t workload_model_digest(const Workload *workload);
int store_digest(Store *store, uint64_t *digest);

static inline int64_t workload_now(const Workload *workload)
{
    return workload->clock.wall;
}

Slice workload_table_name(size_t index);
bool subject_has_family(const Subject *subject);
