/* A tiny stepped store on a simulated disk, with the table "t" and its family "f". */
#pragma once

#include "engine/lsm/lsm.h"
#include "engine/table.h"
#include "tests/crash/sim_disk.h"
#include "tests/unit/unit.h"

#define FIXTURE_START (INT64_C(1704067200) * SECOND)

typedef struct Fixture {
    SimDisk *sim;
    ManualClock clock;
    LsmOptions options; /* changes take effect at the next reopening */
    Store *store;
    Table *table;
    Buffer text;
} Fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

void fixture_reopen(Fixture *fixture);

/* Closes the store, frees its disk, and opens the one on `sim`. */
void fixture_move_to(Fixture *fixture, SimDisk *sim);

/* Does all the background work that there is. */
void fixture_settle(Fixture *fixture);

/* `column` is "FAMILY:QUALIFIER". */
Cell cell_at(const char *row, const char *column);
int try_put(Table *table, const char *row, const char *column, const char *value, int64_t time);
void put(Fixture *fixture, const char *row, const char *column, const char *value, int64_t time);

/* As table_write_if(), with one cell. */
int try_put_if(Table *table, const Check *check, Cell cell);

/* Adds to the decimal counter in the row's "f:q", trying until its check passes. */
int try_increment(Table *table, const char *row, int step);

/* Rows "row00000000" and so on, each with one cell "f:q" of a few random hex digits. */
typedef struct RowName {
    char text[24];
} RowName;

RowName row_name(size_t number);
int try_put_rows(Table *table, size_t first, size_t count);
void put_rows(Fixture *fixture, size_t first, size_t count);

/* Appends "ROW FAMILY:QUALIFIER VALUE\n" for each cell, as far as it gets. */
int list_cells(Table *table, const Scan *scan, Buffer *out);

/* The same for the fixture's table, valid until the next call. */
const char *scan_text(Fixture *fixture, const Scan *scan);

uint64_t count_rows(Table *table, const Scan *scan);

/* The value of one of the store's metrics; `name` includes any labels. */
uint64_t read_metric(Store *store, const char *name);

/* A real, empty directory. */
typedef struct Scratch {
    char *path;
    Disk *disk;
} Scratch;

Scratch scratch_make(void);
void scratch_remove(Scratch *scratch);
