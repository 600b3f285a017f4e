/* The process whose request a thread is serving, and waiting in a way that it can interrupt. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct Caller Caller;
struct Caller {
    _Atomic pid_t pid;     /* 0 if unknown */
    atomic_bool signalled; /* it has a signal to handle */
    atomic_bool cancelled; /* and that signal is one that should end the request */
    sem_t wake;
    Caller *next_waiter;
};

/* The calling thread's own. */
Caller *caller_current(void);

/* Starts the thread's next request. */
void caller_begin(pid_t pid);

/* From another thread: the kernel says that the process has a signal. */
void caller_interrupt(Caller *caller);

/* From another thread: ends the request whatever the process wants. */
void caller_cancel(Caller *caller);

/* The id of the process, where `pid` is that of one of its threads. */
pid_t caller_process(void);

/* Whether the process is closing its files because a signal is killing it. */
bool caller_is_dying(void);

/* A condition variable for requests. All zeroes is one with no waiters. */
typedef struct Event {
    Caller *waiters;
} Event;

#define NO_DEADLINE INT64_MAX

/*
 * Releases `lock` while it waits, and may return early. -ETIMEDOUT at `deadline` (on the system's
 * steady clock); -EINTR, with no message, if the caller has given up.
 */
int event_wait(Event *event, pthread_mutex_t *lock, int64_t deadline);

/* Wakes every waiter. Hold the lock that they gave. */
void event_broadcast(Event *event);
