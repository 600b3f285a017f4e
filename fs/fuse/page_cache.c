#include "fs/fuse/page_cache.h"

#include "fs/fuse/loop.h"

#define PRELOAD_BYTES_MAX (128 * KIB)

/* Storing bytes also raises the kernel's size to their end. */
static bool store(Mount *mount, Inode *inode, uint64_t offset, Slice bytes)
{
    struct fuse_bufvec buffer = FUSE_BUFVEC_INIT(bytes.len);
    buffer.buf[0].mem = (char *)bytes.data;
    if (fuse_lowlevel_notify_store(mount->session, inode_id(&mount->inodes, inode), (off_t)offset,
                                   &buffer, 0) != 0)
        return false;
    inode->kernel_size = offset + bytes.len;
    return true;
}

static bool preload(Mount *mount, OpenFile *file, uint64_t size)
{
    Inode *inode = file->inode;
    Handle *handle = file->handle;
    if (!inode->node->ops->is_generated || handle->is_stream || size > PRELOAD_BYTES_MAX || !size ||
        inode->open_count > 1)
        return false;
    ReadRequest whole = {0, loop_reply_space(size), size, false};
    if (handle->ops->read(handle, &whole) != (ssize_t)size ||
        !store(mount, inode, 0, (Slice){whole.to, size}))
        return false;
    inode->preloaded_size = size;
    return true;
}

void page_cache_prepare(Mount *mount, OpenFile *file, struct fuse_file_info *info)
{
    Inode *inode = file->inode;
    uint64_t size = file->handle->ops->size ? file->handle->ops->size(file->handle) : 0;
    if (!flags_write(info->flags) && (inode->preloaded_size || preload(mount, file, size))) {
        info->keep_cache = true;
        info->direct_io = false;
    } else if (size > inode->kernel_size) {
        store(mount, inode, size - 1, SLICE("\0")); /* which the open then discards */
    }
}

void page_cache_release(Mount *mount, Inode *inode)
{
    if (inode->preloaded_size && !inode_open_state(&mount->inodes, inode).is_open) {
        inode->preloaded_size = 0;
        fuse_lowlevel_notify_inval_inode(mount->session, inode_id(&mount->inodes, inode), 0, 0);
    }
}
