#include "tests/bench/harness/mount.h"

#include <sys/stat.h>

static bool is_mounted(void)
{
    struct stat inside;
    struct stat outside;
    return stat(MOUNT, &inside) == 0 && stat(".", &outside) == 0 && inside.st_dev != outside.st_dev;
}

pid_t mount_serve(const char *command)
{
    mkdir(MOUNT, 0700);
    pid_t server = process_start(TEXT("exec %s", command));
    while (!is_mounted()) {
        bench_check(process_running(server), "ended without mounting: %s", command);
        g_usleep(1000);
    }
    return server;
}

pid_t mount_again(void)
{
    return mount_serve("cellfs mount -f " STORE " " MOUNT " 2> >(grep -Ev ' is (un)?mounted' >&2)");
}

pid_t mount_fresh(void)
{
    process_shell("rm -rf " STORE "; sync -f .");
    return mount_again();
}

void mount_finish(pid_t daemon)
{
    /* The command waits for the daemon to go, which a child does only once it is reaped. */
    pid_t unmount = process_start("cellfs unmount " MOUNT);
    process_wait(daemon);
    process_wait(unmount);
}
