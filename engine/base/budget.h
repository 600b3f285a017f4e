/*
 * The one memory budget. Whatever holds memory in proportion to data charges it here and keeps to
 * its own share; the block cache takes what the others leave. Any thread may call these.
 *
 *   MemStores                     up to 1/4
 *   time series (index, buffers)  up to 1/2, or 3/4 if the index needs it
 *   open files and queries        up to 1/8
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

typedef struct Budget {
    size_t limit;
    atomic_size_t charged;
} Budget;

static inline void budget_charge(Budget *budget, size_t bytes)
{
    atomic_fetch_add_explicit(&budget->charged, bytes, memory_order_relaxed);
}

static inline void budget_refund(Budget *budget, size_t bytes)
{
    atomic_fetch_sub_explicit(&budget->charged, bytes, memory_order_relaxed);
}

static inline size_t budget_left(const Budget *budget)
{
    size_t charged = atomic_load_explicit(&budget->charged, memory_order_relaxed);
    return charged < budget->limit ? budget->limit - charged : 0;
}
