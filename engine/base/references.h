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
typedef struct Tally {
    Counter *counter; /* may be NULL */
    uint64_t pending;
} Tally;

static inline void tally_flush(Tally *tally)
{
    if (tally->pending && tally->counter)
        counter_add(tally->counter, tally->pending);
    tally->pending = 0;
}

static inline void tally_add(Tally *tally, uint64_t amount)
{
    tally->pending += amount;
    if (tally->pending >= 1024)
        tally_flush(tally);
}
