/* `cellfs status`: what the files of a mount say about it, put together for a person. */
#include "mountctl/command.h"
#include "mountctl/mounts.h"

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
    return g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
}

static void print_figure(Slice stats, const char *before, const char *name, const char *after)
{
    g_autofree char *size = format_size(stats_value(stats, name));
    printf("%s%s%s", before, size, after);
}

static void print_daemon(const char *top, Slice stats)
{
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_local((gint64)stats_value(stats, "start_time_seconds"));
    g_autofree char *since = g_date_time_format(start, "%F %T");
    printf("%s: process %" PRIu64 ", mounted since %s\n", top, stats_value(stats, "process_id"),
           since);
    print_figure(stats, "Memory: ", "memory_used_bytes", " in use");
    print_figure(stats, ", of a budget of ", "memory_budget_bytes", "\n");
    uint64_t errors = stats_value(stats, "errors_total");
    printf("Records: %" PRIu64 " stored, %" PRIu64 " refused\n",
           stats_value(stats, "records_stored_total"), stats_value(stats, "records_refused_total"));
    if (errors)
        printf("Errors: %" PRIu64 "; see %s/errors\n", errors, top);
}

static void print_table(const char *top, const char *name)
{
    g_autofree char *path = g_build_filename(top, "tables", name, NULL);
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
                hot_spots, "  hot spot: the region from %s takes most of the writes\n",
                *fields[REGION_START] ? QUOTE(slice_of(fields[REGION_START])) : "the first row");
    }
    g_autofree char *size = format_size(sums[REGION_BYTES]);
    printf("%-20s %7zu %6" PRIu64 " %11s %10" PRIu64 " %11" PRIu64 "  %-8s %s\n%s", name, regions,
           sums[REGION_FILES], size, sums[REGION_READS], sums[REGION_WRITES], layout, family_names,
           hot_spots->str);
}

static void print_database(const char *top, const char *name)
{
    g_autofree char *path = g_build_filename(top, "series", name, NULL);
    g_autofree char *retention = g_build_filename(path, "retention", NULL);
    g_auto(GStrv) measurements = list(path, "schema");
    g_auto(GStrv) tiers = list(path, "retention");
    printf("%-20s %12u ", name, g_strv_length(measurements));
    for (char **tier = tiers; *tier; tier++) {
        g_autofree char *kept = read_text(retention, *tier);
        printf(" %s:%s", *tier, kept);
    }
    putchar('\n');
}

static void print_section(const char *top, const char *directory, const char *header,
                          void (*print)(const char *top, const char *name))
{
    g_auto(GStrv) names = list(top, directory);
    if (*names)
        printf("\n%s\n", header);
    else
        printf("\nNothing in %s/ yet.\n", directory);
    for (char **name = names; *name; name++)
        print(top, *name);
}

static int run_status(char **arguments, size_t count)
{
    (void)count;
    g_autofree char *top = NULL;
    int result = mount_find(arguments[0], &top);
    if (result >= 0 && mount_is_dead(top))
        return error_set(ENOTCONN, "the daemon of %s has died; run cellfs mount again", top);
    Buffer stats = {0};
    if (result >= 0)
        result = file_slurp(top, "stats", &stats);
    if (result >= 0) {
        print_daemon(top, buffer_slice(&stats));
        print_section(top, "tables",
                      "TABLE                REGIONS  FILES     ON DISK      READS      WRITES  "
                      "LAYOUT   FAMILIES",
                      print_table);
        print_section(top, "series", "DATABASE             MEASUREMENTS  TIERS AND RETENTION",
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
