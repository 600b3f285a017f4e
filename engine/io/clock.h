/* The clocks, behind an interface so that a test can set them. Times are in microseconds. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

typedef struct Clock Clock;
struct Clock {
    int64_t (*wall)(Clock *clock);   /* since the epoch; may be stepped either way */
    int64_t (*steady)(Clock *clock); /* since any fixed moment; never stepped */
};

static inline int64_t clock_wall(Clock *clock)
{
    return clock->wall(clock);
}

static inline int64_t clock_steady(Clock *clock)
{
    return clock->steady(clock);
}

Clock *clock_system(void);

/* A clock that moves only when told to. */
typedef struct ManualClock {
    Clock clock;
    _Atomic int64_t wall;
    _Atomic int64_t steady;
} ManualClock;

void manual_clock_init(ManualClock *manual, int64_t wall);

/* Lets time pass. To step the wall clock instead, assign to `wall`. */
void manual_clock_advance(ManualClock *manual, int64_t duration);
