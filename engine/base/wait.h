/* Waits that no signal, and no change of the wall clock, disturbs. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <time.h>

static inline void wait_at_most(pthread_cond_t *condition, pthread_mutex_t *lock,
                                int64_t microseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t nanoseconds = until.tv_nsec + microseconds % 1000000 * 1000;
    until.tv_sec += microseconds / 1000000 + nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}

static inline void wait_for_post(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}
