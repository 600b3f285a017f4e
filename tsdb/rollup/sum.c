#include "tsdb/rollup/sum.h"

#include "tsdb/util/vectorized.h"

static Sum sum_of_decimals(const Value *values, size_t count, int scale)
{
    enum { BLOCK = 4096 }; /* so many sets of digits fit in 63 bits */
    __int128 total = 0;
    for (size_t start = 0; start < count; start += BLOCK) {
        uint64_t digits = 0;
        for (size_t i = start, stop = MIN(start + BLOCK, count); i < stop; i++)
            digits += (uint64_t)decimal_digits(values[i].real, scale);
        total += (int64_t)digits;
    }
    return sum_of_digits(TYPE_FLOAT, total, scale);
}

static Sum sum_of_floats(const Value *values, size_t count)
{
    Sum sum = {0};
    for (size_t i = 0; i < count; i++) {
        int scale = decimal_widest_scale(values[i].real, SUM_SCALE);
        int64_t digits;
        if (decimal_fits(values[i].real, scale, &digits))
            sum.exact += sum_of_digits(TYPE_FLOAT, digits, scale).exact;
        else
            sum.rest += values[i].real;
    }
    return sum;
}

VECTORIZED Sum sum_of_values(ValueType type, const Value *values, size_t count, int scale)
{
    if (type == TYPE_FLOAT)
        return scale == NO_SCALE || scale > SUM_SCALE ? sum_of_floats(values, count)
                                                      : sum_of_decimals(values, count, scale);
    __int128 total = 0;
    if (type == TYPE_INTEGER)
        for (size_t i = 0; i < count; i++)
            total += values[i].integer;
    else
        for (size_t i = 0; i < count; i++)
            total += values[i].bits;
    return (Sum){total, 0};
}

double sum_mean(const Sum *sum, ValueType type, uint64_t count)
{
    uint64_t unit = type == TYPE_FLOAT ? (uint64_t)powers_of_ten[SUM_SCALE] : 1;
    uint64_t divisor;
    if (sum->rest != 0 || __builtin_mul_overflow(unit, count, &divisor))
        return (double)(((long double)sum->exact / unit + sum->rest) / count);
    unsigned __int128 exact = (unsigned __int128)sum->exact;
    return sum->exact < 0 ? -decimal_divide(-exact, divisor) : decimal_divide(exact, divisor);
}

ValueType sum_value(const Sum *sum, ValueType type, Value *value)
{
    if (type == TYPE_FLOAT || sum->exact < INT64_MIN || sum->exact > UINT64_MAX) {
        value->real = sum_mean(sum, type, 1);
        return TYPE_FLOAT;
    }
    value->bits = (uint64_t)sum->exact;
    return type == TYPE_UNSIGNED || sum->exact > INT64_MAX ? TYPE_UNSIGNED : TYPE_INTEGER;
}
