/* The directories that have a file for each measurement, and the views below them. */
#include "fs/series/nodes.h"
#include "fs/series/series_view.h"
#include "fs/text/name.h"

static const NodeOps view_ops;

Node *section_of(Node *node)
{
    while (!node->ops->is_directory || node->ops->is_view)
        node = node->parent;
    return node;
}

Slice section_tier(const Node *section)
{
    return section->ops == &tier_directory ? section->name : SLICE_EMPTY;
}

/* ---- Names. A file's name is that of the key MEASUREMENT.EXTENSION. ---- */

static Slice listed_extension(Node *directory)
{
    return section_of(directory)->ops == &schema_directory ? SLICE(".tsv") : SLICE(".csv");
}

static void append_listed_key(Node *directory, const char *measurement, Buffer *key)
{
    buffer_append(key, slice_of(measurement));
    buffer_append(key, listed_extension(directory));
}

/* Replaces `key`, which is the start of one, with the whole that has this shortened name. */
static void find_long_key(Node *directory, Slice name, Buffer *key)
{
    NameList measurements = {0};
    Buffer candidate = {0};
    database_list(database_of(directory), SLICE_EMPTY, NULL, &measurements);
    for (size_t i = 0; i < measurements.count && !slice_equal(buffer_slice(&candidate), name);
         i++) {
        key->len = candidate.len = 0;
        append_listed_key(directory, measurements.items[i], key);
        name_encode(buffer_slice(key), &candidate);
    }
    if (!slice_equal(buffer_slice(&candidate), name))
        key->len = 0;
    buffer_free(&candidate);
    name_list_free(&measurements);
}

static int make_file(Node *directory, Slice name, bool must_exist, Node **file)
{
    Buffer key = {0};
    int result = name_decode(name, &key);
    if (result == NAME_SHORTENED)
        find_long_key(directory, name, &key);
    const char *dot = result >= 0 && key.len ? memrchr(key.data, '.', key.len) : NULL;
    Slice measurement = dot ? slice_between(key.data, dot) : SLICE_EMPTY;
    if (!measurement.len ||
        (must_exist &&
         !database_shows(database_of(directory), section_tier(section_of(directory)), measurement)))
        result = node_absent();
    else
        result = measurement_file_new(directory, name, measurement,
                                      slice_between(dot + 1, key.data + key.len), file);
    buffer_free(&key);
    return result;
}

/* ---- Directories ---- */

/* A name with '=' is a view, unless it is a measurement's file. */
static int lookup_child(Node *directory, Slice name, Node **child)
{
    int result = make_file(directory, name, true, child);
    if (result != -ENOENT || !view_is_segment(name) || directory->ops == &schema_directory)
        return result;
    *child = node_new(directory, name, &view_ops, sizeof(Node));
    return 0;
}

static int create_file(Node *directory, Slice name, int flags, Node **child, Handle **handle)
{
    Node *file = NULL;
    int result = flags_write(flags) ? make_file(directory, name, false, &file) : -ENOENT;
    if (result < 0)
        return error_set(
            EPERM,
            "only raw/MEASUREMENT.csv can be made; other points go to write.lp or write.prom");
    result = node_open(file, (flags & ~O_TRUNC) | O_APPEND, handle);
    if (result < 0)
        node_release(file);
    else
        *child = file;
    return result;
}

static int name_files(Node *directory, const SeriesView *view, const NameList *measurements,
                      NameList *names)
{
    Buffer key = {0};
    int result = 0;
    for (size_t i = 0; result >= 0 && i < measurements->count; i++) {
        result = view->match ? pattern_match(view->match, slice_of(measurements->items[i])) : 1;
        if (result <= 0)
            continue;
        Buffer name = {0};
        key.len = 0;
        append_listed_key(directory, measurements->items[i], &key);
        name_encode(buffer_slice(&key), &name);
        buffer_text(&name);
        vector_push(names, name.data);
    }
    buffer_free(&key);
    return MIN(result, 0);
}

/* In a view, only the measurements that it selects something of. */
static int list_files(Node *directory, Listing **listing)
{
    SeriesView view;
    NameList measurements = {0};
    NameList names = {0};
    int result = series_view_read(&view, directory);
    if (result >= 0)
        result = database_list(database_of(directory), section_tier(section_of(directory)),
                               &view.spec.selector, &measurements);
    if (result >= 0)
        result = name_files(directory, &view, &measurements, &names);
    if (result >= 0)
        *listing = listing_of_names(&names, false);
    name_list_free(&names);
    name_list_free(&measurements);
    series_view_free(&view);
    return result;
}

#define SECTION_OPS                                                                                \
    .is_directory = true, .lookup = lookup_child, .list = list_files, .create = create_file

static const NodeOps view_ops = {SECTION_OPS, .is_view = true, .stat = series_view_stat};
const NodeOps auto_directory = {SECTION_OPS};
const NodeOps last_directory = {SECTION_OPS};
const NodeOps schema_directory = {SECTION_OPS};

/* ---- Tiers ---- */

static int stat_tier(Node *node, Attributes *attributes)
{
    (void)attributes;
    Settings settings;
    database_settings(database_of(node), &settings);
    return settings_find_tier(&settings, node->name) ? 0 : node_absent();
}

static int check_tier_empty(Node *node)
{
    if (node->parent->ops->is_view)
        return 0;
    NameList names = {0};
    int result = database_list(database_of(node), node->name, NULL, &names);
    if (result >= 0 && names.count)
        result =
            error_set(ENOTEMPTY, "the tier has points; write drop tier %s to the database's ctl",
                      node->name.data);
    name_list_free(&names);
    return result;
}

/* Raw is built in, and a tier seen through a view is not all of it. */
static int remove_tier(Node *node)
{
    if (node->parent->ops->is_view || slice_is(node->name, RAW_TIER))
        return 0;
    return database_drop_tier(database_of(node), node->name);
}

const NodeOps tier_directory = {SECTION_OPS, .stat = stat_tier, .check_empty = check_tier_empty,
                                .remove = remove_tier};
