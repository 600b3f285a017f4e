/* One cell from bash, and a listing, beside a FUSE server that does nothing. */
#include "tests/bench/harness/report.h"
#include "tests/bench/tables/cells.h"

enum { ROUNDS = 7, TURNS = 10000, NAMES = 1000000, IDLE_SECONDS = 3 };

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

/* The cost of a round trip drifts, so the two servers take turns, and each has its median. */
static void compare(Comparison comparison, double (*time)(const Paths *paths))
{
    if (!bench_wants(comparison.row))
        return;
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        pid_t server = mount_again();
        ours[round] = time(&(Paths){TABLE "/rows/0000000000000000/f/q", TABLE "/rows"});
        mount_finish(server);
        if (!bench_has_peers())
            continue;
        server = mount_serve(TEXT("null_fs " MOUNT " %zu", bench_scaled(NAMES)));
        theirs[round] = time(&(Paths){MOUNT "/cell", MOUNT "/rows"});
        process_stop(server);
    }
    comparison.cellfs = bench_quantile(ours, ROUNDS, 0.5);
    if (bench_has_peers())
        comparison.peers[0] = (Cost){"empty FUSE server", bench_quantile(theirs, ROUNDS, 0.5)};
    report_comparison(&comparison);
}

void bench_cell(void)
{
    cells_write(CELLS_FILE, KEYS_ASCENDING, bench_scaled(NAMES));
    pid_t daemon = cells_mount();
    cells_load();
    if (bench_wants("cell/idle"))
        report_limit("cell/idle", "CPU in each idle second", UNIT_SECONDS, idle_cpu(daemon), 1e-3);
    mount_finish(daemon);

    Text listing = text_format("`ls -f` of %s rows", report_count(bench_scaled(NAMES)).text);
    compare((Comparison){"cell/echo", "`echo` to one cell, in bash", .target = 0.9}, time_echo);
    compare((Comparison){"cell/read", "`read` from one cell, in bash", .target = 0.9}, time_read);
    compare((Comparison){"cell/ls", listing.text, .target = 0.5}, time_listing);
}
