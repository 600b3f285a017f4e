/* The benchmark's command line, and the choice of rows. */
#include "tests/bench/bench.h"

#include "tests/bench/harness/mount.h"
#include "tests/bench/harness/process.h"
#include "tests/bench/harness/report.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

typedef struct Group {
    const char *name;
    void (*run)(void);
    bool on_demand;
    const char *rows;
} Group;

static const Group groups[] = {
    {"ingest", bench_ingest, false, "100 4000 100000 (hosts)"},
    {"query", bench_query, false, "single-* max-all-* double-* high-cpu-* last-point p99 export"},
    {"size", bench_size, false, "walks floats counters"},
    {"put", bench_put, false, "random ascending"},
    {"read", bench_read, false, "present absent scan prefix-ops prefix-paths"},
    {"ycsb", bench_ycsb, false, "a b e a-small b-small e-small"},
    {"csv", bench_csv, false, "import export"},
    {"cell", bench_cell, false, "idle echo read ls"},
    {"scale", bench_scale, true, "cells series mount latency"},
    {"wide", bench_wide, true, "tables large series"},
};

#define SCRATCH "cellfs-bench"

static char **patterns;
static gboolean alone;
static double scale = 1;
static char *parent_folder;

bool bench_wants(const char *name)
{
    if (!patterns)
        return true;
    for (char **pattern = patterns; *pattern; pattern++) {
        if (g_pattern_match_simple(*pattern, name) ||
            g_str_has_prefix(name, TEXT("%s/", *pattern)) ||
            g_str_has_prefix(*pattern, TEXT("%s/", name)))
            return true;
    }
    return false;
}

bool bench_has_peers(void)
{
    return !alone;
}

size_t bench_scaled(size_t amount)
{
    return (size_t)fmax(1, round((double)amount * scale));
}

static void parse_arguments(int argc, char **argv)
{
    const GOptionEntry options[] = {
        {"alone", 'a', 0, G_OPTION_ARG_NONE, &alone, "Measure cellfs without its peers", NULL},
        {"scale", 's', 0, G_OPTION_ARG_DOUBLE, &scale, "Multiply the amounts of data by X", "X"},
        {"dir", 'd', 0, G_OPTION_ARG_FILENAME, &parent_folder, "Keep the data under DIR", "DIR"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &patterns, NULL, NULL},
        {0},
    };
    Buffer help = {0};
    buffer_printf(&help, "Groups and their rows; those with a + run only when named:\n");
    for (const Group *group = groups; group < groups + COUNT_OF(groups); group++)
        buffer_printf(&help, " %c%-8s%s\n", group->on_demand ? '+' : ' ', group->name, group->rows);

    g_autoptr(GOptionContext) context = g_option_context_new("[GROUP[/ROW]...]");
    g_option_context_add_main_entries(context, options, NULL);
    g_option_context_set_description(context, buffer_text(&help));
    GError *error = NULL;
    bench_check(g_option_context_parse(context, &argc, &argv, &error), "%s", error->message);
    bench_check(scale > 0, "the scale must be above 0");
    buffer_free(&help);
}

static void remove_scratch(void)
{
    process_stop_all();
    process_shell("if grep -qF \" $PWD/" SCRATCH "/" MOUNT " \" /proc/mounts; then "
                  "fusermount3 -uz " SCRATCH "/" MOUNT "; fi; rm -rf " SCRATCH);
}

static void leave_scratch(void)
{
    /* A mount is still there only after a failure, whose cause it may know. */
    process_shell("tail -n 3 " MOUNT "/errors >&2 2>/dev/null || true");
    if (chdir("..") == 0)
        remove_scratch();
}

static void enter_scratch(void)
{
    const char *parent = parent_folder ? parent_folder : ".";
    bench_check(chdir(parent) == 0, "%s: %s", parent, strerror(errno));
    remove_scratch(); /* that of an interrupted run */
    process_shell("mkdir -m 700 " SCRATCH);
    bench_check(chdir(SCRATCH) == 0, SCRATCH ": %s", strerror(errno));
    atexit(leave_scratch);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    setvbuf(stdout, NULL, _IOLBF, 0);
    parse_arguments(argc, argv);
    enter_scratch();

    for (const Group *group = groups; group < groups + COUNT_OF(groups); group++) {
        if (patterns ? bench_wants(group->name) : !group->on_demand) {
            group->run();
            process_shell("rm -rf ./*");
        }
    }
    bench_check(report_row_count(), "no such row; see --help");
    report_setting(scale);
    return 0;
}
