#include "tests/unit/fs/tree_rig.h"

#include "engine/lsm/lsm.h"
#include "tests/unit/require.h"

static void make_directory(TreeRig *rig, Slice parent, Slice name)
{
    Node *node = NULL;
    require(tree_rig_lookup(rig, parent, &node) >= 0);
    require(node_make_directory(node, name) >= 0);
    node_release(node);
}

void tree_rig_open(TreeRig *rig)
{
    rig->disk = sim_disk_new();
    manual_clock_init(&rig->clock, 1704067200 * SECOND);
    LsmOptions options = {sim_disk_as_disk(rig->disk), &rig->clock.clock, .memory = 128 * MIB};
    require(lsm_open(&options, &rig->store) >= 0);
    require(tree_open(rig->store, &rig->tree) >= 0);
    make_directory(rig, SLICE("tables"), SLICE("t"));
    make_directory(rig, SLICE("tables/t/families"), SLICE("f"));
    make_directory(rig, SLICE("tables/t/families"), SLICE("g"));
}

void tree_rig_close(TreeRig *rig)
{
    require(tree_close(rig->tree) >= 0);
    require(store_close(rig->store) >= 0);
    sim_disk_free(rig->disk);
}

int tree_rig_lookup(TreeRig *rig, Slice path, Node **node)
{
    *node = node_retain(rig->tree->root);
    int result = 0;
    while (path.len && result >= 0) {
        Slice name;
        Node *child = NULL;
        slice_cut(&path, '/', &name);
        result =
            (*node)->ops->is_directory && name.len ? node_lookup(*node, name, &child) : -ENOTDIR;
        node_release(*node);
        *node = child;
    }
    return result;
}

static int read_to_end(Handle *handle, Buffer *contents)
{
    enum { STEP = 100000 };
    for (uint64_t offset = 0;;) {
        ssize_t len = handle->ops->read(
            handle, &(ReadRequest){offset, buffer_reserve(contents, STEP), STEP, false});
        if (len <= 0)
            return (int)len;
        contents->len += (size_t)len;
        offset += (size_t)len;
    }
}

static int open_for_writing(Node **file, Handle **handle)
{
    if (node_stat(*file, &(Attributes){0}) != -ENOENT)
        return node_open(*file, O_RDWR | O_TRUNC, handle);
    Node *created = NULL;
    int result = node_create((*file)->parent, (*file)->name, O_RDWR, &created, handle);
    if (result >= 0) {
        node_release(*file);
        *file = created;
    }
    return result;
}

int tree_rig_write(TreeRig *rig, const char *path, Slice bytes, size_t step, Buffer *replies)
{
    Node *file = NULL;
    Handle *handle = NULL;
    Failure failure = {0};
    int result = tree_rig_lookup(rig, slice_of(path), &file);
    failure_keep(&failure, result < 0 ? result : open_for_writing(&file, &handle));
    for (size_t at = 0; handle && at < bytes.len; at += MIN(step, bytes.len))
        failure_keep(&failure,
                     handle->ops->write(handle, at, slice_head(slice_skip(bytes, at), step)));
    if (handle && replies)
        failure_keep(&failure, read_to_end(handle, replies));
    if (handle && handle->ops->settle && handle->ops->settle(handle) < 0)
        node_report(file);
    if (handle)
        handle->ops->close(handle);
    node_release(file);
    return failure_raise(&failure);
}

int tree_rig_read(TreeRig *rig, Slice path, Buffer *contents)
{
    Node *file = NULL;
    Handle *handle = NULL;
    contents->len = 0;
    int result = tree_rig_lookup(rig, path, &file);
    if (result >= 0)
        result = node_open(file, O_RDONLY, &handle);
    if (handle) {
        result = read_to_end(handle, contents);
        handle->ops->close(handle);
    }
    node_release(file);
    return result;
}
