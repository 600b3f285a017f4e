#include "fs/core/node.h"

#include "engine/base/hash.h"
#include "fs/core/tree.h"

Node *node_new(Node *parent, Slice name, const NodeOps *ops, size_t size)
{
    Node *node = memory_zeroed(1, size + name.len + 1);
    char *name_copy = (char *)node + size;
    bytes_copy(name_copy, name);
    node->ops = ops;
    node->name = (Slice){name_copy, name.len};
    node->ino = parent ? node_child_ino(parent, name) : 1;
    node->references = 1;
    if (parent) {
        node->tree = parent->tree;
        node->parent = node_retain(parent);
    }
    return node;
}

Node *node_retain(Node *node)
{
    reference_take(&node->references);
    return node;
}

void node_release(Node *node)
{
    while (node && reference_drop(&node->references)) {
        Node *parent = node->parent;
        if (node->ops->destroy)
            node->ops->destroy(node);
        free(node);
        node = parent;
    }
}

Node *node_ancestor(Node *node, const NodeOps *ops)
{
    while (node && node->ops != ops)
        node = node->parent;
    return node;
}

void node_path(const Node *node, Buffer *out)
{
    size_t len = 0;
    for (const Node *step = node; step->parent; step = step->parent)
        len += step->name.len + (step != node);
    char *to = buffer_reserve(out, len) + len;
    out->len += len;
    for (const Node *step = node; step->parent; step = step->parent) {
        if (step != node)
            *--to = '/';
        to -= step->name.len;
        bytes_copy(to, step->name);
    }
}

uint64_t node_child_ino(const Node *directory, Slice name)
{
    return hash_seeded(name, directory->ino) >> 1 | 2; /* positive if signed, and never 0 or 1 */
}

void node_mark_gone(Node *node)
{
    node->gone = true;
}

bool node_is_gone(const Node *node)
{
    while (node && !node->gone)
        node = node->parent;
    return node != NULL;
}

static const Entry *find_entry(const Node *directory, Slice name)
{
    for (const Entry *entry = directory->ops->entries; entry && entry->name; entry++) {
        if (slice_is(name, entry->name))
            return entry;
    }
    return NULL;
}

int node_lookup(Node *directory, Slice name, Node **child)
{
    const Entry *entry = find_entry(directory, name);
    if (entry) {
        *child = node_new(directory, name, entry->ops, sizeof(Node));
        return 0;
    }
    return directory->ops->lookup ? directory->ops->lookup(directory, name, child) : node_absent();
}

int node_stat(Node *node, Attributes *attributes)
{
    *attributes = (Attributes){.time = node->tree->start_time};
    return node->ops->stat ? node->ops->stat(node, attributes) : 0;
}

int node_list(Node *directory, Listing **listing)
{
    Listing *rest = NULL;
    int result = directory->ops->list ? directory->ops->list(directory, &rest) : 0;
    if (result < 0)
        return result;
    const Entry *entries = directory->ops->entries;
    bool shared = store_traits(directory->tree->store).shared;
    *listing = entries || !rest ? listing_of_entries(entries, shared, rest) : rest;
    return 0;
}

int node_make_directory(Node *directory, Slice name)
{
    if (!directory->ops->make_directory)
        return error_set(EPERM, "no directory can be made here; see README");
    return directory->ops->make_directory(directory, name);
}

int node_create(Node *directory, Slice name, int flags, Node **child, Handle **handle)
{
    if (!directory->ops->create)
        return error_set(EPERM, "no file can be made here; see README");
    return directory->ops->create(directory, name, flags, child, handle);
}

int node_open(Node *file, int flags, Handle **handle)
{
    if (!file->ops->open)
        return error_set(EPERM, "it cannot be opened");
    return file->ops->open(file, flags, handle);
}

int node_rename(Node *node, Node *directory, Slice name, bool replace)
{
    if (!node->ops->rename)
        return error_set(EPERM, "it cannot be renamed");
    return node->ops->rename(node, directory, name, replace);
}

int node_remove(Node *node)
{
    int result = node->ops->check_empty ? node->ops->check_empty(node) : 0;
    if (result < 0 || !node->ops->remove)
        return result;
    result = node->ops->remove(node);
    if (result >= 0)
        node_mark_gone(node);
    return result;
}
