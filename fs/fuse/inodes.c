#include "fs/fuse/inodes.h"

#include "engine/io/clock.h"
#include "fs/core/caller.h"

#include <fuse_lowlevel.h>

#define CONTENTION_TIME SECOND
#define SHARED_RETRY_TIME MINUTE
#define PRUNE_PAUSE (10 * MILLISECOND)

static guint hash_inode(gconstpointer inode)
{
    return (guint)(((const Inode *)inode)->node->ino >> 2);
}

static gboolean equal_inodes(gconstpointer a, gconstpointer b)
{
    const Node *first = ((const Inode *)a)->node;
    const Node *second = ((const Inode *)b)->node;
    return first->parent == second->parent && slice_equal(first->name, second->name);
}

void inodes_init(InodeTable *table, Node *root)
{
    *table = (InodeTable){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .root = {.node = root, .named = true},
        .named = g_hash_table_new(hash_inode, equal_inodes),
        .limit = SIZE_MAX,
        .crowded = PTHREAD_COND_INITIALIZER,
    };
}

void inodes_free(InodeTable *table)
{
    for (GList *link; (link = g_queue_pop_head_link(&table->all));) {
        Inode *inode = link->data;
        node_release(inode->node);
        free(inode);
    }
    g_hash_table_destroy(table->named);
}

Inode *inode_of_id(InodeTable *table, uint64_t id)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands back what it was given
    return id == FUSE_ROOT_ID ? &table->root : (Inode *)(uintptr_t)id;
}

uint64_t inode_id(const InodeTable *table, const Inode *inode)
{
    return inode == &table->root ? FUSE_ROOT_ID : (uintptr_t)inode;
}

/* ---- Names. The static functions need the lock. ---- */

static Inode *find_named(InodeTable *table, Node *directory, Slice name)
{
    Node wanted = {.parent = directory, .name = name, .ino = node_child_ino(directory, name)};
    return g_hash_table_lookup(table->named, &(Inode){.node = &wanted});
}

static void unname(InodeTable *table, Inode *inode)
{
    if (inode->named)
        g_hash_table_remove(table->named, inode);
    inode->named = false;
}

/* For a path's inode number, or a process. Sharing a slot only costs a few lookups. */
static int64_t *contention_of(InodeTable *table, uint64_t subject)
{
    return &table->contended_until[subject % CONTENTION_SLOTS];
}

static bool may_be_named(InodeTable *table, const Node *node)
{
    if (node->ops->is_directory || node->ops->is_generated)
        return node->ops->is_directory;
    return clock_steady(clock_system()) >=
           MAX(*contention_of(table, node->ino),
               *contention_of(table, (uint64_t)caller_current()->pid));
}

/* The named inode for a lookup to return, if there is one and it is fit to. One that is contended
 * stays named, since the kernel may yet use the name that it remembers for a rename. */
static Inode *find_usable(InodeTable *table, Node *directory, Slice name)
{
    Inode *inode = find_named(table, directory, name);
    if (inode && inode->node->gone)
        unname(table, inode);
    if (!inode || !inode->named || !may_be_named(table, inode->node))
        return NULL;
    inode->lookups++;
    return inode;
}

Node *inode_named_node(InodeTable *table, Inode *parent, Slice name)
{
    pthread_mutex_lock(&table->lock);
    Inode *inode = find_named(table, parent->node, name);
    Node *node = inode && !inode->node->gone ? node_retain(inode->node) : NULL;
    pthread_mutex_unlock(&table->lock);
    return node;
}

void inodes_expect_retry(InodeTable *table, pid_t process, bool shared)
{
    int64_t patience = shared ? SHARED_RETRY_TIME : CONTENTION_TIME;
    pthread_mutex_lock(&table->lock);
    *contention_of(table, (uint64_t)process) = clock_steady(clock_system()) + patience;
    pthread_mutex_unlock(&table->lock);
}

Inode *inode_find(InodeTable *table, Inode *parent, Slice name)
{
    pthread_mutex_lock(&table->lock);
    Inode *inode = find_usable(table, parent->node, name);
    pthread_mutex_unlock(&table->lock);
    return inode;
}

static Inode *add_inode(InodeTable *table, Inode *parent, Node *node)
{
    Inode *inode = NEW(Inode);
    inode->node = node;
    inode->parent = parent;
    inode->lookups = 1;
    inode->link.data = inode;
    inode->named = may_be_named(table, node) && !find_named(table, parent->node, node->name);
    if (inode->named)
        g_hash_table_add(table->named, inode);
    g_queue_push_tail_link(&table->all, &inode->link);
    if (table->all.length > table->limit)
        pthread_cond_signal(&table->crowded);
    return inode;
}

Inode *inode_add(InodeTable *table, Inode *parent, Node *node)
{
    pthread_mutex_lock(&table->lock);
    Inode *rival = find_usable(table, parent->node, node->name);
    Inode *inode = rival ? rival : add_inode(table, parent, node);
    pthread_mutex_unlock(&table->lock);
    if (rival)
        node_release(node);
    return inode;
}

Inode *inode_add_created(InodeTable *table, Inode *parent, Node *node)
{
    pthread_mutex_lock(&table->lock);
    Inode *previous = find_named(table, parent->node, node->name);
    if (previous)
        unname(table, previous);
    Inode *inode = add_inode(table, parent, node);
    pthread_mutex_unlock(&table->lock);
    return inode;
}

void inode_forget(InodeTable *table, Inode *inode, uint64_t lookups)
{
    if (inode == &table->root)
        return;
    pthread_mutex_lock(&table->lock);
    inode->lookups -= lookups;
    bool forgotten = !inode->lookups && !inode->files;
    if (forgotten) {
        unname(table, inode);
        g_queue_unlink(&table->all, &inode->link);
    }
    pthread_mutex_unlock(&table->lock);
    if (forgotten) {
        node_release(inode->node);
        free(inode);
    }
}

void inode_unname(InodeTable *table, Inode *parent, Slice name)
{
    pthread_mutex_lock(&table->lock);
    Inode *inode = find_named(table, parent->node, name);
    if (inode)
        unname(table, inode);
    pthread_mutex_unlock(&table->lock);
}

void inode_pin(InodeTable *table, Inode *inode)
{
    pthread_mutex_lock(&table->lock);
    inode->pinned = true;
    pthread_mutex_unlock(&table->lock);
}

/* ---- Open files ---- */

static OpenFile *add_file(Inode *inode, pid_t opener)
{
    OpenFile *file = NEW(OpenFile);
    *file = (OpenFile){inode, inode->files, opener, clock_wall(clock_system()),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    inode->files = file;
    inode->open_count++;
    return file;
}

OpenFile *inode_add_file(InodeTable *table, Inode *inode, pid_t opener)
{
    pthread_mutex_lock(&table->lock);
    OpenFile *file = add_file(inode, opener);
    pthread_mutex_unlock(&table->lock);
    return file;
}

OpenFile *inode_try_add_file(InodeTable *table, Inode *inode, pid_t opener)
{
    OpenFile *file = NULL;
    pthread_mutex_lock(&table->lock);
    /* One who comes back has no other way in: the path was /proc/PID/fd/N. */
    bool came_back = inode->has_turned_away && inode->turned_away == opener;
    if (!inode->files || inode->node->ops->is_generated || came_back) {
        file = add_file(inode, opener);
    } else {
        inode->has_turned_away = true;
        inode->turned_away = opener;
        *contention_of(table, inode->node->ino) = clock_steady(clock_system()) + CONTENTION_TIME;
    }
    pthread_mutex_unlock(&table->lock);
    return file;
}

void inode_set_handle(InodeTable *table, OpenFile *file, Handle *handle)
{
    pthread_mutex_lock(&table->lock);
    file->handle = handle;
    pthread_mutex_unlock(&table->lock);
}

void inode_remove_file(InodeTable *table, OpenFile *file)
{
    pthread_mutex_lock(&table->lock);
    OpenFile **link = &file->inode->files;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    pthread_mutex_unlock(&table->lock);
    free(file);
}

OpenState inode_open_state(InodeTable *table, Inode *inode)
{
    pthread_mutex_lock(&table->lock);
    const OpenFile *file = inode->files;
    OpenState state = {0};
    if (file && (file->handle || inode->node->ops->is_directory)) {
        state.is_open = true;
        state.opener = file->opener;
        state.time = file->time;
        state.has_size = file->handle && file->handle->ops->size;
        state.size = state.has_size ? file->handle->ops->size(file->handle) : 0;
    }
    pthread_mutex_unlock(&table->lock);
    return state;
}

/* ---- Pruning ---- */

/* Asks the kernel to forget the oldest inode, unless something is below it or uses it. */
static void prune_oldest(InodeTable *table, Buffer *name)
{
    GList *link = g_queue_pop_head_link(&table->all);
    g_queue_push_tail_link(&table->all, link);
    const Inode *inode = link->data;
    if (inode->pinned || inode->files || inode->node->references > 1)
        return;
    uint64_t parent = inode_id(table, inode->parent);
    buffer_assign(name, inode->node->name);
    pthread_mutex_unlock(&table->lock); /* the kernel waits for requests in that directory */
    fuse_lowlevel_notify_inval_entry(table->session, parent, buffer_text(name), name->len);
    pthread_mutex_lock(&table->lock);
}

static void *prune(void *argument)
{
    InodeTable *table = argument;
    Buffer name = {0};
    pthread_mutex_lock(&table->lock);
    while (table->pruning) {
        if (table->all.length <= table->limit) {
            pthread_cond_wait(&table->crowded, &table->lock);
            continue;
        }
        for (size_t left = table->all.length / 4; left && table->all.length; left--)
            prune_oldest(table, &name);
        pthread_mutex_unlock(&table->lock);
        g_usleep(PRUNE_PAUSE); /* for the kernel to say what it has forgotten */
        pthread_mutex_lock(&table->lock);
        if (table->pruning)
            pthread_cond_wait(&table->crowded, &table->lock);
    }
    pthread_mutex_unlock(&table->lock);
    buffer_free(&name);
    return NULL;
}

int inodes_start_pruning(InodeTable *table, struct fuse_session *session, size_t limit)
{
    table->session = session;
    table->limit = limit;
    table->pruning = true;
    errno = pthread_create(&table->pruner, NULL, prune, table);
    return errno ? error_from_errno("starting a thread") : 0;
}

void inodes_stop_pruning(InodeTable *table)
{
    pthread_mutex_lock(&table->lock);
    table->pruning = false;
    pthread_cond_signal(&table->crowded);
    pthread_mutex_unlock(&table->lock);
    pthread_join(table->pruner, NULL);
}
