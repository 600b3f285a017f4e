/* A seeded generator (SplitMix64), so that a random test fails the same way each time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random)
{
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
}

static inline uint64_t random_below(Random *random, uint64_t bound)
{
    return random_next(random) % bound;
}

static inline bool random_one_in(Random *random, uint64_t odds)
{
    return random_below(random, odds) == 0;
}

/* From 0 up to, but not including, 1. */
static inline double random_fraction(Random *random)
{
    return (double)(random_next(random) >> 11) / 0x1p53;
}
