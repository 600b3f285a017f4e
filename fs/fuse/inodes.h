/*
 * The kernel's inodes. Each stands for a node, and its address is its id.
 *
 * A path normally has one inode, which is "named": lookups find it, and the kernel may remember it
 * and so save a round trip. But the kernel keeps a size, a page cache and a write lock for each
 * inode, which two opens of a file here must not share, since each has its own snapshot. So the
 * second open of an inode is turned away with ESTALE, which makes the kernel look the path up
 * again, and for a while each lookup of that path gets an inode of its own. Generated files always
 * do. st_ino comes from the path, so nobody can tell.
 *
 * The kernel forgets inodes only when it is short of memory. Past a limit, a thread asks it to.
 */
#pragma once

#include "fs/core/node.h"

#include <glib.h>
#include <pthread.h>

struct fuse_session;

typedef struct Inode Inode;
typedef struct OpenFile OpenFile;

/* An open file or directory. Its address is its FUSE handle. */
struct OpenFile {
    Inode *inode;
    OpenFile *next; /* of the same inode */
    pid_t opener;
    int64_t time;         /* of the open */
    pthread_mutex_t lock; /* held during calls on `handle` or `listing` */
    Handle *handle;
    Listing *listing;
    Buffer entries;        /* encoded, and not yet known to have been received */
    uint64_t first_offset; /* the offset that they follow */
    uint64_t last_offset;
    bool ended;
};

struct Inode {
    Node *node;
    Inode *parent; /* only as an id */
    /* No more than the size that the kernel has, which is where splice(2) stops. */
    _Atomic uint64_t kernel_size;
    _Atomic uint64_t preloaded_size; /* or 0; see page_cache.h */
    _Atomic uint64_t open_count;     /* ever */

    /* The rest belongs to the table. */
    GList link;
    OpenFile *files;
    uint64_t lookups;
    pid_t turned_away; /* the latest opener that was */
    bool has_turned_away;
    atomic_bool named;
    bool pinned;
};

enum { CONTENTION_SLOTS = 1021 };

typedef struct InodeTable {
    pthread_mutex_t lock;
    Inode root;
    GHashTable *named; /* a set, by parent and name */
    GQueue all;        /* oldest first */
    int64_t contended_until[CONTENTION_SLOTS];

    size_t limit;
    struct fuse_session *session;
    pthread_t pruner;
    pthread_cond_t crowded;
    bool pruning;
} InodeTable;

void inodes_init(InodeTable *table, Node *root);
void inodes_free(InodeTable *table);

int inodes_start_pruning(InodeTable *table, struct fuse_session *session, size_t limit);

/* The kernel may need requests served before this returns. */
void inodes_stop_pruning(InodeTable *table);

Inode *inode_of_id(InodeTable *table, uint64_t id);
uint64_t inode_id(const InodeTable *table, const Inode *inode);

/* These count a lookup, to be undone by inode_forget(). The first gives NULL if no inode will do.
 * The others take the node over; inode_add() drops it if a racing lookup has added one. */
Inode *inode_find(InodeTable *table, Inode *parent, Slice name);
Inode *inode_add(InodeTable *table, Inode *parent, Node *node);
Inode *inode_add_created(InodeTable *table, Inode *parent, Node *node);

void inode_forget(InodeTable *table, Inode *inode, uint64_t lookups);

/* The node of the name's inode, retained, or NULL. */
Node *inode_named_node(InodeTable *table, Inode *parent, Slice name);

/* The process was told ESTALE. The kernel tries again only once, so that try must not be turned
 * away: for a while the process's lookups get inodes of their own. The while is longer in a shared
 * store, where each name on the way takes a round trip. */
void inodes_expect_retry(InodeTable *table, pid_t process, bool shared);

/* The next lookup of this name gets a new inode. */
void inode_unname(InodeTable *table, Inode *parent, Slice name);

/* Keeps a process's working directory from being pruned. */
void inode_pin(InodeTable *table, Inode *inode);

__attribute__((returns_nonnull)) OpenFile *inode_add_file(InodeTable *table, Inode *inode,
                                                          pid_t opener);

/* The same, but NULL if the inode is in use and the opener should look the path up again. */
OpenFile *inode_try_add_file(InodeTable *table, Inode *inode, pid_t opener);

void inode_set_handle(InodeTable *table, OpenFile *file, Handle *handle);
void inode_remove_file(InodeTable *table, OpenFile *file);

/* What stat(2) needs to know of an inode's latest open. */
typedef struct OpenState {
    bool is_open;
    pid_t opener;
    int64_t time;
    bool has_size;
    uint64_t size;
} OpenState;

OpenState inode_open_state(InodeTable *table, Inode *inode);

static inline OpenFile *open_file_of(uint64_t fuse_handle)
{
    return (OpenFile *)(uintptr_t)fuse_handle; // NOLINT(performance-no-int-to-ptr): FUSE's way
}
