/* Finding cellfs mounts in the table of mounts, and removing them. */
#pragma once

#include <stdbool.h>

/* The top of the mount that a resolved path lies in, or NULL. Release it with g_free(). */
char *mount_containing(const char *path);

/* Where the store is mounted, or NULL. Release it with g_free(). */
char *mount_of_store(const char *store);

/* The reverse. */
char *store_of_mount(const char *top);

/* Resolves `path`, which must be the top of a mount. Release `*top` with g_free(). */
int mount_find(const char *path, char **top);

/* Whether the daemon behind the mount has gone. */
bool mount_is_dead(const char *top);

/* `lazily` detaches it even if it is in use. */
int mount_remove(const char *top, bool lazily);
