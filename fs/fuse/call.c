/* The start and end of every request: who asks, whether they may, and how a failure is told. */
#include "fs/fuse/session.h"

static void interrupt(fuse_req_t request, void *caller)
{
    (void)request;
    caller_interrupt(caller);
}

Call call_begin(fuse_req_t request, fuse_ino_t id, const char *name)
{
    Mount *mount = fuse_req_userdata(request);
    Inode *inode = inode_of_id(&mount->inodes, id);
    error_clear();
    caller_begin(fuse_req_ctx(request)->pid);
    fuse_req_interrupt_func(request, interrupt, caller_current());
    return (Call){request, mount, inode, inode->node, name ? slice_of(name) : SLICE_EMPTY};
}

bool call_end(const Call *call, ssize_t result)
{
    fuse_req_interrupt_func(call->request, NULL, NULL);
    if (result >= 0)
        return true;
    if (*error_message() && result != -EINTR)
        node_report_child(call->node, call->name);
    if (result == -ESTALE)
        inodes_expect_retry(&call->mount->inodes, caller_current()->pid,
                            store_traits(call->mount->tree->store).shared);
    /* To the kernel, ENOSYS means that no such request should ever be sent again. */
    fuse_reply_err(call->request, result == -ENOSYS ? ENOTSUP : (int)-result);
    return false;
}

void call_reply(const Call *call, int result)
{
    if (call_end(call, result))
        fuse_reply_err(call->request, 0);
}

int call_check_path(const Call *call)
{
    return node_is_gone(call->node) ? -ESTALE : 0;
}

static bool is_in_group(fuse_req_t request, gid_t gid)
{
    if (fuse_req_ctx(request)->gid == gid)
        return true;
    gid_t groups[1024];
    int count = fuse_req_getgroups(request, COUNT_OF(groups), groups);
    for (int i = 0; i < MIN(count, (int)COUNT_OF(groups)); i++) {
        if (groups[i] == gid)
            return true;
    }
    return false;
}

/* Every mode is 0664 or 0775, so this is the only check there is. The kernel could make it, but
 * would ask for the attributes of each directory on each path to do so. */
int call_check_change(const Call *call)
{
    uid_t uid = fuse_req_ctx(call->request)->uid;
    if (uid != call->mount->uid && uid != 0 && !is_in_group(call->request, call->mount->gid))
        return -EACCES;
    return call_check_path(call);
}
