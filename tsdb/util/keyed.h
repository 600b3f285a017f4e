/* Sorting by a 64-bit key. */
#pragma once

#include "engine/base/memory.h"

#include <stdint.h>

typedef struct Keyed {
    uint64_t key;
    uint64_t item;
} Keyed;

typedef VECTOR(Keyed) KeyedList;

/* A key that sorts as the signed number does, and its reverse. */
static inline uint64_t key_of_signed(int64_t number)
{
    return (uint64_t)number ^ UINT64_C(1) << 63;
}

static inline int64_t signed_of_key(uint64_t key)
{
    return (int64_t)(key ^ UINT64_C(1) << 63);
}

/* Stable, and in linear time. */
void keyed_sort(Keyed *items, size_t count);
