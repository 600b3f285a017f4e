/*
 * A sum of values of one type. Whole numbers and short decimals are added exactly, so their sum
 * does not depend on how they were grouped into chunks and buckets, and 0.1 and 0.2 make 0.3. All
 * zeroes is an empty sum.
 */
#pragma once

#include "tsdb/codec/decimal.h"

enum { SUM_SCALE = 9 };

typedef struct Sum {
    __int128 exact;   /* floats are in units of ten to the -SUM_SCALE */
    long double rest; /* of the floats that are no decimals at that scale */
} Sum;

static inline void sum_add(Sum *sum, const Sum *other)
{
    sum->exact += other->exact;
    sum->rest += other->rest;
}

static inline void sum_subtract(Sum *sum, const Sum *other)
{
    sum->exact -= other->exact;
    sum->rest -= other->rest;
}

/* The sum that is `digits` at a scale of at most SUM_SCALE, which is 0 unless they are floats. */
static inline Sum sum_of_digits(ValueType type, __int128 digits, int scale)
{
    return (Sum){type == TYPE_FLOAT ? digits * (int64_t)powers_of_ten[SUM_SCALE - scale] : digits,
                 0};
}

/* Of finite numbers. `scale` is as in a Track. */
Sum sum_of_values(ValueType type, const Value *values, size_t count, int scale);

static inline Sum sum_of_value(ValueType type, Value value)
{
    return sum_of_values(type, &value, 1, NO_SCALE);
}

double sum_mean(const Sum *sum, ValueType type, uint64_t count);

/* The sum of whole numbers is whole while it fits in 64 bits. Returns its type. */
ValueType sum_value(const Sum *sum, ValueType type, Value *value);
