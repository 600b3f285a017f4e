/* The time by which data expires: the wall clock, guarded against being set wrongly. */
#pragma once

#include "engine/io/clock.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct ExpiryClock {
    Clock *clock;
    pthread_mutex_t lock;
    int64_t time;        /* the latest answer */
    int64_t steady;      /* the steady clock when it was given */
    bool doubting;       /* the wall clock has leapt ahead of `time`... */
    int64_t doubt_began; /* ...since this reading of the steady clock */
} ExpiryClock;

/* `stored` is the last answer that an earlier run saved, or 0. */
void expiry_clock_init(ExpiryClock *expiry, Clock *clock, int64_t stored);
void expiry_clock_deinit(ExpiryClock *expiry);

int64_t expiry_clock_now(ExpiryClock *expiry);
