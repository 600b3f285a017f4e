#include "mountctl/mounts.h"

#include "engine/base/error.h"
#include "mountctl/paths.h"

#include <glib.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef enum Question { TOP_OF_PATH, TOP_OF_STORE, STORE_OF_TOP } Question;

static const char *answer(const struct mntent *entry, Question question, const char *path)
{
    if (strcmp(entry->mnt_type, "fuse.cellfs") != 0)
        return NULL;
    if (question == TOP_OF_PATH)
        return path_is_within(path, entry->mnt_dir) ? entry->mnt_dir : NULL;
    if (question == TOP_OF_STORE)
        return strcmp(path, entry->mnt_fsname) == 0 ? entry->mnt_dir : NULL;
    return strcmp(path, entry->mnt_dir) == 0 ? entry->mnt_fsname : NULL;
}

/* The longest answer, which is the innermost mount's. */
static char *search_mounts(Question question, const char *path)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    char *found = NULL;
    for (const struct mntent *entry; table && (entry = getmntent(table));) {
        const char *text = answer(entry, question, path);
        if (text && (!found || strlen(text) > strlen(found))) {
            g_free(found);
            found = g_strdup(text);
        }
    }
    if (table)
        endmntent(table);
    return found;
}

char *mount_containing(const char *path)
{
    return search_mounts(TOP_OF_PATH, path);
}

char *mount_of_store(const char *store)
{
    return search_mounts(TOP_OF_STORE, store);
}

char *store_of_mount(const char *top)
{
    return search_mounts(STORE_OF_TOP, top);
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
