/* The daemon: one store, served at one mount point. */
#pragma once

#include "fs/mount.h"

typedef struct DaemonOptions {
    MountOptions mount; /* its source is the store: a resolved path, or a URL */
    size_t memory;
    bool sync;
    bool read_only;

    /* For HBase; 0 is the default. */
    int64_t timeout;
    size_t cell_max;
    bool drop_foreign;
} DaemonOptions;

/* Serves in this process until it is unmounted, or gets SIGTERM, SIGINT or SIGHUP. */
int daemon_run(const DaemonOptions *options);

/* Does that in a process of its own, and returns once the mount works or has failed. */
int daemon_start(const DaemonOptions *options);
