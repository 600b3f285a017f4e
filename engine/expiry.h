/*
 * The time by which data expires: the wall clock, guarded against being set wrongly. Where the two
 * errors conflict, it would rather keep data than free it.
 *
 *   - After a leap forward it goes on at its old pace until the new time has lasted a day.
 *   - After a step back it stands still, so that what has expired does not return. If the step is
 *     more than a day it follows, since the later time was then the wrong one.
 */
#pragma once

#include "engine/io/clock.h"

#include <pthread.h>

/* What is kept from one mount to the next. */
typedef struct ExpiryState {
    int64_t time;        /* the latest answer */
    int64_t wall;        /* the wall clock when it was given */
    int64_t doubt_began; /* the wall clock just after a leap that is not yet believed, or 0 */
} ExpiryState;

typedef struct ExpiryClock {
    Clock *clock;
    pthread_mutex_t lock;
    ExpiryState state;
    int64_t steady; /* the steady clock at the latest answer */
} ExpiryClock;

void expiry_clock_init(ExpiryClock *expiry, Clock *clock);
void expiry_clock_deinit(ExpiryClock *expiry);

/* Goes on from an earlier mount. Call it before any other thread has the clock. */
void expiry_clock_resume(ExpiryClock *expiry, ExpiryState saved);

ExpiryState expiry_clock_read(ExpiryClock *expiry);
