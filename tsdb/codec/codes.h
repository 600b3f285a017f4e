/*
 * How a column of integers becomes small codes; integers.c stores them.
 *
 * The column is differenced 0, 1 or 2 times (its order). What is left is `base + factor * code`,
 * where the codes are either packed at one width, or signed and Rice-coded. Outliers, which would
 * widen every code, are set apart; a column that seldom changes has nothing else.
 *
 * Readings of a slow level with noise on top mostly take back half of each surprise in the next
 * step. Their codes are DAMPED: each has half of the one before added to it.
 */
#pragma once

#include "engine/base/arena.h"

enum {
    ORDER_MASK = 3,
    ORDER_MAX = 2,
    RICE = 4,
    SIGNED = 8,
    SCALED = 16,
    OUTLIERS = 32,
    DAMPED = 64,
    BASED = 128,
};

typedef struct Coding {
    unsigned flags;
    uint64_t base;
    uint64_t factor;
    unsigned width;
} Coding;

/* What is added to the code after this one, before either is made unsigned. */
static inline uint64_t damping_of(uint64_t code)
{
    return (uint64_t)((int64_t)code >> 1);
}

/* For two numbers or more. */
unsigned coding_choose_order(const uint64_t *numbers, size_t count);

/* Turns differences into codes, and completes `coding`, which has its order, to match. */
void coding_make_codes(Coding *coding, uint64_t *codes, size_t count, bool outliers_allowed,
                       Arena *scratch);
