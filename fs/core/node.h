/*
 * Nodes: the files and directories of the tree, with no word of FUSE. A kind of node is a NodeOps;
 * fs/files/ has ready-made kinds of file.
 *
 * The kernel remembers names for as long as it likes, but never attributes or absences, so every
 * use of a name ends in a call here. A kind therefore invalidates nothing: it answers each call
 * from what is stored now. Any call may come from any thread, and several at once.
 *
 * A failure with a message (error_set) is a refusal, and is written to `errors`. One without, such
 * as node_absent(), is only an answer.
 */
#pragma once

#include "engine/base/buffer.h"
#include "engine/base/error.h"
#include "engine/base/references.h"
#include "fs/core/handle.h"
#include "fs/core/listing.h"

typedef struct Node Node;
typedef struct NodeOps NodeOps;
typedef struct Tree Tree;

typedef struct Attributes {
    uint64_t size;
    int64_t time; /* microseconds; preset to the time of the mount */
} Attributes;

/* A built-in name. Its node is a bare Node, which finds its subject with node_ancestor(). */
struct Entry {
    const char *name;
    const NodeOps *ops;
    bool unlisted;
    bool embedded_only; /* unlisted in a shared store, where it would only stop cp -r */
};

/* Every function is optional. */
struct NodeOps {
    bool is_directory;
    bool is_view; /* its name is an `option=value` segment; see view.h */
    /* A file whose size takes work to find: stat() is called only when a user asks, not to learn
     * whether it exists, and each open gets a kernel inode of its own. */
    bool is_generated;

    /* node_absent() if it does not exist (any longer). */
    int (*stat)(Node *node, Attributes *attributes);
    /* Frees what the node owns, but not the node. */
    void (*destroy)(Node *node);

    /* ---- Directories ---- */

    /* Built-in names, listed first and in this order. Ends with a NULL name. Removing one succeeds
     * and changes nothing, unless its `check_empty` objects. */
    const Entry *entries;
    /* Makes the node for any other name, with node_new(). Its stat() is called next. */
    int (*lookup)(Node *directory, Slice name, Node **child);
    int (*list)(Node *directory, Listing **listing);
    int (*make_directory)(Node *directory, Slice name);
    /* Makes a node for a file that lookup() did not find, and opens it with open(2)'s flags. */
    int (*create)(Node *directory, Slice name, int flags, Node **child, Handle **handle);
    /* -ENOTEMPTY if it holds data. Asked before any directory is removed. */
    int (*check_empty)(Node *directory);

    /* ---- Files ---- */

    int (*open)(Node *file, int flags, Handle **handle);
    int (*rename)(Node *file, Node *directory, Slice name, bool replace);

    /* unlink or rmdir. Without it, removing the node succeeds and changes nothing. */
    int (*remove)(Node *node);
};

/* The first member of each kind's own structure. These fields never change. */
struct Node {
    const NodeOps *ops;
    Tree *tree;
    Node *parent; /* retained; NULL for the root */
    Slice name;   /* with a NUL after it */
    uint64_t ino; /* a hash of the path */
    atomic_size_t references;
    atomic_bool gone;
};

/* `size` zeroed bytes that start with a Node, which has one reference. */
__attribute__((returns_nonnull)) Node *node_new(Node *parent, Slice name, const NodeOps *ops,
                                                size_t size);
#define NODE_NEW(type, parent, name, ops) ((type *)node_new((parent), (name), (ops), sizeof(type)))

Node *node_retain(Node *node);
void node_release(Node *node); /* accepts NULL */

/* The nearest of the node and its ancestors that is of this kind, or NULL. */
Node *node_ancestor(Node *node, const NodeOps *ops);

/* Appends the path from the root, with no leading slash. */
void node_path(const Node *node, Buffer *out);

uint64_t node_child_ino(const Node *directory, Slice name);

/* Says that the node's subject was dropped: paths through it are looked up afresh. Removal does
 * this itself; a `drop` command must call it. */
void node_mark_gone(Node *node);

/* Whether the node or an ancestor was marked. */
bool node_is_gone(const Node *node);

/* -ENOENT with no message. */
static inline int node_absent(void)
{
    error_clear();
    return -ENOENT;
}

/* ---- What the FUSE layer and tests call: the ops, with built-in names and defaults. ---- */

int node_lookup(Node *directory, Slice name, Node **child);
int node_stat(Node *node, Attributes *attributes);
int node_list(Node *directory, Listing **listing);
int node_make_directory(Node *directory, Slice name);
int node_create(Node *directory, Slice name, int flags, Node **child, Handle **handle);
int node_open(Node *file, int flags, Handle **handle);
int node_rename(Node *node, Node *directory, Slice name, bool replace);
int node_remove(Node *node);
