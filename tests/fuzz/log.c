/* The log: a frame with any payload under good checksums, then any bytes, replayed and flushed. */
#include "engine/lsm/state.h"
#include "tests/crash/sim_disk.h"
#include "tests/fuzz/fuzz.h"

static void expect_readable(Store *store)
{
    Table *table = NULL;
    Scanner *scanner = NULL;
    Cell cell;
    fuzz_check(store_open_table(store, SPACE_TABLES, SLICE("t"), &table) == 0);
    fuzz_check(table_flush(table) == 0);
    int result = table_scan(table, &(Scan){.versions = VERSIONS_ALL}, &scanner);
    while (result >= 0 && (result = scanner_next(scanner, &cell)) > 0)
        fuzz_check(cell.row.len && cell.time >= 0 && cell.time <= TIME_MAX);
    fuzz_check(result == 0);
    scanner_close(scanner);
    table_release(table);
}

static SimDisk *disk_with_frame(LsmOptions options, Slice records)
{
    SimDisk *sim = sim_disk_new();
    options.disk = sim_disk_as_disk(sim);
    Store *store = NULL;
    Table *table = NULL;
    fuzz_check(lsm_open(&options, &store) == 0);
    fuzz_check(store_create_table(store, SPACE_TABLES, SLICE("t")) == 0);
    fuzz_check(store_open_table(store, SPACE_TABLES, SLICE("t"), &table) == 0);
    fuzz_check(table_add_family(table, SLICE("f"), &FAMILY_DEFAULTS) == 0);

    char families[9] = {1};
    store64(families + 1, lsm_table(table)->shape->trees.items[0].id);
    LogPayload payload = {{families, sizeof families}, records};
    fuzz_check(wal_append(lsm_store(store)->wal, payload) == 0);

    SimDisk *left = sim_disk_after_kill(sim);
    table_release(table);
    store_close(store);
    sim_disk_free(sim);
    return left;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    LsmOptions options = {.clock = clock_system(), .memory = LSM_MEMORY_MIN, .stepped = true};
    SimDisk *sim = disk_with_frame(options, fuzz_input(data, size));
    options.disk = sim_disk_as_disk(sim);
    fuzz_check(disk_write_whole(options.disk, "00000002.log", fuzz_input(data, size)) == 0);

    Store *store = NULL;
    if (lsm_open(&options, &store) == 0) {
        expect_readable(store);
        fuzz_check(store_close(store) == 0);
    }
    sim_disk_free(sim);
    return 0;
}
