/* Finding cellfs mounts, and asking them things. */
#pragma once

#include "engine/base/buffer.h"

/* Absolute and with links resolved, as far as the path exists. Release it with g_free(). */
char *path_resolve(const char *path);

/* Whether `path` is `top` or lies below it. Both are resolved. */
bool path_is_within(const char *path, const char *top);

/* The top of the mount that a resolved path lies in, or NULL. Release it with g_free(). */
char *mount_containing(const char *path);

/* Where the store is mounted, or NULL. Release it with g_free(). */
char *mount_of_store(const char *store);

/* Resolves `path`, which must be the top of a mount. Release `*top` with g_free(). */
int mount_find(const char *path, char **top);

/* Whether the daemon behind the mount has gone. */
bool mount_is_dead(const char *top);

/* `lazily` detaches it even if it is in use. */
int mount_remove(const char *top, bool lazily);

/* Appends the contents of DIRECTORY/NAME. */
int file_slurp(const char *directory, const char *name, Buffer *contents);

/* The sum of the samples of "cellfs_NAME" in the text of `stats`. */
uint64_t stats_value(Slice stats, const char *name);

/* Notes how much a mount's `errors` holds, so as to tell later what was added about one path. */
typedef struct ErrorWatch {
    char *top; /* NULL if the path is in no mount */
    char *path;
    uint64_t count;
} ErrorWatch;

void error_watch_start(ErrorWatch *watch, const char *path);

/* Appends the messages since the start, one a line. */
void error_watch_read(const ErrorWatch *watch, Buffer *messages);

void error_watch_free(ErrorWatch *watch);

/* After a failed system call on `path`: fails with the mount's own explanation if it has just
 * given one, and else with errno's. */
int path_failure(const char *path);
