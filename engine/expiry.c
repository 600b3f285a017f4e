#include "engine/expiry.h"

#include "engine/base/log.h"
#include "engine/base/memory.h"

/* The wall clock may gain this much on the steady one, or on a closed store, and be believed. */
#define LEAP_WHILE_OPEN (10 * MINUTE)
#define LEAP_WHILE_CLOSED (90 * DAY)
#define DOUBT_LASTS DAY
#define STEP_BACK_HELD DAY

/* `elapsed` is known to have passed since `*state`, and up to `unknown` more may have. */
static void advance(ExpiryState *state, int64_t wall, int64_t elapsed, int64_t unknown)
{
    if (wall - state->time <= elapsed + LEAP_WHILE_OPEN) {
        state->doubt_began = 0; /* the clock is right, or has been put right */
    } else if (wall - state->wall > elapsed + unknown) {
        state->doubt_began = wall;
        log_notice("the clock has leapt forward; nothing expires by the new time for a day");
    }
    if (wall - state->doubt_began >= DOUBT_LASTS)
        state->doubt_began = 0;

    if (state->doubt_began)
        state->time += elapsed;
    else if (wall > state->time || wall < state->time - STEP_BACK_HELD)
        state->time = wall;
    state->wall = wall;
}

void expiry_clock_init(ExpiryClock *expiry, Clock *clock)
{
    int64_t wall = clock_wall(clock);
    *expiry =
        (ExpiryClock){.clock = clock, .state = {wall, wall, 0}, .steady = clock_steady(clock)};
    pthread_mutex_init(&expiry->lock, NULL);
}

void expiry_clock_deinit(ExpiryClock *expiry)
{
    pthread_mutex_destroy(&expiry->lock);
}

void expiry_clock_resume(ExpiryClock *expiry, ExpiryState saved)
{
    advance(&saved, expiry->state.wall, 0, LEAP_WHILE_CLOSED);
    expiry->state = saved;
}

ExpiryState expiry_clock_read(ExpiryClock *expiry)
{
    pthread_mutex_lock(&expiry->lock);
    int64_t steady = clock_steady(expiry->clock);
    advance(&expiry->state, clock_wall(expiry->clock), steady - expiry->steady, LEAP_WHILE_OPEN);
    expiry->steady = steady;
    ExpiryState state = expiry->state;
    pthread_mutex_unlock(&expiry->lock);
    return state;
}
