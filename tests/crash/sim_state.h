/* The insides of a SimDisk. */
#pragma once

#include "tests/crash/sim_disk.h"

#include <pthread.h>

typedef struct Inode {
    Buffer live;
    Buffer durable;
    size_t opens;
} Inode;

enum { SIM_NAME_SIZE = 64 };

typedef struct Link {
    char name[SIM_NAME_SIZE];
    size_t inode;
} Link;

typedef VECTOR(Link) Links;

/* A change to the directory: a creation adds, a removal removes, and a rename does both. */
typedef struct Relink {
    Link added;                  /* its name is empty for none */
    char removed[SIM_NAME_SIZE]; /* likewise */
} Relink;

struct SimDisk {
    Disk disk;
    pthread_mutex_t lock;
    SimWatcher *watcher;
    uint64_t capacity;

    VECTOR(Inode) inodes;
    Links live;
    Links durable;
    VECTOR(Relink) unsynced; /* what leads from `durable` to `live` */
};

Link *links_find(const Links *links, const char *name);
void links_apply(Links *links, const Relink *change);
bool links_hold(const Links *links, size_t inode);
