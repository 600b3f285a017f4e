/* retention/TIER and max_series. */
#include "fs/series/nodes.h"
#include "fs/text/number.h"

#include <inttypes.h>

static int render_retention(Node *file, Buffer *out)
{
    Settings settings;
    database_settings(database_of(file), &settings);
    const Tier *tier = settings_find_tier(&settings, file->name);
    if (!tier)
        return node_absent();
    duration_format(out, tier->retention == KEEP_FOREVER ? DURATION_FOREVER
                                                         : tier->retention / NANOS_PER_MICRO);
    buffer_append_byte(out, '\n');
    return 0;
}

static int set_retention(Node *file, Slice value)
{
    int64_t duration;
    int result = duration_parse(value, &duration);
    if (result < 0)
        return result;
    /* Times span less than 300 years each way, so any longer is for ever. */
    return database_set_retention(database_of(file), file->name,
                                  time_multiply(duration, NANOS_PER_MICRO));
}

static const TextFile retention_file = SETTING_FILE(render_retention, set_retention);

static int lookup_retention(Node *directory, Slice name, Node **child)
{
    Settings settings;
    database_settings(database_of(directory), &settings);
    if (!settings_find_tier(&settings, name))
        return node_absent();
    *child = node_new(directory, name, &retention_file.ops, sizeof(Node));
    return 0;
}

static int list_retentions(Node *directory, Listing **listing)
{
    *listing = list_tier_names(directory, false);
    return 0;
}

static int refuse_retention(Node *directory, Slice name, int flags, Node **child, Handle **handle)
{
    (void)directory, (void)flags, (void)child, (void)handle;
    return error_set(ENOENT, "there is no tier %s; make it with mkdir in the database",
                     QUOTE(name));
}

const NodeOps retention_directory = {
    .is_directory = true,
    .lookup = lookup_retention,
    .list = list_retentions,
    .create = refuse_retention,
};

static int render_max_series(Node *file, Buffer *out)
{
    Settings settings;
    database_settings(database_of(file), &settings);
    buffer_printf(out, "%" PRIu64 "\n", settings.max_series);
    return 0;
}

static int set_max_series(Node *file, Slice value)
{
    uint64_t max_series;
    int result = count_parse(value, 1, MAX_SERIES_LIMIT, &max_series);
    return result < 0 ? result : database_set_max_series(database_of(file), max_series);
}

const TextFile max_series_file = SETTING_FILE(render_max_series, set_max_series);
