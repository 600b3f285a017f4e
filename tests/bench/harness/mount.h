/* One FUSE mount at a time, on MOUNT. Its daemon is a child, so `perf record` follows it. */
#pragma once

#include "tests/bench/harness/process.h"

#define MOUNT "db"
#define STORE "store"

/* Runs a server that stays in the foreground, and returns once it has mounted. */
pid_t mount_serve(const char *command);

/* Mounts cellfs with its default settings, on an empty store or on the last one. */
pid_t mount_fresh(void);
pid_t mount_again(void);

/* Unmounts cellfs cleanly. */
void mount_finish(pid_t daemon);
