/* Reference counts, and figures that many threads add to. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

static inline void reference_take(atomic_size_t *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* True if that was the last. */
static inline bool reference_drop(atomic_size_t *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

typedef _Atomic uint64_t Counter;

static inline void counter_add(Counter *counter, uint64_t amount)
{
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

/* One thread's additions to a Counter, passed on in bulk so that threads do not fight over it. */
typedef struct LocalCounter {
    Counter *counter; /* may be NULL */
    uint64_t pending;
} LocalCounter;

static inline void local_counter_flush(LocalCounter *local)
{
    if (local->pending && local->counter)
        counter_add(local->counter, local->pending);
    local->pending = 0;
}

static inline void local_counter_add(LocalCounter *local, uint64_t amount)
{
    local->pending += amount;
    if (local->pending >= 1024)
        local_counter_flush(local);
}
