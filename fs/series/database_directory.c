/* series/DB, and the views directly under it. */
#include "fs/series/input/import.h"
#include "fs/series/nodes.h"
#include "fs/series/series_view.h"

typedef struct DatabaseDirectory {
    Node node;
    Database *database;
} DatabaseDirectory;

static const NodeOps database_ops;
static const NodeOps view_ops;

static DatabaseDirectory *directory_of(Node *node)
{
    return CONTAINER_OF(node_ancestor(node, &database_ops), DatabaseDirectory, node);
}

Database *database_of(Node *node)
{
    return directory_of(node)->database;
}

/* ---- What a database and its views both hold ---- */

static int lookup_child(Node *directory, Slice name, Node **child)
{
    Settings settings;
    database_settings(database_of(directory), &settings);
    if (!view_is_segment(name) && !settings_find_tier(&settings, name))
        return node_absent();
    *child = node_new(directory, name, view_is_segment(name) ? &view_ops : &tier_directory,
                      sizeof(Node));
    return 0;
}

Listing *list_tier_names(Node *node, bool as_directories)
{
    Settings settings;
    database_settings(database_of(node), &settings);
    NameList names = {0};
    for (size_t i = 0; i < settings.tier_count; i++)
        vector_push(&names, memory_copy(settings.tiers[i].name, strlen(settings.tiers[i].name)));
    return listing_of_names(&names, as_directories);
}

static int list_tiers(Node *directory, Listing **listing)
{
    *listing = list_tier_names(directory, true);
    return 0;
}

/* ---- Views ---- */

int series_view_stat(Node *node, Attributes *attributes)
{
    (void)attributes;
    SeriesView view;
    int result = series_view_read(&view, node);
    series_view_free(&view);
    return result;
}

static const Entry view_entries[] = {
    {.name = "write.lp", .ops = &write_lp_file.ops},
    {.name = "write.prom", .ops = &write_prom_file.ops},
    {.name = "auto", .ops = &auto_directory},
    {.name = "last", .ops = &last_directory},
    {0},
};

static const NodeOps view_ops = {
    .is_directory = true,
    .is_view = true,
    .stat = series_view_stat,
    .entries = view_entries,
    .lookup = lookup_child,
    .list = list_tiers,
};

/* ---- The database ---- */

static const Entry database_entries[] = {
    {.name = "write.lp", .ops = &write_lp_file.ops},
    {.name = "write.prom", .ops = &write_prom_file.ops},
    {.name = "auto", .ops = &auto_directory},
    {.name = "last", .ops = &last_directory},
    {.name = "schema", .ops = &schema_directory},
    {.name = "retention", .ops = &retention_directory},
    {.name = "max_series", .ops = &max_series_file.ops},
    {.name = "ctl", .ops = &database_control_file.ops},
    {0},
};

static int stat_database(Node *node, Attributes *attributes)
{
    (void)attributes;
    if (!database_is_dropped(database_of(node)))
        return 0;
    node_mark_gone(node);
    error_clear();
    return -ESTALE;
}

static int make_tier(Node *directory, Slice name)
{
    int64_t width;
    int result = duration_parse(name, &width);
    if (result < 0 || width == DURATION_FOREVER)
        return error_set(EINVAL,
                         "a directory here is a tier, named for its buckets, such as 5m or 1d");
    return database_add_tier(database_of(directory), name, time_multiply(width, NANOS_PER_MICRO));
}

static int check_database_empty(Node *node)
{
    NameList names = {0};
    int result = database_list(database_of(node), SLICE_EMPTY, NULL, &names);
    if (result >= 0 && names.count)
        result =
            error_set(ENOTEMPTY, "the database has points; use rm -r, or write drop to its ctl");
    name_list_free(&names);
    return result;
}

int database_directory_drop(Node *node)
{
    int result = database_drop(database_of(node));
    if (result >= 0)
        node_mark_gone(&directory_of(node)->node);
    return result;
}

static void destroy_database(Node *node)
{
    database_release(database_of(node));
}

static const NodeOps database_ops = {
    .is_directory = true,
    .stat = stat_database,
    .destroy = destroy_database,
    .entries = database_entries,
    .lookup = lookup_child,
    .list = list_tiers,
    .make_directory = make_tier,
    .check_empty = check_database_empty,
    .remove = database_directory_drop,
};

Node *database_directory_new(Node *series, Slice name, Database *database)
{
    DatabaseDirectory *directory = NODE_NEW(DatabaseDirectory, series, name, &database_ops);
    directory->database = database;
    return &directory->node;
}
