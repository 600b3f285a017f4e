#include "mountctl/mounts.h"

#include "engine/base/error.h"
#include "mountctl/paths.h"

#include <glib.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The innermost mount that holds `path`, or one whose store it is. */
static char *search_mounts(const char *path, bool by_store)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    char *found = NULL;
    for (const struct mntent *entry; table && (entry = getmntent(table));) {
        if (strcmp(entry->mnt_type, "fuse.cellfs") == 0 &&
            (by_store ? strcmp(path, entry->mnt_fsname) == 0
                      : path_is_within(path, entry->mnt_dir)) &&
            (!found || strlen(entry->mnt_dir) > strlen(found))) {
            g_free(found);
            found = g_strdup(entry->mnt_dir);
        }
    }
    if (table)
        endmntent(table);
    return found;
}

char *mount_containing(const char *path)
{
    return search_mounts(path, false);
}

char *mount_of_store(const char *store)
{
    return search_mounts(store, true);
}

int mount_find(const char *path, char **top)
{
    g_autofree char *resolved = path_resolve(path);
    g_autofree char *found = mount_containing(resolved);
    if (!found)
        return error_set(EINVAL, "%s is not a cellfs mount", path);
    if (strcmp(found, resolved) != 0)
        return error_set(EINVAL, "%s is not the top of its mount, which is %s", path, found);
    *top = g_steal_pointer(&found);
    return 0;
}

bool mount_is_dead(const char *top)
{
    struct statvfs unused;
    return statvfs(top, &unused) != 0 && (errno == ENOTCONN || errno == ECONNABORTED);
}

int mount_remove(const char *top, bool lazily)
{
    if (umount2(top, UMOUNT_NOFOLLOW | (lazily ? MNT_DETACH : 0)) == 0)
        return 0;
    if (errno != EPERM)
        return error_from_errno("%s", top);
    const char *words[] = {"fusermount3", lazily ? "-uz" : "-u", "--", top, NULL};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) problem = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &complaint,
                      &status, &problem))
        return error_set(ENOENT, "%s; install fuse3", problem->message);
    if (status != 0)
        return error_set(strstr(complaint, "busy") ? EBUSY : EIO, "%s", g_strchomp(complaint));
    return 0;
}
