#include "fs/fuse/session.h"

#include "engine/base/log.h"
#include "fs/fuse/loop.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BACKGROUND_REQUEST_MAX = 4096, /* past this the kernel would let others overtake a RELEASE */
    INODE_BYTES = 300,             /* roughly, with its node */
    INODE_LIMIT_MIN = 1000,
};
#define NAME_TIMEOUT 3600.0
#define SHARED_NAME_TIMEOUT 0.5

static void negotiate(void *mount, struct fuse_conn_info *connection)
{
    (void)mount;
    /* Reads for the page cache must arrive in order, since generated files are streams. */
    connection->want &= ~(unsigned)(FUSE_CAP_ASYNC_READ | FUSE_CAP_ASYNC_DIO |
                                    FUSE_CAP_SPLICE_READ | FUSE_CAP_AUTO_INVAL_DATA);
    connection->max_background = BACKGROUND_REQUEST_MAX;
    connection->congestion_threshold = BACKGROUND_REQUEST_MAX;
    connection->time_gran = 1000;
}

__attribute__((format(printf, 2, 0))) static void
log_from_fuse(enum fuse_log_level level, const char *format, va_list arguments)
{
    (void)level;
    char line[ERROR_MESSAGE_SIZE];
    vsnprintf(line, sizeof line, format, arguments);
    log_error("%s", g_strchomp(line));
}

static struct fuse_session *new_session(Mount *mount, const MountOptions *options)
{
    char *source = g_strconcat("fsname=", options->source, NULL);
    char *list = NULL;
    fuse_opt_add_opt(&list, "subtype=cellfs");
    fuse_opt_add_opt_escaped(&list, source);
    if (options->allow_other)
        fuse_opt_add_opt(&list, "allow_other");
    if (store_traits(mount->tree->store).read_only)
        fuse_opt_add_opt(&list, "ro");
    struct fuse_args arguments = FUSE_ARGS_INIT(0, NULL);
    fuse_opt_add_arg(&arguments, "cellfs");
    fuse_opt_add_arg(&arguments, "-o");
    fuse_opt_add_arg(&arguments, list);

    struct fuse_lowlevel_ops ops = {.init = negotiate};
    names_register(&ops);
    files_register(&ops);
    directories_register(&ops);
    struct fuse_session *session = fuse_session_new(&arguments, &ops, sizeof ops, mount);
    fuse_opt_free_args(&arguments);
    free(list);
    g_free(source);
    return session;
}

int mount_open(Tree *tree, const MountOptions *options, Mount **mount)
{
    fuse_set_log_func(log_from_fuse);
    Mount *self = NEW(Mount);
    self->tree = tree;
    self->uid = getuid();
    self->gid = options->gid;
    self->name_timeout = store_traits(tree->store).shared ? SHARED_NAME_TIMEOUT : NAME_TIMEOUT;
    inodes_init(&self->inodes, tree->root);
    pthread_mutex_init(&self->locks.lock, NULL);
    self->session = new_session(self, options);
    if (!self->session || fuse_session_mount(self->session, options->path) != 0) {
        mount_close(self);
        return error_set(EIO, "FUSE could not mount %s", options->path);
    }
    *mount = self;
    return 0;
}

int mount_serve(Mount *mount, int stop)
{
    size_t inode_limit = store_budget(mount->tree->store)->limit / 32 / INODE_BYTES;
    int result =
        inodes_start_pruning(&mount->inodes, mount->session, MAX(inode_limit, INODE_LIMIT_MIN));
    if (result < 0)
        return result;
    Loop *loop = NULL;
    result = loop_start(mount->session, &loop);
    if (loop) {
        struct pollfd events[] = {{loop_ended(loop), POLLIN, 0}, {stop, POLLIN, 0}};
        while (poll(events, COUNT_OF(events), -1) <= 0)
            continue;
        mount->unmounted = events[0].revents;
    }
    inodes_stop_pruning(&mount->inodes);
    if (loop)
        loop_stop(loop);
    return result;
}

static void close_files(Mount *mount, Inode *inode)
{
    while (inode->files) {
        if (inode->node->ops->is_directory)
            directory_close(mount, inode->files);
        else
            file_close_at_exit(mount, inode->files);
    }
}

void mount_close(Mount *mount)
{
    if (mount->session) {
        fuse_session_unmount(mount->session);
        fuse_session_destroy(mount->session);
    }
    close_files(mount, &mount->inodes.root);
    for (GList *link = mount->inodes.all.head; link; link = link->next)
        close_files(mount, link->data);
    inodes_free(&mount->inodes);
    vector_free(&mount->locks.held);
    free(mount);
}
