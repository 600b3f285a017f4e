/* The nodes below rows/ and versions/, each of which stands for one key. */
#pragma once

#include "fs/core/node.h"
#include "fs/tables/browse/key_path.h"

typedef struct KeyNode {
    Node node;
    Slice key; /* the name itself where the two are alike, else owned */
    /* For a version, its time. For a directory, when it last lost an entry, on the steady clock. */
    _Atomic int64_t time;
} KeyNode;

extern const NodeOps cell_ops;
extern const NodeOps version_ops;

static inline KeyNode *key_node_of(Node *node)
{
    return CONTAINER_OF(node, KeyNode, node);
}

void key_node_destroy(Node *node);

/* The keys of a node from rows/ or versions/ down. A version has those of its directory. */
KeyPath key_node_path(Node *node);

/* Appends the key that `name` stands for in the directory at `path`. */
int key_of_name(Node *node, const KeyPath *path, Slice name, Buffer *key);

/* Keeps the directories above a removed node for a moment, so that `rm -r` can remove them. */
void key_node_linger(Node *removed);

/* Refuses a change under a view. */
int key_node_check_changeable(const Node *node);

/* From key_listing.c: the names in the directory at `path`. */
int key_listing_open(Node *node, const KeyPath *path, Listing **listing);

/* From cell_file.c: opens a cell or a version that does not exist yet. */
int cell_file_create(Node *file, int flags, Handle **handle);
