/*
 * flock(2) and fcntl(2) locks. The kernel would keep them by inode, and one path may have several
 * (inodes.h). Both kinds cover the whole file, and last until it is unlocked or closed.
 */
#pragma once

#include "engine/base/memory.h"
#include "fs/core/caller.h"
#include "fs/fuse/inodes.h"

typedef struct FileLock {
    uint64_t ino;
    uint64_t owner;       /* as the kernel names it; an owner never blocks itself */
    const OpenFile *file; /* that it was taken through */
    bool is_flock;        /* the two kinds do not see each other */
    short type;           /* F_RDLCK, F_WRLCK or F_UNLCK */
    pid_t pid;
} FileLock;

typedef struct LockTable {
    pthread_mutex_t lock;
    Event released;
    VECTOR(FileLock) held;
} LockTable;

/* -EAGAIN if it is held and `wait` is false. */
int locks_set(LockTable *table, const FileLock *wanted, bool wait);

/* Changes `*wanted` to a lock that blocks it, or its type to F_UNLCK. */
void locks_test(LockTable *table, FileLock *wanted);

void locks_release(LockTable *table, const OpenFile *file);
