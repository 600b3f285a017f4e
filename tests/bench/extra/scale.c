/* What must stay bounded as the data grows: memory, the time to mount, and a read's latency. */
#include "tests/bench/harness/files.h"
#include "tests/bench/harness/report.h"
#include "tests/bench/tables/cells.h"
#include "tests/unit/random.h"

/* The default budget, and a quarter more. */
#define MEMORY_LIMIT (640.0 * MIB)

static void check_count(size_t rows)
{
    process_shell(TEXT("(($(cat " TABLE "/count) == %zu))", rows));
}

static void memory_of_cells(void)
{
    size_t cells = bench_scaled(100000000);
    pid_t daemon = cells_mount();
    cells_write(TABLE "/put.tsv", KEYS_RANDOM, cells);
    process_shell("echo compact major >" TABLE "/ctl");
    check_count(cells);
    report_limit("scale/cells",
                 TEXT("Peak memory: load, compact and count %s cells", report_count(cells).text),
                 UNIT_BYTES, process_peak_memory(daemon), MEMORY_LIMIT);
    mount_finish(daemon);
}

static void memory_of_series(void)
{
    size_t series = bench_scaled(1000000);
    pid_t daemon = mount_fresh();
    process_shell(
        TEXT("db=" MOUNT "/series/bench; mkdir $db; awk 'BEGIN {"
             "for (t = 0; t < 20; t++) for (s = 0; s < %zu; s++)"
             " print \"m,pod=pod-\" s \",node=node-\" s %% 1000, \"v=\" t, 1704067200 + 10 * t"
             "}' >$db/write.lp; for tier in last 1h; do (($(wc -l <$db/$tier/m.csv) == %zu)); done",
             series, series + 1));
    report_limit("scale/series",
                 TEXT("Peak memory: write and query %s series", report_count(series).text),
                 UNIT_BYTES, process_peak_memory(daemon), MEMORY_LIMIT);
    mount_finish(daemon);
}

static void time_to_mount(void)
{
    size_t rows = bench_scaled(10000000);
    pid_t daemon = cells_mount();
    process_shell(TEXT("echo none >" TABLE "/families/f/compression;"
                       "awk 'BEGIN { for (i = 0; i < %zu; i++) printf \"%%016d\\t" COLUMN
                       "\\t%%01070d\\n\", i, i }' >" TABLE "/put.tsv",
                       rows));
    mount_finish(daemon);
    /* This drops the store's files from the page cache. */
    process_shell("find " STORE " -type f -exec dd if={} iflag=nocache count=0 status=none ';'");

    double start = bench_now();
    daemon = mount_again();
    file_drain(TEXT(TABLE "/rows/%016zu/f/q", rows / 2));
    double seconds = bench_now() - start;
    report_limit("scale/mount",
                 TEXT("Mount a store of %s, not cached, and read a cell",
                      report_amount(UNIT_BYTES, file_tree_bytes(STORE)).text),
                 UNIT_SECONDS, seconds, 1);
    check_count(rows);
    mount_finish(daemon);
}

static void latency_under_load(void)
{
    size_t settled = bench_scaled(1000000);
    cells_write(CELLS_FILE, KEYS_RANDOM, bench_scaled(40000000));
    pid_t daemon = cells_mount();
    cells_write(TABLE "/put.tsv", KEYS_RANDOM, settled);
    pid_t load = process_start("cat " CELLS_FILE " >" TABLE "/put.tsv;"
                               "echo compact major >" TABLE "/ctl");

    VECTOR(double) times = {0};
    Buffer value = {0};
    Random random = {5};
    do {
        CellLine line = cell_line(KEYS_RANDOM, random_below(&random, settled), 0);
        value.len = 0;
        double start = bench_now();
        file_read(TEXT(TABLE "/rows/%.*s/f/q", KEY_LEN, line.key), &value);
        vector_push(&times, bench_now() - start);
        bench_check(slice_starts_with(buffer_slice(&value), cell_value(&line)), "a wrong value");
        g_usleep(1000);
    } while (process_running(load));

    report_limit("scale/latency", "p99 of a random cell's read, during a load and its compaction",
                 UNIT_SECONDS, bench_quantile(times.items, times.count, 0.99), 0.010);
    vector_free(&times);
    buffer_free(&value);
    mount_finish(daemon);
}

void bench_scale(void)
{
    if (bench_wants("scale/cells"))
        memory_of_cells();
    if (bench_wants("scale/series"))
        memory_of_series();
    if (bench_wants("scale/mount"))
        time_to_mount();
    if (bench_wants("scale/latency"))
        latency_under_load();
}
