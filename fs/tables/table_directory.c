#include "fs/tables/table_directory.h"

#include "fs/tables/probe.h"
#include "fs/tables/table_files.h"
#include "fs/tables/table_view.h"

/* `rm -r` goes in this order, and must have emptied the rows when it reaches the families. */
static const Entry table_entries[] = {
    {.name = "rows", .ops = &rows_directory},
    {.name = "versions", .ops = &versions_directory},
    {.name = "families", .ops = &families_directory},
    {.name = "put.tsv", .ops = &put_tsv_file.ops},
    {.name = "put.csv", .ops = &put_csv_file.ops},
    {.name = "put.jsonl", .ops = &put_jsonl_file.ops},
    {.name = "scan.tsv", .ops = &scan_tsv_file.ops},
    {.name = "scan.csv", .ops = &scan_csv_file.ops},
    {.name = "scan.jsonl", .ops = &scan_jsonl_file.ops},
    {.name = "count", .ops = &count_file.ops},
    {.name = "ops", .ops = &ops_file},
    {.name = "regions", .ops = &regions_file.ops},
    {.name = "files", .ops = &files_file.ops, .embedded_only = true},
    {.name = "key_layout", .ops = &key_layout_file.ops},
    {.name = "split_size", .ops = &split_size_file.ops},
    {.name = "ctl", .ops = &table_control_file.ops},
    {0},
};

static const Entry view_entries[] = {
    {.name = "rows", .ops = &rows_directory},
    {.name = "scan.tsv", .ops = &scan_tsv_file.ops},
    {.name = "scan.csv", .ops = &scan_csv_file.ops},
    {.name = "scan.jsonl", .ops = &scan_jsonl_file.ops},
    {.name = "count", .ops = &count_file.ops},
    {.name = "put.tsv", .ops = &put_tsv_file.ops, .unlisted = true},
    {.name = "put.csv", .ops = &put_csv_file.ops, .unlisted = true},
    {.name = "put.jsonl", .ops = &put_jsonl_file.ops, .unlisted = true},
    {.name = "ops", .ops = &ops_file, .unlisted = true},
    {0},
};

/* ---- Views ---- */

static int lookup_view(Node *directory, Slice name, Node **child);

static int stat_view(Node *node, Attributes *attributes)
{
    (void)attributes;
    TableView view;
    int result = table_view_read(&view, node);
    table_view_free(&view);
    return result;
}

static const NodeOps view_ops = {
    .is_directory = true,
    .is_view = true,
    .stat = stat_view,
    .entries = view_entries,
    .lookup = lookup_view,
};

static int lookup_view(Node *directory, Slice name, Node **child)
{
    if (!view_is_segment(name))
        return node_absent();
    *child = node_new(directory, name, &view_ops, sizeof(Node));
    return 0;
}

/* ---- The table ---- */

static int stat_table(Node *node, Attributes *attributes)
{
    (void)attributes;
    Store *store = node->tree->store;
    if (!store_traits(store).shared)
        return 0;
    Table *table = NULL;
    int result = store_open_table(store, SPACE_TABLES, node->name, &table);
    bool dropped = result == -ENOENT || (result >= 0 && table != table_of(node));
    table_release(table);
    if (!dropped)
        return result;
    tables_forget(table_directory_of(node));
    error_clear();
    return -ESTALE;
}

static int check_table_empty(Node *node)
{
    int result = scan_finds(table_of(node), NULL, &(Scan){0}, NULL);
    if (result > 0)
        return error_set(ENOTEMPTY, "the table has rows; use rm -r, or write drop to its ctl");
    return result;
}

int table_directory_drop(TableDirectory *directory)
{
    int result = table_drop(directory->table);
    if (result >= 0)
        tables_forget(directory);
    return result;
}

static int remove_table(Node *node)
{
    return table_directory_drop(table_directory_of(node));
}

static int refuse_rename(Node *node, Node *directory, Slice name, bool replace)
{
    (void)node, (void)directory, (void)name, (void)replace;
    return error_set(EPERM, "a table cannot be renamed; write clone NAME to its ctl, then drop");
}

static void destroy_table(Node *node)
{
    TableDirectory *directory = CONTAINER_OF(node, TableDirectory, node);
    marks_free(&directory->marks);
    sweepers_free(&directory->sweepers);
    buffer_free(&directory->view_end.row);
    table_release(directory->table);
}

static const NodeOps table_ops = {
    .is_directory = true,
    .stat = stat_table,
    .destroy = destroy_table,
    .entries = table_entries,
    .lookup = lookup_view,
    .check_empty = check_table_empty,
    .rename = refuse_rename,
    .remove = remove_table,
};

TableDirectory *table_directory_new(Node *tables, Slice name, Table *table)
{
    TableDirectory *directory = NODE_NEW(TableDirectory, tables, name, &table_ops);
    directory->table = table;
    marks_init(&directory->marks);
    sweepers_init(&directory->sweepers);
    pthread_mutex_init(&directory->lock, NULL);
    pthread_mutex_init(&directory->settings_lock, NULL);
    return directory;
}

TableDirectory *table_directory_of(Node *node)
{
    return CONTAINER_OF(node_ancestor(node, &table_ops), TableDirectory, node);
}
