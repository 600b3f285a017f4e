/* The tree without FUSE, over a store in memory whose table "t" has the families "f" and "g". */
#pragma once

#include "fs/root.h"
#include "tests/crash/sim_disk.h"

typedef struct TreeRig {
    SimDisk *disk;
    ManualClock clock;
    Store *store;
    Tree *tree;
} TreeRig;

/* The rig must not move. These abort if they fail. */
void tree_rig_open(TreeRig *rig);
void tree_rig_close(TreeRig *rig);

/* Paths are from the root. The last name need not exist. */
int tree_rig_lookup(TreeRig *rig, Slice path, Node **node);

/* Opens the file, making it if it is absent, and sends `bytes` in writes of `step`. Returns the
 * first failure, though it goes on writing. Appends any replies to `replies`, unless it is NULL. */
int tree_rig_write(TreeRig *rig, const char *path, Slice bytes, size_t step, Buffer *replies);

/* Replaces `contents`. */
int tree_rig_read(TreeRig *rig, Slice path, Buffer *contents);
