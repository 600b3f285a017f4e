/*
 * Floats that are short decimals, as most measured values are. Such a float is `digits` divided by
 * ten to the power `scale`, so it can be stored, summed and printed as an integer, with no loss.
 */
#pragma once

#include "tsdb/point.h"

#include <math.h>

enum { DECIMAL_SCALE_MAX = 22, NO_SCALE = -1 };

#define DECIMAL_DIGITS_LIMIT 0x1p50

/* Adding this to a number below DECIMAL_DIGITS_LIMIT leaves it, rounded, in the low bits. */
#define DECIMAL_ROUNDER ((Value){.real = 0x1.8p52})

/* Exact, up to DECIMAL_SCALE_MAX. */
extern const double powers_of_ten[DECIMAL_SCALE_MAX + 1];

/* These two convert without an instruction that SSE2 lacks, so loops over them vectorize. */
static inline int64_t decimal_digits(double real, int scale)
{
    Value shifted = {.real = real * powers_of_ten[scale] + DECIMAL_ROUNDER.real};
    return (int64_t)(shifted.bits - DECIMAL_ROUNDER.bits);
}

static inline double decimal_whole(int64_t digits)
{
    Value shifted = {.bits = DECIMAL_ROUNDER.bits + (uint64_t)digits};
    return shifted.real - DECIMAL_ROUNDER.real;
}

static inline double decimal_value(int64_t digits, int scale)
{
    return decimal_whole(digits) / powers_of_ten[scale];
}

/* Whether decimal_value() gives `real` back, bit for bit, from the `*digits` that this sets. */
static inline bool decimal_fits(double real, int scale, int64_t *digits)
{
    *digits = decimal_digits(real, scale);
    Value back = {.real = decimal_value(*digits, scale)};
    return back.bits == (Value){.real = real}.bits &&
           fabs(real) * powers_of_ten[scale] < DECIMAL_DIGITS_LIMIT;
}

/* The greatest scale up to `most` that leaves `real` few enough digits, or 0. If it fits at any
 * lesser scale, it fits at this one. */
static inline int decimal_widest_scale(double real, int most)
{
    while (most && !(fabs(real) * powers_of_ten[most] < DECIMAL_DIGITS_LIMIT))
        most--;
    return most;
}

/* The least scale at which `real` fits, or NO_SCALE. */
int decimal_scale(double real);

/* The double nearest to the exact quotient. */
double decimal_divide(unsigned __int128 dividend, uint64_t divisor);
