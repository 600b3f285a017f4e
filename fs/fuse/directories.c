/*
 * Requests about open directories. An offset counts the entries before it, in the one Listing that
 * the open directory reads from start to end; so deleting entries meanwhile shifts nothing.
 */
#include "engine/base/cancel.h"
#include "fs/fuse/session.h"

#include <linux/fuse.h>

static void restart(OpenFile *directory)
{
    listing_close(directory->listing);
    directory->listing = NULL;
    directory->entries.len = 0;
    directory->first_offset = directory->last_offset = 0;
}

void directory_close(Mount *mount, OpenFile *file)
{
    pthread_mutex_lock(&file->lock);
    restart(file);
    buffer_free(&file->entries);
    pthread_mutex_unlock(&file->lock);
    inode_remove_file(&mount->inodes, file);
}

static void serve_opendir(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    Attributes attributes;
    int result = call_check_path(&call);
    if (result >= 0)
        result = node_stat(call.node, &attributes);
    if (!call_end(&call, result))
        return;
    OpenFile *directory = inode_add_file(&call.mount->inodes, call.inode, caller_current()->pid);
    info->fh = (uintptr_t)directory;
    if (fuse_reply_open(request, info) != 0)
        directory_close(call.mount, directory);
}

static void add_entry(OpenFile *directory, ListedName listed, uint64_t ino)
{
    size_t len = FUSE_DIRENT_ALIGN(FUSE_NAME_OFFSET + listed.name.len);
    char *to = buffer_reserve(&directory->entries, len);
    memset(to + len - sizeof(uint64_t), 0, sizeof(uint64_t));
    struct fuse_dirent entry = {ino, ++directory->last_offset, (uint32_t)listed.name.len,
                                (listed.is_directory ? S_IFDIR : S_IFREG) >> 12};
    memcpy(to, &entry, FUSE_NAME_OFFSET);
    bytes_copy(to + FUSE_NAME_OFFSET, listed.name);
    directory->entries.len += len;
}

/* The kernel takes what fits its caller's buffer, and says how far it got by the next offset. */
static void drop_received(OpenFile *directory, uint64_t offset)
{
    size_t len = offset >= directory->last_offset ? directory->entries.len : 0;
    for (uint64_t at = directory->first_offset; at < offset && len < directory->entries.len; at++) {
        struct fuse_dirent entry;
        memcpy(&entry, directory->entries.data + len, FUSE_NAME_OFFSET);
        len += FUSE_DIRENT_SIZE(&entry);
    }
    buffer_consume(&directory->entries, len);
    directory->first_offset = MIN(offset, directory->last_offset);
}

static int start_listing(OpenFile *directory, Node *node)
{
    restart(directory);
    add_entry(directory, (ListedName){SLICE("."), true}, node->ino);
    add_entry(directory, (ListedName){SLICE(".."), true}, node->parent ? node->parent->ino : 1);
    return node_list(node, &directory->listing);
}

/* Leaves in `entries` what follows `offset`: `len` bytes or more, unless the listing ends. */
static int read_entries(OpenFile *directory, Node *node, uint64_t offset, size_t len)
{
    if (!directory->listing || offset < directory->first_offset || !offset) {
        int result = start_listing(directory, node);
        if (result < 0)
            return result;
        directory->ended = false;
    }
    drop_received(directory, offset);
    while (!directory->ended && directory->entries.len < len) {
        ListedName listed;
        int result = directory->listing->next(directory->listing, &listed);
        if (result < 0)
            return result;
        directory->ended = !result;
        if (result)
            add_entry(directory, listed, node_child_ino(node, listed.name));
        if (directory->last_offset <= offset)
            drop_received(directory, offset);
    }
    return 0;
}

static void serve_readdir(fuse_req_t request, fuse_ino_t id, size_t len, off_t offset,
                          struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    OpenFile *directory = open_file_of(info->fh);
    pthread_mutex_lock(&directory->lock);
    cancel_watch(&caller_current()->cancelled);
    int result = read_entries(directory, call.node, (uint64_t)offset, len);
    cancel_watch(NULL);
    if (result < 0)
        restart(directory);
    if (call_end(&call, result)) /* the kernel ignores an entry that is cut */
        fuse_reply_buf(request, directory->entries.data, MIN(len, directory->entries.len));
    pthread_mutex_unlock(&directory->lock);
}

static void serve_releasedir(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    directory_close(call.mount, open_file_of(info->fh));
    call_reply(&call, 0);
}

static void serve_fsyncdir(fuse_req_t request, fuse_ino_t id, int data_only,
                           struct fuse_file_info *info)
{
    (void)data_only;
    (void)info;
    Call call = call_begin(request, id, NULL);
    call_reply(&call, store_sync(call.mount->tree->store));
}

void directories_register(struct fuse_lowlevel_ops *ops)
{
    ops->opendir = serve_opendir;
    ops->readdir = serve_readdir;
    ops->releasedir = serve_releasedir;
    ops->fsyncdir = serve_fsyncdir;
}
