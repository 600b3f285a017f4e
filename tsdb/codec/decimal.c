#include "tsdb/codec/decimal.h"

const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

int decimal_scale(double real)
{
    int64_t digits;
    for (int scale = 0; scale <= DECIMAL_SCALE_MAX; scale++) {
        if (decimal_fits(real, scale, &digits))
            return scale;
        if (!(fabs(real) * powers_of_ten[scale] < DECIMAL_DIGITS_LIMIT))
            break;
    }
    return NO_SCALE;
}

static int bit_length(unsigned __int128 number)
{
    uint64_t high = (uint64_t)(number >> 64);
    return high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)number);
}

double decimal_divide(unsigned __int128 dividend, uint64_t divisor)
{
    if (!dividend || (dividend | divisor) >> 53 == 0)
        return (double)(int64_t)dividend / (double)divisor;

    /* Scale for a quotient of 62 or 63 bits, whose last bit then stands for all that follow. */
    int shift = 62 + bit_length(divisor) - bit_length(dividend);
    unsigned __int128 scaled = shift >= 0 ? dividend << shift : dividend >> -shift;
    uint64_t quotient = (uint64_t)(scaled / divisor);
    bool inexact = (unsigned __int128)quotient * divisor != scaled ||
                   (shift < 0 && scaled << -shift != dividend);
    Value unscale = {.bits = (uint64_t)(1023 - shift) << 52};
    return (double)(int64_t)(quotient | inexact) * unscale.real;
}
