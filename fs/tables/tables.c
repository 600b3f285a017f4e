#include "fs/tables/tables.h"

#include "fs/tables/table_directory.h"

typedef struct Tables {
    Node node;
    pthread_mutex_t lock;
    GHashTable *visited; /* names to TableDirectories, which it retains */
    LongNames long_names;
    Histories histories;
} Tables;

static Tables *tables_of(Node *node)
{
    return CONTAINER_OF(node, Tables, node);
}

static void release_directory(gpointer directory)
{
    node_release(&((TableDirectory *)directory)->node);
}

void tables_forget(TableDirectory *directory)
{
    Tables *tables = tables_of(directory->node.parent);
    node_mark_gone(&directory->node);
    histories_forget(&tables->histories, directory->table);
    pthread_mutex_lock(&tables->lock);
    if (g_hash_table_lookup(tables->visited, directory->node.name.data) == directory)
        g_hash_table_remove(tables->visited, directory->node.name.data);
    pthread_mutex_unlock(&tables->lock);
}

static int lookup_table(Node *node, Slice name, Node **child)
{
    Table *table;
    int result = store_open_table(node->tree->store, SPACE_TABLES, name, &table);
    if (result < 0)
        return result == -ENOENT || result == -EINVAL ? node_absent() : result;

    Tables *tables = tables_of(node);
    TableDirectory *fresh = table_directory_new(node, name, table);
    fresh->long_names = &tables->long_names;
    fresh->histories = &tables->histories;
    pthread_mutex_lock(&tables->lock);
    TableDirectory *known = g_hash_table_lookup(tables->visited, fresh->node.name.data);
    if (!known || known->table != table) {
        if (known)
            node_mark_gone(&known->node);
        known = fresh;
        node_retain(&fresh->node);
        g_hash_table_replace(tables->visited, (gpointer)fresh->node.name.data, fresh);
    }
    *child = node_retain(&known->node);
    pthread_mutex_unlock(&tables->lock);
    node_release(&fresh->node);
    return 0;
}

static int list_tables(Node *node, Listing **listing)
{
    NameList names = {0};
    int result = store_list_tables(node->tree->store, SPACE_TABLES, &names);
    if (result >= 0)
        *listing = listing_of_names(&names, true);
    name_list_free(&names);
    return result;
}

static int make_table(Node *node, Slice name)
{
    return store_create_table(node->tree->store, SPACE_TABLES, name);
}

static int check_no_tables(Node *node)
{
    NameList names = {0};
    int result = store_list_tables(node->tree->store, SPACE_TABLES, &names);
    if (result >= 0 && names.count)
        result = -ENOTEMPTY;
    name_list_free(&names);
    return result;
}

static const NodeOps tables_ops = {
    .is_directory = true,
    .lookup = lookup_table,
    .list = list_tables,
    .make_directory = make_table,
    .check_empty = check_no_tables,
};

static int start_tables(Node *root, Slice name, Node **directory)
{
    Tables *tables = NODE_NEW(Tables, root, name, &tables_ops);
    pthread_mutex_init(&tables->lock, NULL);
    tables->visited = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release_directory);
    long_names_init(&tables->long_names);
    histories_init(&tables->histories, root->tree);
    *directory = &tables->node;
    return 0;
}

static int stop_tables(Node *directory)
{
    Tables *tables = tables_of(directory);
    g_hash_table_destroy(tables->visited);
    long_names_free(&tables->long_names);
    histories_free(&tables->histories);
    return 0;
}

const Subtree tables_subtree = {.name = "tables", .start = start_tables, .stop = stop_tables};
