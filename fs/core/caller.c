#include "fs/core/caller.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"
#include "engine/io/clock.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESS_FILE_MAX = 8192 };

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* Signals that shells and language runtimes handle in passing. The kernel reports them like any
 * other, but a script does not expect its `echo` to fail because a child has exited. */
#define ROUTINE_SIGNALS                                                                            \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGCONT) |       \
     SIGNAL_BIT(SIGPROF))

/* The kernel reports only a request's first signal, so after a routine one we must look. */
#define SIGNAL_POLL (50 * MILLISECOND)

Caller *caller_current(void)
{
    static _Thread_local Caller caller;
    static _Thread_local bool ready;
    if (!ready)
        ready = sem_init(&caller.wake, 0, 0) == 0;
    return &caller;
}

void caller_begin(pid_t pid)
{
    Caller *caller = caller_current();
    atomic_store_explicit(&caller->pid, pid, memory_order_relaxed);
    atomic_store_explicit(&caller->signalled, false, memory_order_relaxed);
    atomic_store_explicit(&caller->cancelled, false, memory_order_relaxed);
}

static uint64_t status_mask(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? strtoull(found + strlen(label), NULL, 16) : 0;
}

/* False if the process cannot be seen, as from another namespace. */
static bool read_process_file(pid_t pid, const char *name, char text[static PROCESS_FILE_MAX])
{
    snprintf(text, PROCESS_FILE_MAX, "/proc/%d/%s", (int)pid, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t len = read(file, text, PROCESS_FILE_MAX - 1);
    close(file);
    text[MAX(len, 0)] = '\0';
    return len > 0;
}

static uint64_t serious_signals(const char *status, const char *label)
{
    return status_mask(status, label) & ~status_mask(status, "\nSigBlk:") & ~ROUTINE_SIGNALS;
}

static void weigh_signals(Caller *caller)
{
    char status[PROCESS_FILE_MAX];
    if (!read_process_file(caller->pid, "status", status) || serious_signals(status, "\nSigPnd:") ||
        serious_signals(status, "\nShdPnd:"))
        caller->cancelled = true;
}

void caller_interrupt(Caller *caller)
{
    weigh_signals(caller);
    caller->signalled = true;
    sem_post(&caller->wake);
}

void caller_cancel(Caller *caller)
{
    caller->cancelled = true;
    sem_post(&caller->wake);
}

pid_t caller_process(void)
{
    pid_t pid = caller_current()->pid;
    char status[PROCESS_FILE_MAX];
    const char *found = read_process_file(pid, "status", status) ? strstr(status, "\nTgid:") : NULL;
    return found ? (pid_t)strtol(found + strlen("\nTgid:"), NULL, 10) : pid;
}

bool caller_is_dying(void)
{
    pid_t pid = caller_current()->pid;
    char text[PROCESS_FILE_MAX];
    /* An exiting process has given up its memory by now. Only then is it safe to read "stat",
     * which would wait for a process that is closing its files in exec. */
    if (!read_process_file(pid, "status", text) || strstr(text, "\nVmSize:"))
        return false;
    if (serious_signals(text, "\nShdPnd:"))
        return true;
    const char *exit_status = read_process_file(pid, "stat", text) ? strrchr(text, ' ') : NULL;
    return exit_status && WIFSIGNALED((int)strtol(exit_status, NULL, 10));
}

static void sleep_until(Caller *caller, int64_t deadline)
{
    if (deadline == NO_DEADLINE) {
        sem_wait(&caller->wake);
        return;
    }
    /* sem_clockwait() would do, but ThreadSanitizer does not know it. */
    Clock *clock = clock_system();
    int64_t wall = clock_wall(clock) + MAX(deadline - clock_steady(clock), 0);
    sem_timedwait(&caller->wake, &(struct timespec){wall / SECOND, wall % SECOND * 1000});
}

int event_wait(Event *event, pthread_mutex_t *lock, int64_t deadline)
{
    Caller *caller = caller_current();
    int64_t now = clock_steady(clock_system());
    if (caller->signalled)
        weigh_signals(caller);
    if (caller->cancelled || now >= deadline) {
        error_clear();
        return caller->cancelled ? -EINTR : -ETIMEDOUT;
    }
    caller->next_waiter = event->waiters;
    event->waiters = caller;
    pthread_mutex_unlock(lock);
    sleep_until(caller, caller->signalled ? MIN(deadline, now + SIGNAL_POLL) : deadline);
    pthread_mutex_lock(lock);
    for (Caller **link = &event->waiters; *link; link = &(*link)->next_waiter) {
        if (*link == caller) {
            *link = caller->next_waiter;
            break;
        }
    }
    return 0;
}

void event_broadcast(Event *event)
{
    for (Caller *caller = event->waiters; caller; caller = caller->next_waiter)
        sem_post(&caller->wake);
    event->waiters = NULL;
}
