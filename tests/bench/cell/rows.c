/* One cell from bash, and a listing, beside a FUSE server that does nothing. */
#include "tests/bench/harness/report.h"
#include "tests/bench/tables/cells.h"

enum { TURNS = 30000, NAMES = 1000000, IDLE_SECONDS = 3 };

typedef struct Paths {
    const char *cell;
    const char *rows;
} Paths;

static double time_echo(const Paths *paths)
{
    size_t turns = bench_scaled(TURNS);
    double seconds = process_shell(TEXT("for ((i = 1; i <= %zu; i++)); do echo $i >%s; done;"
                                        "read -r x <%s; ((x == i - 1))",
                                        turns, paths->cell, paths->cell));
    return seconds / (double)turns;
}

static double time_read(const Paths *paths)
{
    size_t turns = bench_scaled(TURNS);
    double seconds = process_shell(TEXT("echo 7 >%s; for ((i = 0; i < %zu; i++)); do "
                                        "read -r x <%s; ((x == 7)); done",
                                        paths->cell, turns, paths->cell));
    return seconds / (double)turns;
}

static double time_listing(const Paths *paths)
{
    return process_shell(TEXT("(($(ls -fA %s | wc -l) == %zu))", paths->rows, bench_scaled(NAMES)));
}

static double idle_cpu(pid_t daemon)
{
    g_usleep(2 * G_USEC_PER_SEC); /* for it to sync its log */
    double before = process_cpu_seconds(daemon);
    g_usleep(IDLE_SECONDS * G_USEC_PER_SEC);
    return (process_cpu_seconds(daemon) - before) / IDLE_SECONDS;
}

void bench_cell(void)
{
    Text listing = text_format("`ls -f` of %s rows", report_count(bench_scaled(NAMES)).text);
    struct {
        double (*time)(const Paths *paths);
        Comparison comparison;
    } rows[] = {
        {time_echo, {"cell/echo", "`echo` to one cell, in bash", .target = 0.9}},
        {time_read, {"cell/read", "`read` from one cell, in bash", .target = 0.9}},
        {time_listing, {"cell/ls", listing.text, .target = 0.5}},
    };

    if (bench_has_peers()) {
        pid_t server = mount_serve(TEXT("null_fs " MOUNT " %zu", bench_scaled(NAMES)));
        Paths paths = {MOUNT "/cell", MOUNT "/rows"};
        for (size_t i = 0; i < COUNT_OF(rows); i++) {
            if (bench_wants(rows[i].comparison.row))
                rows[i].comparison.peers[0] = (Cost){"empty FUSE server", rows[i].time(&paths)};
        }
        process_stop(server);
    }

    cells_write(CELLS_FILE, KEYS_ASCENDING, bench_scaled(NAMES));
    pid_t daemon = cells_mount();
    cells_load();
    Paths paths = {TABLE "/rows/0000000000000000/f/q", TABLE "/rows"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (bench_wants(rows[i].comparison.row)) {
            rows[i].comparison.cellfs = rows[i].time(&paths);
            report_comparison(&rows[i].comparison);
        }
    }
    if (bench_wants("cell/idle"))
        report_limit("cell/idle", "CPU in each idle second", UNIT_SECONDS, idle_cpu(daemon), 1e-3);
    mount_finish(daemon);
}
