/* What all the nodes of one mount share. */
#pragma once

#include "engine/store.h"
#include "fs/core/error_log.h"
#include "fs/core/node.h"
#include "fs/core/task.h"

struct Tree {
    Store *store;
    Node *root;
    int64_t start_time;
    ErrorLog errors;
    TaskPool tasks;
    atomic_size_t buffered; /* bytes that open files hold; see tree_charge() */
    _Atomic uint64_t records_stored;
    _Atomic uint64_t records_refused;
};

/* A directory of the root with state of its own. fs/root.c has the table of them. */
typedef struct Subtree {
    const char *name;
    /* Makes the directory's node, which lasts as long as the mount. */
    int (*start)(Node *root, Slice name, Node **directory);
    /* Optional: appends Prometheus text to `stats`. */
    void (*metrics)(Node *directory, Buffer *out);
    /* Optional: called once every file is closed, before the store is. */
    int (*stop)(Node *directory);
} Subtree;

/* Writes this thread's latest failure to `errors`, under the node's path. For a failure that is
 * not returned to the FUSE layer, which reports the others. */
void node_report(const Node *node);
void node_report_child(const Node *directory, Slice name);

/* Moves an open file's charge on the memory budget from `*charged` to `bytes`. */
void tree_charge(Tree *tree, size_t *charged, size_t bytes);

/* Whether open files hold more than their share, so that each should keep as little as it can. */
bool tree_is_short_of_memory(Tree *tree);
