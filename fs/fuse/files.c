/* Requests about open files. */
#include "fs/fuse/loop.h"
#include "fs/fuse/page_cache.h"

#include <sys/file.h>

static void close_file(Mount *mount, OpenFile *file)
{
    Handle *handle = file->handle;
    locks_release(&mount->locks, file);
    inode_remove_file(&mount->inodes, file);
    if (handle)
        handle->ops->close(handle);
}

static void settle_file(OpenFile *file)
{
    Handle *handle = file->handle;
    pthread_mutex_lock(&file->lock);
    if (handle->ops->settle && handle->ops->settle(handle) < 0 && *error_message())
        node_report(file->inode->node);
    pthread_mutex_unlock(&file->lock);
}

void file_close_at_exit(Mount *mount, OpenFile *file)
{
    if (mount->unmounted)
        settle_file(file);
    close_file(mount, file);
}

static void describe_open(Mount *mount, OpenFile *file, Handle *handle, struct fuse_file_info *info)
{
    inode_set_handle(&mount->inodes, file, handle);
    info->fh = (uintptr_t)file;
    info->direct_io = true;
    info->nonseekable = handle->is_stream;
    info->noflush = !handle->ops->flush || !flags_write(info->flags);
    if (flags_write(info->flags))
        file->inode->kernel_size = 0;
}

static void serve_open(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    bool changes = flags_write(info->flags) || (info->flags & O_TRUNC);
    int result = changes ? call_check_change(&call) : call_check_path(&call);
    InodeTable *inodes = &call.mount->inodes;
    OpenFile *file =
        result < 0 ? NULL : inode_try_add_file(inodes, call.inode, caller_current()->pid);
    if (!file) {
        call_reply(&call, result < 0 ? result : -ESTALE);
        return;
    }
    Handle *handle = NULL;
    result = node_open(call.node, info->flags, &handle);
    if (result < 0)
        close_file(call.mount, file);
    if (!call_end(&call, result) || result < 0)
        return;
    describe_open(call.mount, file, handle, info);
    if (flags_read(info->flags))
        page_cache_prepare(call.mount, file, info);
    if (fuse_reply_open(request, info) != 0)
        close_file(call.mount, file);
}

static void serve_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
                         struct fuse_file_info *info)
{
    (void)mode;
    Call call = call_begin(request, parent, name);
    InodeTable *inodes = &call.mount->inodes;
    Node *node = NULL;
    Handle *handle = NULL;
    int result = call_check_change(&call);
    if (result >= 0)
        result = node_create(call.node, call.name, info->flags, &node, &handle);
    if (!call_end(&call, result) || !handle)
        return;
    Inode *inode = inode_add_created(inodes, call.inode, node);
    OpenFile *file = inode_add_file(inodes, inode, caller_current()->pid);
    describe_open(call.mount, file, handle, info);
    struct fuse_entry_param entry = describe_entry(call.mount, inode, &(Attributes){0, file->time});
    if (fuse_reply_create(request, &entry, info) != 0) {
        close_file(call.mount, file);
        inode_forget(inodes, inode, 1);
    }
}

static void serve_read(fuse_req_t request, fuse_ino_t id, size_t len, off_t offset,
                       struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    OpenFile *file = open_file_of(info->fh);
    Handle *handle = file->handle;
    /* Only a read on behalf of a process names an owner. */
    ReadRequest wanted = {(uint64_t)offset, loop_reply_space(len), len, .paged = !info->lock_owner};
    if (wanted.paged)
        call.inode->kernel_size = 0; /* a short read lowers it */
    pthread_mutex_lock(&file->lock);
    ssize_t result = handle->ops->read ? handle->ops->read(handle, &wanted) : 0;
    pthread_mutex_unlock(&file->lock);
    if (call_end(&call, result))
        fuse_reply_buf(request, wanted.to, (size_t)result);
}

static void serve_write(fuse_req_t request, fuse_ino_t id, const char *bytes, size_t len,
                        off_t offset, struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    OpenFile *file = open_file_of(info->fh);
    Handle *handle = file->handle;
    pthread_mutex_lock(&file->lock);
    int result = handle->ops->write
                     ? handle->ops->write(handle, (uint64_t)offset, (Slice){bytes, len})
                     : -EBADF;
    pthread_mutex_unlock(&file->lock);
    if (call_end(&call, result))
        fuse_reply_write(request, len);
}

static int truncate_handle(Handle *handle, uint64_t size)
{
    return handle->ops->truncate ? handle->ops->truncate(handle, size) : 0;
}

static int flush_handle(Handle *handle)
{
    return handle->ops->flush ? handle->ops->flush(handle) : 0;
}

int file_truncate(const Call *call, const struct fuse_file_info *info, uint64_t size)
{
    if (info) {
        OpenFile *file = open_file_of(info->fh);
        pthread_mutex_lock(&file->lock);
        int result = truncate_handle(file->handle, size);
        pthread_mutex_unlock(&file->lock);
        return result;
    }
    Handle *handle;
    int result = node_open(call->node, O_WRONLY, &handle);
    if (result < 0)
        return result;
    result = truncate_handle(handle, size);
    if (result >= 0 && handle->ops->settle)
        result = handle->ops->settle(handle);
    handle->ops->close(handle);
    return result;
}

static int flush_file(OpenFile *file)
{
    if (!file->handle->ops->flush)
        return 0; /* without the lock, which a waiting read may hold */
    pthread_mutex_lock(&file->lock);
    int result = flush_handle(file->handle);
    pthread_mutex_unlock(&file->lock);
    return result;
}

static void serve_flush(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    call_reply(&call, flush_file(open_file_of(info->fh)));
}

static void serve_fsync(fuse_req_t request, fuse_ino_t id, int data_only,
                        struct fuse_file_info *info)
{
    (void)data_only;
    Call call = call_begin(request, id, NULL);
    int result = flush_file(open_file_of(info->fh));
    call_reply(&call, result < 0 ? result : store_sync(call.mount->tree->store));
}

static void serve_release(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    settle_file(open_file_of(info->fh));
    close_file(call.mount, open_file_of(info->fh));
    page_cache_release(call.mount, call.inode);
    call_reply(&call, 0);
}

/* ---- Locks ---- */

static FileLock describe_lock(const Call *call, const struct fuse_file_info *info, short type)
{
    return (FileLock){call->node->ino, info->lock_owner, open_file_of(info->fh), .type = type,
                      .pid = caller_current()->pid};
}

static void serve_flock(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info,
                        int operation)
{
    Call call = call_begin(request, id, NULL);
    FileLock lock = describe_lock(&call, info,
                                  operation & LOCK_EX   ? F_WRLCK
                                  : operation & LOCK_SH ? F_RDLCK
                                                        : F_UNLCK);
    lock.is_flock = true;
    call_reply(&call, locks_set(&call.mount->locks, &lock, !(operation & LOCK_NB)));
}

static void serve_setlk(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info,
                        struct flock *range, int wait)
{
    Call call = call_begin(request, id, NULL);
    FileLock lock = describe_lock(&call, info, range->l_type);
    call_reply(&call, locks_set(&call.mount->locks, &lock, wait));
}

static void serve_getlk(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info,
                        struct flock *range)
{
    Call call = call_begin(request, id, NULL);
    FileLock lock = describe_lock(&call, info, range->l_type);
    locks_test(&call.mount->locks, &lock);
    if (call_end(&call, 0))
        fuse_reply_lock(request, &(struct flock){.l_type = lock.type, .l_pid = lock.pid});
}

void files_register(struct fuse_lowlevel_ops *ops)
{
    ops->open = serve_open;
    ops->create = serve_create;
    ops->read = serve_read;
    ops->write = serve_write;
    ops->flush = serve_flush;
    ops->fsync = serve_fsync;
    ops->release = serve_release;
    ops->flock = serve_flock;
    ops->setlk = serve_setlk;
    ops->getlk = serve_getlk;
}
