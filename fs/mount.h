/* Serving a tree through FUSE. Only fs/fuse/ knows how. */
#pragma once

#include "fs/core/tree.h"

typedef struct Mount Mount;

typedef struct MountOptions {
    const char *source; /* as the table of mounts shows it */
    const char *path;
    bool allow_other;
    gid_t gid;
} MountOptions;

/* Mounts the tree. Requests wait until mount_serve(). */
int mount_open(Tree *tree, const MountOptions *options, Mount **mount);

/* Serves until the tree is unmounted, or `stop` (a descriptor) becomes readable. */
int mount_serve(Mount *mount, int stop);

/* Unmounts if need be, and closes whatever was left open. */
void mount_close(Mount *mount);
