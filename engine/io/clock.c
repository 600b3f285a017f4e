#include "engine/io/clock.h"

#include "engine/base/memory.h"

#include <time.h>

static int64_t read_system(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

static int64_t system_wall(Clock *clock)
{
    (void)clock;
    return read_system(CLOCK_REALTIME);
}

static int64_t system_steady(Clock *clock)
{
    (void)clock;
    return read_system(CLOCK_BOOTTIME); /* time spent suspended has really passed */
}

Clock *clock_system(void)
{
    static Clock system = {system_wall, system_steady};
    return &system;
}

static int64_t manual_wall(Clock *clock)
{
    return CONTAINER_OF(clock, ManualClock, clock)->wall;
}

static int64_t manual_steady(Clock *clock)
{
    return CONTAINER_OF(clock, ManualClock, clock)->steady;
}

void manual_clock_init(ManualClock *manual, int64_t wall)
{
    manual->clock = (Clock){manual_wall, manual_steady};
    manual->wall = wall;
    manual->steady = 0;
}

void manual_clock_advance(ManualClock *manual, int64_t duration)
{
    manual->steady += duration;
    manual->wall += duration;
}
