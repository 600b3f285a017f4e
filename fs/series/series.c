#include "fs/series/series.h"

#include "fs/series/nodes.h"
#include "tsdb/tsdb.h"

typedef struct SeriesDirectory {
    Node node;
    Tsdb *tsdb;
} SeriesDirectory;

static Tsdb *tsdb_of(Node *node)
{
    return CONTAINER_OF(node, SeriesDirectory, node)->tsdb;
}

static int lookup_database(Node *node, Slice name, Node **child)
{
    Database *database;
    int result = tsdb_open_database(tsdb_of(node), name, &database);
    if (result < 0)
        return result == -ENOENT || result == -EINVAL ? node_absent() : result;
    *child = database_directory_new(node, name, database);
    return 0;
}

static int list_databases(Node *node, Listing **listing)
{
    NameList names = {0};
    int result = tsdb_list(tsdb_of(node), &names);
    if (result >= 0)
        *listing = listing_of_names(&names, true);
    name_list_free(&names);
    return result;
}

static int make_database(Node *node, Slice name)
{
    return tsdb_create_database(tsdb_of(node), name);
}

static int check_no_databases(Node *node)
{
    NameList names = {0};
    int result = tsdb_list(tsdb_of(node), &names);
    if (result >= 0 && names.count)
        result = -ENOTEMPTY;
    name_list_free(&names);
    return result;
}

static const NodeOps series_ops = {
    .is_directory = true,
    .lookup = lookup_database,
    .list = list_databases,
    .make_directory = make_database,
    .check_empty = check_no_databases,
};

static int start_series(Node *root, Slice name, Node **directory)
{
    Tsdb *tsdb;
    int result = tsdb_open(root->tree->store, TSDB_THREADED, &tsdb);
    if (result < 0)
        return result;
    SeriesDirectory *series = NODE_NEW(SeriesDirectory, root, name, &series_ops);
    series->tsdb = tsdb;
    *directory = &series->node;
    return 0;
}

static void write_metrics(Node *directory, Buffer *out)
{
    tsdb_metrics(tsdb_of(directory), out);
}

static int stop_series(Node *directory)
{
    return tsdb_close(tsdb_of(directory));
}

const Subtree series_subtree = {"series", start_series, write_metrics, stop_series};
