#include "mountctl/daemon.h"

#include "engine/base/log.h"
#include "engine/hbase/hbase.h"
#include "engine/lsm/lsm.h"
#include "fs/root.h"
#include "mountctl/mounts.h"

#include <glib.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* After a plain umount or a kill, the last daemon may need a moment to let go of the store. */
#define LOCK_PATIENCE (5 * SECOND)
#define LOCK_RETRY (20 * MILLISECOND)

enum { NO_PARENT = -1 };

typedef struct Daemon {
    const DaemonOptions *options;
    int parent; /* a pipe to the process that waits to hear of the mount */
    Disk *disk;
    Store *store;
} Daemon;

static int open_embedded(Daemon *daemon)
{
    const DaemonOptions *options = daemon->options;
    const char *path = options->mount.source;
    int result =
        disk_open_directory(path, options->read_only ? DISK_READ : DISK_WRITE, &daemon->disk);
    if (result < 0)
        return result;
    LsmOptions lsm = {daemon->disk,  clock_system(),     options->memory,
                      options->sync, options->read_only, .stepped = false};
    int64_t deadline = clock_steady(lsm.clock) + LOCK_PATIENCE;
    while ((result = lsm_open(&lsm, &daemon->store)) == -EBUSY &&
           clock_steady(lsm.clock) < deadline) {
        g_autofree char *top = mount_of_store(path);
        if (top && !mount_is_dead(top))
            return error_set(EBUSY, "the store %s is in use: it is mounted at %s", path, top);
        g_usleep(LOCK_RETRY);
    }
    return result;
}

static int open_hbase(Daemon *daemon)
{
    const DaemonOptions *options = daemon->options;
    HbaseOptions hbase = {
        .address = options->mount.source,
        .clock = clock_system(),
        .memory = options->memory,
        .timeout = options->timeout ? options->timeout : HBASE_TIMEOUT_DEFAULT,
        .cell_max = options->cell_max ? options->cell_max : HBASE_CELL_MAX_DEFAULT,
        .sync = options->sync,
        .read_only = options->read_only,
        .drop_foreign = options->drop_foreign,
    };
    return hbase_open(&hbase, &daemon->store);
}

/* The one place that knows the back ends. */
static int open_store(Daemon *daemon)
{
    const char *source = daemon->options->mount.source;
    if (g_str_has_prefix(source, HBASE_SCHEME))
        return open_hbase(daemon);
    if (*source != '/')
        return error_set(ENOTSUP, "%s is not a kind of store that this program has", source);
    return open_embedded(daemon);
}

static void prepare_process(void)
{
    struct rlimit files; /* every SSTable stays open */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    mallopt(M_ARENA_MAX, 2); /* what one thread frees, another can use */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* A descriptor that becomes readable at a signal to stop. Threads inherit the mask. */
static int catch_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Tells the parent how the start went, and from then on has no terminal. */
static void detach(Daemon *daemon, int result)
{
    if (daemon->parent == NO_PARENT)
        return;
    Failure failure = {0};
    failure_keep(&failure, result);
    log_use_syslog();
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int standard = 0; null >= 0 && standard <= STDERR_FILENO; standard++)
        dup2(null, standard);
    if (null > STDERR_FILENO)
        close(null);
    if (write(daemon->parent, &failure, sizeof failure) < 0)
        log_error("the process that asked for the mount has gone");
    close(daemon->parent);
    daemon->parent = NO_PARENT;
}

static int serve_tree(Daemon *daemon, Tree *tree, int stop)
{
    const MountOptions *options = &daemon->options->mount;
    Mount *mount;
    int result = mount_open(tree, options, &mount);
    if (result < 0)
        return result;
    detach(daemon, 0);
    log_notice("%s is mounted at %s", options->source, options->path);
    Failure failure = {0};
    failure_keep(&failure, mount_serve(mount, stop));
    mount_close(mount);
    log_notice("%s is unmounted", options->path);
    return failure_raise(&failure);
}

static int serve(Daemon *daemon)
{
    prepare_process();
    int stop = catch_stop_signals();
    Failure failure = {0};
    failure_keep(&failure, chdir("/") == 0 ? open_store(daemon) : error_from_errno("/"));
    Tree *tree = NULL;
    if (daemon->store)
        failure_keep(&failure, tree_open(daemon->store, &tree));
    if (tree) {
        failure_keep(&failure, serve_tree(daemon, tree, stop));
        failure_keep(&failure, tree_close(tree));
    }
    if (daemon->store)
        failure_keep(&failure, store_close(daemon->store));
    disk_close(daemon->disk);
    close(stop);
    return failure_raise(&failure);
}

int daemon_run(const DaemonOptions *options)
{
    return serve(&(Daemon){options, .parent = NO_PARENT});
}

_Noreturn static void run_child(const DaemonOptions *options, int parent)
{
    /* Whatever else the caller had open, such as a pipe that someone reads to its end, goes. */
    Daemon daemon = {options, .parent = dup2(parent, STDERR_FILENO + 1)};
    closefrom(daemon.parent + 1);
    setsid();
    int result = serve(&daemon);
    if (result < 0 && daemon.parent == NO_PARENT)
        log_error("%s", error_message());
    detach(&daemon, result);
    exit(result < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

int daemon_start(const DaemonOptions *options)
{
    /* The pipe and the store's files must not take the place of a closed standard stream. */
    for (int spare = 0; spare >= 0 && spare <= STDERR_FILENO;) {
        spare = open("/dev/null", O_RDWR);
        if (spare > STDERR_FILENO)
            close(spare);
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno("pipe");
    pid_t child = fork();
    if (child == 0)
        run_child(options, ends[1]);
    int result = child < 0 ? error_from_errno("fork") : 0;
    close(ends[1]);
    Failure failure = {0};
    if (result >= 0)
        result = read(ends[0], &failure, sizeof failure) == sizeof failure
                     ? failure_raise(&failure)
                     : error_set(EIO, "the daemon died while starting; try again with -f");
    close(ends[0]);
    if (result < 0 && child > 0)
        waitpid(child, NULL, 0);
    struct stat status;
    if (result >= 0 && stat(options->mount.path, &status) != 0)
        result = error_from_errno("%s", options->mount.path);
    return result;
}
