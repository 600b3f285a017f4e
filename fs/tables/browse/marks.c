#include "fs/tables/browse/marks.h"

#include "fs/tables/probe.h"

enum { MARKS_KEPT = 50000 };

static gint compare_paths(gconstpointer first, gconstpointer second, gpointer unused)
{
    (void)unused;
    const KeyPath *a = first;
    const KeyPath *b = second;
    int order = a->in_versions - b->in_versions;
    for (size_t i = 0; !order && i < MIN(a->depth, b->depth); i++)
        order = slice_compare(a->keys[i], b->keys[i]);
    return order ? order : (int)a->depth - (int)b->depth;
}

static bool is_within(const KeyPath *path, const KeyPath *ancestor)
{
    KeyPath cut = *path;
    cut.depth = MIN(path->depth, ancestor->depth);
    return compare_paths(&cut, ancestor, NULL) == 0;
}

void marks_init(Marks *marks)
{
    *marks = (Marks){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .paths = g_tree_new_full(compare_paths, NULL, free, NULL)};
}

void marks_free(Marks *marks)
{
    g_tree_destroy(marks->paths);
}

void marks_add(Marks *marks, const KeyPath *path)
{
    size_t len = 0;
    for (size_t i = 0; i < path->depth; i++)
        len += path->keys[i].len;
    KeyPath *copy = memory_alloc(sizeof *copy + len);
    *copy = *path;
    char *to = (char *)(copy + 1);
    for (size_t i = 0; i < path->depth; i++) {
        copy->keys[i].data = to;
        to = bytes_copy(to, path->keys[i]);
    }
    pthread_mutex_lock(&marks->lock);
    g_tree_insert(marks->paths, copy, NULL);
    pthread_mutex_unlock(&marks->lock);
}

void marks_remove(Marks *marks, const KeyPath *path)
{
    pthread_mutex_lock(&marks->lock);
    g_tree_remove(marks->paths, path);
    event_broadcast(&marks->removed);
    pthread_mutex_unlock(&marks->lock);
}

void marks_settle(Marks *marks, const KeyPath *cell)
{
    KeyPath path = *cell;
    pthread_mutex_lock(&marks->lock);
    g_tree_remove(marks->paths, &path);
    bool crowded = g_tree_nnodes(marks->paths) > MARKS_KEPT;
    while (crowded && --path.depth > AT_TOP)
        g_tree_remove(marks->paths, &path);
    event_broadcast(&marks->removed);
    pthread_mutex_unlock(&marks->lock);
}

/* Needs the lock. The first mark at or below `ancestor` that is not before `from`, or NULL. */
static const KeyPath *find_within(Marks *marks, const KeyPath *ancestor, const KeyPath *from)
{
    GTreeNode *found = g_tree_lower_bound(marks->paths, from);
    const KeyPath *path = found ? g_tree_node_key(found) : NULL;
    return path && is_within(path, ancestor) ? path : NULL;
}

void marks_remove_row(Marks *marks, Slice row)
{
    pthread_mutex_lock(&marks->lock);
    for (int in_versions = 0; in_versions < 2; in_versions++) {
        KeyPath top = {in_versions, AT_ROW, {row}};
        for (const KeyPath *path; (path = find_within(marks, &top, &top));)
            g_tree_remove(marks->paths, path);
    }
    pthread_mutex_unlock(&marks->lock);
}

/* Removes the marks in `family` or, if that is empty, in the rows that `scan` admits. */
static void remove_matching(Marks *marks, Slice family, const Scan *scan)
{
    VECTOR(const KeyPath *) doomed = {0};
    pthread_mutex_lock(&marks->lock);
    for (GTreeNode *at = g_tree_node_first(marks->paths); at; at = g_tree_node_next(at)) {
        const KeyPath *path = g_tree_node_key(at);
        if (family.len ? path->depth >= AT_FAMILY && slice_equal(path->keys[1], family)
                       : scan_admits_row(scan, path->keys[0]) > 0)
            vector_push(&doomed, path);
    }
    for (size_t i = 0; i < doomed.count; i++)
        g_tree_remove(marks->paths, doomed.items[i]);
    pthread_mutex_unlock(&marks->lock);
    vector_free(&doomed);
}

void marks_remove_rows(Marks *marks, const Scan *scan)
{
    remove_matching(marks, SLICE_EMPTY, scan);
}

void marks_remove_family(Marks *marks, Slice family)
{
    remove_matching(marks, family, &(Scan){0});
}

bool marks_reach(Marks *marks, const KeyPath *path)
{
    pthread_mutex_lock(&marks->lock);
    bool found = find_within(marks, path, path);
    pthread_mutex_unlock(&marks->lock);
    return found;
}

bool marks_next_child(Marks *marks, const KeyPath *path, bool first, Buffer *key)
{
    if (first)
        key->len = 0;
    else
        buffer_append_byte(key, '\0');
    KeyPath from = key_path_child(*path, buffer_slice(key));
    pthread_mutex_lock(&marks->lock);
    const KeyPath *found = find_within(marks, path, &from);
    if (found)
        buffer_assign(key, found->keys[path->depth]);
    pthread_mutex_unlock(&marks->lock);
    return found;
}

bool marks_await_removal(Marks *marks, const KeyPath *path, int64_t deadline)
{
    int result = 0;
    pthread_mutex_lock(&marks->lock);
    while (result >= 0 && g_tree_lookup_node(marks->paths, path))
        result = event_wait(&marks->removed, &marks->lock, deadline);
    pthread_mutex_unlock(&marks->lock);
    return result >= 0;
}
