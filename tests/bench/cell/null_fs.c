/*
 * null_fs MOUNTPOINT NAMES: a FUSE server that does nothing, to show what the round trips cost.
 * `cell` is a file that holds its last write, and `rows` lists that many made-up names.
 */
#define FUSE_USE_VERSION 312

#include "engine/base/memory.h"

#include <errno.h>
#include <fuse_lowlevel.h>
#include <stdio.h>
#include <string.h>

enum { CELL = FUSE_ROOT_ID + 1, ROWS, FIRST_ROW, FOREVER = 86400, NAME_LEN = 16 };

static char value[64];
static size_t value_len;
static off_t name_count;

static struct stat status_of(fuse_ino_t node)
{
    return (struct stat){.st_ino = node, .st_mode = node == CELL ? S_IFREG | 0644 : S_IFDIR | 0755};
}

static void do_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    fuse_ino_t node = strcmp(name, "cell") == 0 ? CELL : strcmp(name, "rows") == 0 ? ROWS : 0;
    if (!node || parent != FUSE_ROOT_ID) {
        fuse_reply_err(request, ENOENT);
        return;
    }
    struct fuse_entry_param entry = {
        .ino = node, .attr = status_of(node), .attr_timeout = FOREVER, .entry_timeout = FOREVER};
    fuse_reply_entry(request, &entry);
}

#define UNUSED __attribute__((unused))

static void do_getattr(fuse_req_t request, fuse_ino_t node, UNUSED struct fuse_file_info *file)
{
    struct stat status = status_of(node);
    fuse_reply_attr(request, &status, FOREVER);
}

static void do_open(fuse_req_t request, UNUSED fuse_ino_t node, struct fuse_file_info *file)
{
    file->direct_io = 1;
    file->noflush = (file->flags & O_ACCMODE) == O_RDONLY;
    fuse_reply_open(request, file);
}

static void do_read(fuse_req_t request, UNUSED fuse_ino_t node, size_t size, off_t offset,
                    UNUSED struct fuse_file_info *file)
{
    size_t from = MIN((size_t)offset, value_len);
    fuse_reply_buf(request, value + from, MIN(size, value_len - from));
}

static void do_write(fuse_req_t request, UNUSED fuse_ino_t node, const char *data, size_t size,
                     UNUSED off_t offset, UNUSED struct fuse_file_info *file)
{
    value_len = MIN(size, sizeof(value));
    memcpy(value, data, value_len);
    fuse_reply_write(request, size);
}

/* Any server that stores a file when it is closed must take this call. */
static void do_flush(fuse_req_t request, UNUSED fuse_ino_t node, UNUSED struct fuse_file_info *file)
{
    fuse_reply_err(request, 0);
}

static void do_readdir(fuse_req_t request, UNUSED fuse_ino_t node, size_t size, off_t offset,
                       UNUSED struct fuse_file_info *file)
{
    static char entries[MIB];
    size = MIN(size, sizeof(entries));
    size_t used = 0;
    char name[NAME_LEN + 1] = {0};
    for (; offset < name_count; offset++) {
        for (int digit = 0; digit < NAME_LEN; digit++)
            name[digit] = (char)('a' + ((offset >> (4 * digit)) & 15));
        struct stat status = status_of(FIRST_ROW + (fuse_ino_t)offset);
        size_t len =
            fuse_add_direntry(request, entries + used, size - used, name, &status, offset + 1);
        if (len > size - used)
            break;
        used += len;
    }
    fuse_reply_buf(request, entries, used);
}

/* Waking up would be most of its cost. */
static void serve_without_sleeping(struct fuse_session *session)
{
    int device = fuse_session_fd(session);
    fcntl(device, F_SETFL, fcntl(device, F_GETFL) | O_NONBLOCK);
    struct fuse_buf request = {0};
    while (!fuse_session_exited(session)) {
        if (fuse_session_receive_buf(session, &request) > 0)
            fuse_session_process_buf(session, &request);
    }
    free(request.mem);
}

int main(int argc, char **argv)
{
    static const struct fuse_lowlevel_ops operations = {
        .lookup = do_lookup,
        .getattr = do_getattr,
        .open = do_open,
        .read = do_read,
        .write = do_write,
        .flush = do_flush,
        .readdir = do_readdir,
    };
    if (argc != 3) {
        fputs("usage: null_fs MOUNTPOINT NAMES\n", stderr);
        return 2;
    }
    name_count = strtol(argv[2], NULL, 10);
    struct fuse_args arguments = FUSE_ARGS_INIT(1, argv);
    struct fuse_session *session =
        fuse_session_new(&arguments, &operations, sizeof(operations), NULL);
    if (!session || fuse_set_signal_handlers(session) || fuse_session_mount(session, argv[1]))
        return 1;
    serve_without_sleeping(session);
    fuse_session_unmount(session);
    fuse_session_destroy(session);
    return 0;
}
