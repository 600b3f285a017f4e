/* What the FUSE callbacks share. */
#pragma once

#include "fs/fuse/inodes.h"
#include "fs/fuse/locks.h"
#include "fs/mount.h"

#include <fuse_lowlevel.h>

struct Mount {
    Tree *tree;
    struct fuse_session *session;
    uid_t uid;
    gid_t gid;
    double name_timeout; /* seconds for which the kernel may remember a name */
    bool unmounted;      /* by the kernel, so every file was closed */
    InodeTable inodes;
    LockTable locks;
};

/* A request being served. It begins with call_begin(), and call_end() comes before the reply. */
typedef struct Call {
    fuse_req_t request;
    Mount *mount;
    Inode *inode;
    Node *node;
    Slice name; /* within `node`, for a request that has one */
} Call;

Call call_begin(fuse_req_t request, fuse_ino_t id, const char *name);

/* If `result` is a failure, writes any message to `errors`, replies, and returns false. */
bool call_end(const Call *call, ssize_t result);

/* call_end(), for a request whose reply has nothing in it. */
void call_reply(const Call *call, int result);

/* -ESTALE if the path leads through something dropped, which makes the kernel look it up again. */
int call_check_path(const Call *call);

/* The same, and whether the modes let the caller change anything. */
int call_check_change(const Call *call);

/* ---- names.c ---- */

struct stat describe_node(const Mount *mount, const Node *node, const Attributes *attributes);
struct fuse_entry_param describe_entry(const Mount *mount, Inode *inode,
                                       const Attributes *attributes);
void names_register(struct fuse_lowlevel_ops *ops);

/* ---- files.c ---- */

void files_register(struct fuse_lowlevel_ops *ops);

/* ftruncate(2) if `info` is given, else truncate(2). */
int file_truncate(const Call *call, const struct fuse_file_info *info, uint64_t size);

void file_close_at_exit(Mount *mount, OpenFile *file);

/* ---- directories.c ---- */

void directories_register(struct fuse_lowlevel_ops *ops);
void directory_close(Mount *mount, OpenFile *file);
