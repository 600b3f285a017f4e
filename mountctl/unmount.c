/* `cellfs unmount`. */
#include "engine/io/clock.h"
#include "engine/io/disk.h"
#include "mountctl/command.h"
#include "mountctl/mounts.h"
#include "mountctl/refusals.h"
#include "mountctl/stats.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/pidfd.h>
#include <unistd.h>

#define LOCK_RETRY (10 * MILLISECOND)

static int sync_mount(const char *top)
{
    int directory = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int result = directory >= 0 && fsync(directory) == 0 ? 0 : path_failure(top);
    if (directory >= 0)
        close(directory);
    return result;
}

/* For root, which cannot enter another user's mount to learn its daemon's process id. */
static void await_store_closed(const char *store)
{
    Disk *disk = NULL;
    if (!store || *store != '/' || disk_open_directory(store, DISK_READ, &disk) < 0)
        return;
    while (disk_lock(disk) == -EBUSY) {
        g_autofree char *mounted_again = mount_of_store(store);
        if (mounted_again)
            break;
        g_usleep(LOCK_RETRY);
    }
    disk_close(disk);
}

static int run_unmount(char **arguments, size_t count)
{
    (void)count;
    g_autofree char *top = NULL;
    int result = mount_find(arguments[0], &top);
    if (result < 0)
        return result;
    if (mount_is_dead(top))
        return mount_remove(top, true);

    Failure synced = {0};
    failure_keep(&synced, sync_mount(top));
    struct pollfd daemon = {pidfd_open((pid_t)stats_fetch(top, "process_id"), 0), POLLIN, 0};
    g_autofree char *store = store_of_mount(top);
    result = mount_remove(top, false);
    if (result == -EBUSY)
        error_describe("%s is in use; leave it and close its files (fuser -vm shows who has them)",
                       top);
    if (daemon.fd >= 0) {
        while (result >= 0 && poll(&daemon, 1, -1) < 0)
            continue;
        close(daemon.fd);
    } else if (result >= 0) {
        await_store_closed(store);
    }
    /* Root may unmount what it cannot enter. The daemon then syncs as it stops. */
    if (result >= 0 && synced.result != -EACCES && failure_raise(&synced) < 0)
        return error_wrap(synced.result, "unmounted, but the last sync failed");
    return result;
}

const Subcommand unmount_command = {
    .name = "unmount",
    .usage = "MNT",
    .summary = "Sync everything, unmount, and wait for the daemon",
    .least = 1,
    .most = 1,
    .run = run_unmount,
};
