#include "engine/expiry.h"

#include "engine/base/log.h"
#include "engine/base/memory.h"

/* The wall clock may gain this much on the steady one, or on a closed store, and be believed. */
#define LEAP_WHILE_OPEN (10 * MINUTE)
#define LEAP_WHILE_CLOSED (90 * DAY)
#define DOUBT_LASTS DAY

void expiry_clock_init(ExpiryClock *expiry, Clock *clock, int64_t stored)
{
    int64_t wall = clock_wall(clock);
    bool believed = !stored || wall - stored <= LEAP_WHILE_CLOSED;
    *expiry = (ExpiryClock){
        .clock = clock,
        .time = believed ? MAX(wall, stored) : stored,
        .steady = clock_steady(clock),
    };
    pthread_mutex_init(&expiry->lock, NULL);
}

void expiry_clock_deinit(ExpiryClock *expiry)
{
    pthread_mutex_destroy(&expiry->lock);
}

int64_t expiry_clock_now(ExpiryClock *expiry)
{
    pthread_mutex_lock(&expiry->lock);
    int64_t wall = clock_wall(expiry->clock);
    int64_t steady = clock_steady(expiry->clock);
    int64_t expected = expiry->time + (steady - expiry->steady);

    bool leapt = wall - expected > LEAP_WHILE_OPEN;
    if (leapt && !expiry->doubting) {
        expiry->doubt_began = steady;
        log_notice("the clock has leapt forward; nothing expires by the new time for a day");
    }
    expiry->doubting = leapt && steady - expiry->doubt_began < DOUBT_LASTS;
    expiry->time = expiry->doubting ? expected : MAX(wall, expiry->time);
    expiry->steady = steady;

    int64_t time = expiry->time;
    pthread_mutex_unlock(&expiry->lock);
    return time;
}
