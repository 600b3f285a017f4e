/* `cellfs status`: what the files of a mount say about it, put together for a person. */
#include "mountctl/command.h"
#include "mountctl/io.h"
#include "mountctl/mounts.h"
#include "mountctl/paths.h"
#include "mountctl/stats.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    REGION_START,
    REGION_STOP,
    REGION_BYTES,
    REGION_FILES,
    REGION_READS,
    REGION_WRITES,
    REGION_HEAT,
    REGION_FIELDS
};

/* The names in DIRECTORY/NAME, in order; none if it cannot be read. */
static GStrv list(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *entry; listing && (entry = g_dir_read_name(listing));)
        g_strv_builder_add(names, entry);
    return g_strv_builder_end(names);
}

/* The file without the space around it, or "?". */
static char *read_text(const char *directory, const char *name)
{
    Buffer contents = {0};
    Slice text = file_slurp(directory, name, &contents) < 0 ? SLICE("?") : buffer_slice(&contents);
    char *copy = g_strchomp(g_strndup(text.len ? text.data : "", text.len));
    buffer_free(&contents);
    return copy;
}

static char *format_size(uint64_t bytes)
{
    char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    GString *text = g_string_new(size);
    g_string_replace(text, "\u00a0", " ", 0); /* two bytes in one column would upset printf */
    g_free(size);
    return g_string_free(text, false);
}

/* The mount that is being described. */
typedef struct Status {
    const char *top;
    Slice stats;
} Status;

static uint64_t figure(const Status *status, const char *name)
{
    return stats_sum(status->stats, name, NULL);
}

static void print_daemon(const Status *status)
{
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_local((gint64)figure(status, "start_time_seconds"));
    g_autofree char *since = g_date_time_format(start, "%F %T");
    printf("%s: process %" PRIu64 ", mounted since %s\n", status->top, figure(status, "process_id"),
           since);
    if (figure(status, "read_only"))
        puts("It takes no writes: it was mounted with ro, or the disk has failed.");

    g_autofree char *used = format_size(figure(status, "memory_used_bytes"));
    g_autofree char *budget = format_size(figure(status, "memory_budget_bytes"));
    printf("Memory: %s in use, of a budget of %s\n", used, budget);
    uint64_t unflushed = figure(status, "memstore_bytes");
    g_autofree char *recent = format_size(unflushed);
    if (unflushed)
        printf("Recent writes: %s in memory and in the log, not yet in the files below\n", recent);
    printf("Records: %" PRIu64 " stored, %" PRIu64 " refused\n",
           figure(status, "records_stored_total"), figure(status, "records_refused_total"));
    uint64_t errors = figure(status, "errors_total");
    if (errors)
        printf("Errors: %" PRIu64 "; see %s/errors\n", errors, status->top);
}

static void print_table(const Status *status, const char *name)
{
    g_autofree char *path = g_build_filename(status->top, "tables", name, NULL);
    g_autofree char *layout = read_text(path, "key_layout");
    g_autofree char *report = read_text(path, "regions");
    g_auto(GStrv) families = list(path, "families");
    g_autofree char *family_names = g_strjoinv(",", families);
    g_auto(GStrv) lines = g_strsplit(report, "\n", 0);
    g_autoptr(GString) hot_spots = g_string_new("");
    uint64_t sums[REGION_FIELDS] = {0};
    size_t regions = 0;
    for (char **line = lines + 1; *lines && *line; line++, regions++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 0);
        if (g_strv_length(fields) < REGION_FIELDS)
            continue;
        for (size_t i = REGION_BYTES; i <= REGION_WRITES; i++)
            sums[i] += g_ascii_strtoull(fields[i], NULL, 10);
        if (strcmp(fields[REGION_HEAT], "hot") == 0)
            g_string_append_printf(
                hot_spots,
                "  hot spot: the region from %s takes far more than its share of writes\n",
                *fields[REGION_START] ? QUOTE(slice_of(fields[REGION_START])) : "the first row");
    }
    g_autofree char *size = format_size(sums[REGION_BYTES]);
    printf("%-20s %7zu %6" PRIu64 " %11s %10" PRIu64 " %11" PRIu64 "  %-8s %s\n%s", name, regions,
           sums[REGION_FILES], size, sums[REGION_READS], sums[REGION_WRITES], layout, family_names,
           hot_spots->str);
}

static void print_database(const Status *status, const char *name)
{
    g_autofree char *path = g_build_filename(status->top, "series", name, NULL);
    g_autofree char *retention = g_build_filename(path, "retention", NULL);
    g_auto(GStrv) measurements = list(path, "schema");
    g_auto(GStrv) tiers = list(path, "retention");
    MetricLabel label = {"database", slice_of(name)};
    g_autofree char *size = format_size(stats_sum(status->stats, "family_disk_bytes", &label));
    printf("%-20s %12u %9" PRIu64 " %10s ", name, g_strv_length(measurements),
           stats_sum(status->stats, "series", &label), size);
    for (char **tier = tiers; *tier; tier++) {
        g_autofree char *kept = read_text(retention, *tier);
        printf(" %s:%s", *tier, kept);
    }
    putchar('\n');
}

static void print_section(const Status *status, const char *directory, const char *header,
                          void (*print)(const Status *status, const char *name))
{
    g_auto(GStrv) names = list(status->top, directory);
    if (*names)
        printf("\n%s\n", header);
    else
        printf("\nNothing in %s/ yet.\n", directory);
    for (char **name = names; *name; name++)
        print(status, *name);
}

/* `stats` counts a database's series only once something has read it. */
static void visit_databases(const char *top)
{
    g_auto(GStrv) names = list(top, "series");
    for (char **name = names; *name; name++) {
        g_autofree char *schema = g_build_filename("series", *name, "schema", NULL);
        g_strfreev(list(top, schema));
    }
}

static int run_status(char **arguments, size_t count)
{
    (void)count;
    g_autofree char *path = path_resolve(arguments[0]);
    g_autofree char *top = mount_containing(path);
    if (!top)
        return error_set(EINVAL, "%s is not in a cellfs mount", arguments[0]);
    if (mount_is_dead(top))
        return error_set(ENOTCONN, "the daemon of %s has died; run cellfs mount again", top);
    visit_databases(top);
    Buffer stats = {0};
    int result = file_slurp(top, "stats", &stats);
    if (result >= 0) {
        Status status = {top, buffer_slice(&stats)};
        print_daemon(&status);
        print_section(&status, "tables",
                      "TABLE                REGIONS  FILES     ON DISK      READS      WRITES  "
                      "LAYOUT   FAMILIES",
                      print_table);
        print_section(&status, "series",
                      "DATABASE             MEASUREMENTS    SERIES    ON DISK  TIERS AND RETENTION",
                      print_database);
    }
    buffer_free(&stats);
    return result;
}

const Subcommand status_command = {
    .name = "status",
    .usage = "MNT",
    .summary = "Show tables, hot spots, databases, sizes and memory",
    .least = 1,
    .most = 1,
    .run = run_status,
};
