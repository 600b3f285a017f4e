/* rows/ and versions/, and the directories in them. */
#include "fs/tables/browse/key_node.h"

#include "fs/tables/browse/selection.h"
#include "fs/tables/cell_text.h"
#include "fs/tables/families.h"
#include "fs/tables/table_files.h"
#include "fs/text/name.h"

#define LINGER_TIME (5 * SECOND)

static const NodeOps key_directory_ops;

KeyPath key_node_path(Node *node)
{
    if (node->ops == &version_ops)
        node = node->parent;
    KeyPath path = {0};
    const Node *top = node;
    for (; top->ops != &rows_directory && top->ops != &versions_directory; top = top->parent)
        path.depth++;
    path.in_versions = top->ops == &versions_directory;
    for (size_t i = path.depth; i-- > 0; node = node->parent)
        path.keys[i] = key_node_of(node)->key;
    return path;
}

void key_node_destroy(Node *node)
{
    if (key_node_of(node)->key.data != node->name.data)
        free((char *)key_node_of(node)->key.data);
}

void key_node_linger(Node *removed)
{
    int64_t now = clock_steady(clock_system());
    for (Node *node = removed->parent; node->ops == &key_directory_ops; node = node->parent)
        key_node_of(node)->time = now;
}

int key_node_check_changeable(const Node *node)
{
    if (node_is_in_view(node))
        return error_set(EROFS, "a view's rows/ can only be read; use the table's own, or write "
                                "delete OPTION... to its ctl");
    return 0;
}

/* ---- Names ---- */

static int open_candidates(Table *table, const KeyPath *path, Slice start, Column *column,
                           Scanner **scanner)
{
    if (path->depth == AT_FAMILY) {
        *column = (Column){.family = path->keys[1], .whole_family = true};
        return table_scan(table,
                          &(Scan){.rows = path->keys,
                                  .row_count = 1,
                                  .columns = column,
                                  .column_count = 1,
                                  .first_qualifier = start},
                          scanner);
    }
    int result = table_scan(table, &(Scan){.prefix = start, .keys_only = true}, scanner);
    return result == -ENOTSUP ? table_scan(table, &(Scan){.keys_only = true}, scanner) : result;
}

/* `key` holds the start that the name spells. Replaces it with the stored key of that name. */
static int search_long_name(TableDirectory *directory, const KeyPath *path, Slice name, Buffer *key)
{
    Buffer start = buffer_of(buffer_slice(key));
    Buffer candidate = {0};
    Column column;
    Scanner *scanner = NULL;
    int result = open_candidates(directory->table, path, buffer_slice(&start), &column, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;) {
        Slice found = path->depth == AT_FAMILY ? cell.qualifier : cell.row;
        candidate.len = 0;
        name_encode(found, &candidate);
        if (slice_equal(buffer_slice(&candidate), name)) {
            buffer_assign(key, found);
            long_names_add(directory->long_names, name, found);
            break;
        }
    }
    scanner_close(scanner);
    buffer_free(&candidate);
    buffer_free(&start);
    return result > 0 ? 0 : result == 0 || result == -ENOENT ? node_absent() : result;
}

int key_of_name(Node *node, const KeyPath *path, Slice name, Buffer *key)
{
    if (name.len > NAME_BYTES_MAX)
        return error_set(ENAMETOOLONG,
                         "a name has at most %d bytes; write a longer key through "
                         "put.tsv or ops",
                         NAME_BYTES_MAX);
    if (path->depth == AT_ROW) { /* a family's name needs no escapes */
        buffer_append(key, name);
        return 0;
    }
    int result = name_decode(name, key);
    if (result == NAME_SHORTENED) {
        TableDirectory *directory = table_directory_of(node);
        return long_names_find(directory->long_names, name, key)
                   ? 0
                   : search_long_name(directory, path, name, key);
    }
    if (result >= 0 && !key->len && path->depth == AT_TOP)
        return error_set(EINVAL, "a row key is never empty");
    return result;
}

static int lookup_version(Node *directory, Slice name, Node **child)
{
    int64_t time;
    if (version_name_parse(name, &time) < 0)
        return node_absent();
    KeyNode *version = NODE_NEW(KeyNode, directory, name, &version_ops);
    version->time = time;
    *child = &version->node;
    return 0;
}

static int lookup_key(Node *directory, Slice name, Node **child)
{
    KeyPath path = key_node_path(directory);
    if (path.depth == AT_QUALIFIER)
        return lookup_version(directory, name, child);
    Buffer key = {0};
    int result = key_of_name(directory, &path, name, &key);
    if (result >= 0) {
        bool is_cell = path.depth == AT_FAMILY && !path.in_versions;
        KeyNode *node =
            NODE_NEW(KeyNode, directory, name, is_cell ? &cell_ops : &key_directory_ops);
        node->key = slice_equal(name, buffer_slice(&key))
                        ? node->node.name
                        : (Slice){memory_copy(key.data, key.len), key.len};
        *child = &node->node;
    }
    buffer_free(&key);
    return result;
}

/* ---- Directories ---- */

static bool holds_files(const KeyPath *path)
{
    return path->depth == (path->in_versions ? AT_QUALIFIER : AT_FAMILY);
}

static int refuse_kind(const char *allowed)
{
    return error_set(EPERM, "only %s go here; the layout is rows/ROW/F/Q and versions/ROW/F/Q/TIME",
                     allowed);
}

static int stat_directory(Node *node, Attributes *attributes)
{
    KeyPath path = key_node_path(node);
    int result = key_path_is_stored(node, &path, &attributes->time);
    if (result != 0)
        return MIN(result, 0);
    int64_t emptied = key_node_of(node)->time;
    if (emptied && clock_steady(clock_system()) - emptied < LINGER_TIME)
        return 0;
    return !node_is_in_view(node) && marks_reach(&table_directory_of(node)->marks, &path)
               ? 0
               : node_absent();
}

static int list_directory(Node *node, Listing **listing)
{
    KeyPath path = key_node_path(node);
    int result = path.depth == AT_TOP ? sweepers_note_listing(node) : 0;
    return result < 0 ? result : key_listing_open(node, &path, listing);
}

static int make_directory(Node *node, Slice name)
{
    KeyPath path = key_node_path(node);
    int result = key_node_check_changeable(node);
    if (result < 0)
        return result;
    if (holds_files(&path))
        return refuse_kind("files");
    Buffer key = {0};
    result = key_of_name(node, &path, name, &key);
    if (result >= 0 && path.depth == AT_ROW)
        result = family_check(table_of(node), name, NULL);
    if (result >= 0) {
        path = key_path_child(path, buffer_slice(&key));
        marks_add(&table_directory_of(node)->marks, &path);
    }
    buffer_free(&key);
    return result;
}

static int create_file(Node *node, Slice name, int flags, Node **child, Handle **handle)
{
    KeyPath path = key_node_path(node);
    if (!holds_files(&path))
        return refuse_kind("directories");
    int64_t time;
    int result = key_node_check_changeable(node);
    if (result >= 0 && path.in_versions)
        result = version_name_parse(name, &time);
    if (result >= 0)
        result = lookup_key(node, name, child);
    if (result < 0)
        return result;
    result = cell_file_create(*child, flags, handle);
    if (result < 0)
        node_release(*child);
    return result;
}

static int check_empty(Node *node)
{
    KeyPath path = key_node_path(node);
    int result = key_node_check_changeable(node);
    if (result >= 0)
        result = key_path_is_stored(node, &path, NULL);
    if (result == 0 && path.depth < AT_QUALIFIER) {
        Buffer child = {0};
        result = marks_next_child(&table_directory_of(node)->marks, &path, true, &child);
        buffer_free(&child);
    }
    return result > 0 ? -ENOTEMPTY : result;
}

static int remove_directory(Node *node)
{
    KeyPath path = key_node_path(node);
    marks_remove(&table_directory_of(node)->marks, &path);
    key_node_linger(node);
    return 0;
}

/* EXDEV makes mv copy the cells and delete the originals. */
static int rename_directory(Node *node, Node *directory, Slice name, bool replace)
{
    (void)directory, (void)name, (void)replace;
    int result = key_node_check_changeable(node);
    return result < 0 ? result : -EXDEV;
}

#define KEY_DIRECTORY                                                                              \
    .is_directory = true, .lookup = lookup_key, .list = list_directory,                            \
    .make_directory = make_directory, .create = create_file, .check_empty = check_empty

const NodeOps rows_directory = {KEY_DIRECTORY};
const NodeOps versions_directory = {KEY_DIRECTORY};

static const NodeOps key_directory_ops = {
    KEY_DIRECTORY,
    .stat = stat_directory,
    .destroy = key_node_destroy,
    .rename = rename_directory,
    .remove = remove_directory,
};
