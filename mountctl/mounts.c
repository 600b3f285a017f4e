#include "mountctl/mounts.h"

#include "engine/base/error.h"
#include "engine/io/clock.h"
#include "fs/text/number.h"
#include "fs/text/times.h"
#include "fs/text/utf8.h"
#include "mountctl/io.h"

#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

char *path_resolve(const char *path)
{
    g_autofree char *head = g_strdup(path);
    g_autoptr(GString) tail = g_string_new("");
    char resolved[PATH_MAX];
    while (!realpath(head, resolved)) {
        size_t len = strlen(head);
        while (len > 1 && head[len - 1] == '/')
            head[--len] = '\0';
        g_autofree char *name = g_path_get_basename(head);
        g_autofree char *whole = head;
        head = g_path_get_dirname(whole);
        if (strcmp(head, whole) == 0)
            return g_canonicalize_filename(path, NULL);
        g_string_prepend_c(g_string_prepend(tail, name), '/');
    }
    return g_canonicalize_filename(g_string_prepend_c(tail, '.')->str, resolved);
}

bool path_is_within(const char *path, const char *top)
{
    size_t len = strlen(top);
    return strncmp(path, top, len) == 0 && (!path[len] || path[len] == '/' || len == 1);
}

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

int file_slurp(const char *directory, const char *name, Buffer *contents)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t len = file;
    while (len >= 0 && (len = read_more(file, contents, 64 * KIB)) > 0)
        continue;
    int code = errno;
    if (file >= 0)
        close(file);
    errno = code;
    return len < 0 ? error_from_errno("%s", path) : 0;
}

uint64_t stats_value(Slice stats, const char *name)
{
    g_autofree char *full_name = g_strconcat("cellfs_", name, NULL);
    Slice wanted = slice_of(full_name);
    uint64_t sum = 0;
    for (Slice line; slice_cut(&stats, '\n', &line);) {
        if (!slice_starts_with(line, wanted) || !strchr(" {", line.data[wanted.len]))
            continue;
        const char *space = memrchr(line.data, ' ', line.len);
        uint64_t value;
        if (space && unsigned_parse(slice_between(space + 1, line.data + line.len), &value))
            sum += value;
    }
    return sum;
}

/* ---- errors ---- */

static uint64_t count_errors(const char *top)
{
    Buffer stats = {0};
    file_slurp(top, "stats", &stats);
    uint64_t count = stats_value(buffer_slice(&stats), "errors_total");
    buffer_free(&stats);
    return count;
}

void error_watch_start(ErrorWatch *watch, const char *path)
{
    watch->path = path_resolve(path);
    watch->top = mount_containing(watch->path);
    watch->count = watch->top ? count_errors(watch->top) : 0;
}

void error_watch_free(ErrorWatch *watch)
{
    g_free(watch->top);
    g_free(watch->path);
}

/* Takes apart "TIME PATH: MESSAGE", if PATH is the watched one or a directory above it. */
static bool parse_error(const ErrorWatch *watch, Slice line, Slice *time, Slice *message)
{
    slice_cut(&line, ' ', time);
    Slice watched =
        slice_skip(slice_of(watch->path), MIN(strlen(watch->top) + 1, strlen(watch->path)));
    size_t shared = slice_shared(line, watched);
    *message = slice_skip(line, MIN(shared + 2, line.len));
    return slice_starts_with(slice_skip(line, shared), SLICE(": ")) &&
           (shared == watched.len || watched.data[shared] == '/');
}

void error_watch_read(const ErrorWatch *watch, Buffer *messages)
{
    Buffer log = {0};
    uint64_t added = watch->top ? count_errors(watch->top) - watch->count : 0;
    if (added)
        file_slurp(watch->top, "errors", &log);
    Slice rest = buffer_slice(&log);
    size_t left = count_newlines(rest);
    for (Slice line, time, message; slice_cut(&rest, '\n', &line); left--) {
        if (left <= added && parse_error(watch, line, &time, &message))
            buffer_printf(messages, "%.*s\n", SLICE_ARGS(message));
    }
    buffer_free(&log);
}

int path_failure(const char *path)
{
    int code = errno;
    ErrorWatch watch;
    error_watch_start(&watch, path);
    Buffer log = {0};
    if (watch.top)
        file_slurp(watch.top, "errors", &log);
    Slice cause = slice_of(strerror(code));
    int64_t now = clock_wall(clock_system()) / SECOND;
    Slice rest = buffer_slice(&log);
    for (Slice line, time, message; slice_cut(&rest, '\n', &line);) {
        Instant logged;
        if (parse_error(&watch, line, &time, &message) &&
            time_parse(time, &(TimeContext){0}, &logged) >= 0 && logged.seconds >= now - 1)
            cause = message;
    }
    error_describe("%s: %.*s", path, SLICE_ARGS(cause));
    buffer_free(&log);
    error_watch_free(&watch);
    return error_negative(code);
}
