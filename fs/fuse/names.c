/* Requests about names and attributes. */
#include "fs/fuse/session.h"

#include <stdio.h>
#include <unistd.h>

enum { FILE_BLOCK = 256 << 10, DIRECTORY_BLOCK = 4096 }; /* tools size their buffers by these */

#define PRELOADED_TIMEOUT 3600.0

struct stat describe_node(const Mount *mount, const Node *node, const Attributes *attributes)
{
    bool is_directory = node->ops->is_directory;
    struct timespec time = {attributes->time / SECOND, attributes->time % SECOND * 1000};
    return (struct stat){
        .st_ino = node->ino,
        .st_mode = is_directory ? S_IFDIR | 0775 : S_IFREG | 0664,
        .st_nlink = 1, /* for a directory: that its subdirectories are not counted */
        .st_uid = mount->uid,
        .st_gid = mount->gid,
        .st_size = (off_t)attributes->size,
        .st_blksize = is_directory ? DIRECTORY_BLOCK : FILE_BLOCK,
        .st_blocks = (blkcnt_t)((attributes->size + 511) / 512),
        .st_atim = time,
        .st_mtim = time,
        .st_ctim = time,
    };
}

struct fuse_entry_param describe_entry(const Mount *mount, Inode *inode,
                                       const Attributes *attributes)
{
    inode->kernel_size = attributes->size;
    return (struct fuse_entry_param){
        .ino = inode_id(&mount->inodes, inode),
        .attr = describe_node(mount, inode->node, attributes),
        .entry_timeout = inode->named ? mount->name_timeout : 0,
    };
}

static int stat_for_lookup(Node *node, Attributes *attributes)
{
    *attributes = (Attributes){0};
    return node->ops->is_generated ? 0 : node_stat(node, attributes);
}

/* Finds the inode of the call's name, and counts a lookup of it. */
static int find_child(const Call *call, Inode **child, Attributes *attributes)
{
    InodeTable *inodes = &call->mount->inodes;
    int result = call_check_path(call);
    if (result < 0)
        return result;
    *child = inode_find(inodes, call->inode, call->name);
    if (*child) {
        result = stat_for_lookup((*child)->node, attributes);
        if (result >= 0)
            return 0;
        inode_forget(inodes, *child, 1);
        if (result != -ENOENT && result != -ESTALE)
            return result;
        inode_unname(inodes, call->inode, call->name);
        error_clear();
    }
    Node *node;
    result = node_lookup(call->node, call->name, &node);
    if (result < 0)
        return result;
    result = stat_for_lookup(node, attributes);
    if (result < 0)
        node_release(node);
    else
        *child = inode_add(inodes, call->inode, node);
    return result;
}

/* Replies with the entry for the call's name, unless `result` is a failure. */
static void reply_child(const Call *call, int result)
{
    Inode *child = NULL;
    Attributes attributes;
    if (!call_end(call, result < 0 ? result : find_child(call, &child, &attributes)) || !child)
        return;
    struct fuse_entry_param entry = describe_entry(call->mount, child, &attributes);
    if (fuse_reply_entry(call->request, &entry) != 0)
        inode_forget(&call->mount->inodes, child, 1);
}

static void serve_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    Call call = call_begin(request, parent, name);
    reply_child(&call, 0);
}

static void serve_forget(fuse_req_t request, fuse_ino_t id, uint64_t lookups)
{
    Mount *mount = fuse_req_userdata(request);
    inode_forget(&mount->inodes, inode_of_id(&mount->inodes, id), lookups);
    fuse_reply_none(request);
}

/*
 * The kernel does not say whether this is stat(2) or fstat(2). The answer is the open file's own
 * where only a descriptor can have led here, where its opener asks, or where the name has gone.
 */
static int find_attributes(const Call *call, Attributes *attributes)
{
    OpenState open = inode_open_state(&call->mount->inodes, call->inode);
    *attributes = (Attributes){.time = call->mount->tree->start_time};
    int result = call_check_path(call);
    if (result >= 0 && !(open.has_size && call->node->ops->is_generated))
        result = node_stat(call->node, attributes);
    else if (open.has_size)
        attributes->time = open.time;
    bool lost_name = open.is_open && (result == -ENOENT || result == -ESTALE);
    if (open.has_size && (lost_name || !call->inode->named || open.opener == caller_current()->pid))
        attributes->size = open.size;
    return lost_name ? 0 : result;
}

static void reply_attributes(const Call *call, int result)
{
    Attributes attributes = {0};
    if (!call_end(call, result < 0 ? result : find_attributes(call, &attributes)))
        return;
    uint64_t preloaded = call->inode->preloaded_size;
    if (preloaded)
        attributes.size = preloaded;
    call->inode->kernel_size = attributes.size;
    struct stat status = describe_node(call->mount, call->node, &attributes);
    fuse_reply_attr(call->request, &status, preloaded ? PRELOADED_TIMEOUT : 0);
}

static void serve_getattr(fuse_req_t request, fuse_ino_t id, struct fuse_file_info *info)
{
    (void)info;
    Call call = call_begin(request, id, NULL);
    reply_attributes(&call, 0);
}

/* Changes of mode, owner and time succeed and do nothing, since cp -a and rsync need them to. */
static void serve_setattr(fuse_req_t request, fuse_ino_t id, struct stat *wanted, int changes,
                          struct fuse_file_info *info)
{
    Call call = call_begin(request, id, NULL);
    int result = info ? 0 : call_check_change(&call);
    if (result == -ESTALE && !(changes & FUSE_SET_ATTR_SIZE))
        result = 0; /* it may be fchmod(2) after a rename */
    if (result >= 0 && (changes & FUSE_SET_ATTR_SIZE))
        result = file_truncate(&call, info, (uint64_t)wanted->st_size);
    reply_attributes(&call, result);
}

static void serve_access(fuse_req_t request, fuse_ino_t id, int wanted)
{
    Call call = call_begin(request, id, NULL);
    int result = wanted & W_OK ? call_check_change(&call) : call_check_path(&call);
    Attributes attributes;
    if (result >= 0)
        result = stat_for_lookup(call.node, &attributes);
    if (result >= 0 && (wanted & X_OK) && !call.node->ops->is_directory)
        result = -EACCES;
    if (result >= 0 && wanted == X_OK) /* as chdir(2) asks */
        inode_pin(&call.mount->inodes, call.inode);
    call_reply(&call, result);
}

static void serve_mkdir(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode)
{
    (void)mode;
    Call call = call_begin(request, parent, name);
    int result = call_check_change(&call);
    reply_child(&call, result < 0 ? result : node_make_directory(call.node, call.name));
}

/* The node of a name that is about to be removed or renamed, whose op finds out if it exists. */
static int find_subject(const Call *call, Node **node)
{
    int result = call_check_change(call);
    if (result < 0)
        return result;
    *node = inode_named_node(&call->mount->inodes, call->inode, call->name);
    return *node ? 0 : node_lookup(call->node, call->name, node);
}

static void serve_remove(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    Call call = call_begin(request, parent, name);
    Node *node = NULL;
    int result = find_subject(&call, &node);
    if (result >= 0)
        result = node_remove(node);
    if (result >= 0) /* the kernel holds that inode dead, even if the name is built in */
        inode_unname(&call.mount->inodes, call.inode, call.name);
    node_release(node);
    call_reply(&call, result);
}

static void serve_rename(fuse_req_t request, fuse_ino_t parent, const char *name,
                         fuse_ino_t new_parent, const char *new_name, unsigned flags)
{
    Call call = call_begin(request, parent, name);
    InodeTable *inodes = &call.mount->inodes;
    Inode *target = inode_of_id(inodes, new_parent);
    Node *node = NULL;
    int result = flags & ~RENAME_NOREPLACE ? -EINVAL : find_subject(&call, &node);
    if (result >= 0 && node_is_gone(target->node))
        result = -ESTALE;
    if (result >= 0)
        result = node_rename(node, target->node, slice_of(new_name), !flags);
    if (result >= 0) {
        /* The kernel gives the old inode the new name, but a node's name is fixed. */
        node_mark_gone(node);
        inode_unname(inodes, call.inode, call.name);
        inode_unname(inodes, target, slice_of(new_name));
    }
    node_release(node);
    call_reply(&call, result);
}

static void refuse_link(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    Call call = call_begin(request, parent, name);
    call_reply(&call, error_set(EPERM, "there are no links or special files here"));
}

static void serve_symlink(fuse_req_t request, const char *target, fuse_ino_t parent,
                          const char *name)
{
    (void)target;
    refuse_link(request, parent, name);
}

static void serve_link(fuse_req_t request, fuse_ino_t id, fuse_ino_t parent, const char *name)
{
    (void)id;
    refuse_link(request, parent, name);
}

static void serve_mknod(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
                        dev_t device)
{
    (void)mode, (void)device;
    refuse_link(request, parent, name);
}

static void serve_statfs(fuse_req_t request, fuse_ino_t id)
{
    enum { BLOCK = 4096 };
    Call call = call_begin(request, id, NULL);
    DiskSpace space = {0};
    if (!call_end(&call, store_space(call.mount->tree->store, &space)))
        return;
    fuse_reply_statfs(request, &(struct statvfs){.f_bsize = BLOCK,
                                                 .f_frsize = BLOCK,
                                                 .f_blocks = space.total / BLOCK,
                                                 .f_bfree = space.available / BLOCK,
                                                 .f_bavail = space.available / BLOCK,
                                                 .f_namemax = NAME_MAX});
}

void names_register(struct fuse_lowlevel_ops *ops)
{
    ops->lookup = serve_lookup;
    ops->forget = serve_forget;
    ops->getattr = serve_getattr;
    ops->setattr = serve_setattr;
    ops->access = serve_access;
    ops->mkdir = serve_mkdir;
    ops->unlink = serve_remove;
    ops->rmdir = serve_remove;
    ops->rename = serve_rename;
    ops->symlink = serve_symlink;
    ops->link = serve_link;
    ops->mknod = serve_mknod;
    ops->statfs = serve_statfs;
}
