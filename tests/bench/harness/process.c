#include "tests/bench/harness/process.h"

#include "tests/bench/harness/files.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

typedef struct Child {
    pid_t id;
    Text command;
} Child;

static VECTOR(Child) children;

static void end_with_parent(G_GNUC_UNUSED gpointer unused)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

pid_t process_start(const char *command)
{
    const char *arguments[] = {"bash", "-o", "pipefail", "-ec", command, NULL};
    Child child = {.command = text_format("%s", command)};
    GError *error = NULL;
    bench_check(g_spawn_async(NULL, (char **)arguments, NULL,
                              G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, end_with_parent,
                              NULL, &child.id, &error),
                "%s", error->message);
    vector_push(&children, child);
    return child.id;
}

static Child forget(pid_t process)
{
    size_t at = 0;
    while (children.items[at].id != process)
        at++;
    Child child = children.items[at];
    children.items[at] = children.items[--children.count];
    return child;
}

static bool reap(pid_t process, int flags)
{
    int status = 0;
    if (waitpid(process, &status, flags) == 0)
        return false;
    Child child = forget(process);
    bench_check(status == 0, "failed: %s", child.command.text);
    return true;
}

bool process_running(pid_t process)
{
    return !reap(process, WNOHANG);
}

void process_wait(pid_t process)
{
    reap(process, 0);
}

void process_stop(pid_t process)
{
    kill(process, SIGTERM);
    waitpid(process, NULL, 0);
    forget(process);
}

void process_stop_all(void)
{
    while (children.count)
        process_stop(children.items[children.count - 1].id);
}

double process_shell(const char *command)
{
    double start = bench_now();
    process_wait(process_start(command));
    return bench_now() - start;
}

Text process_output(const char *command)
{
    process_shell(TEXT("{ %s; } >output", command));
    Buffer output = {0};
    file_read("output", &output);
    Slice rest = buffer_slice(&output);
    Slice line;
    slice_cut(&rest, '\n', &line);
    Text text = text_format("%.*s", SLICE_ARGS(line));
    buffer_free(&output);
    return text;
}

double process_cpu_seconds(pid_t process)
{
    clockid_t clock;
    struct timespec used;
    bench_check(clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &used) == 0,
                "process %d has no CPU clock", process);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

double process_peak_memory(pid_t process)
{
    Text kilobytes = process_output(TEXT("awk '/^VmHWM/ {print $2}' /proc/%d/status", process));
    return strtod(kilobytes.text, NULL) * KIB;
}
