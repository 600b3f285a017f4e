#include "engine/base/cancel.h"

#include "engine/base/error.h"

static _Thread_local const atomic_bool *watched;

const atomic_bool *cancel_watch(const atomic_bool *flag)
{
    const atomic_bool *previous = watched;
    watched = flag;
    return previous;
}

int cancel_check(void)
{
    if (watched && atomic_load_explicit(watched, memory_order_relaxed))
        return error_set(EINTR, "interrupted");
    return 0;
}
