/* Integers and sizes as text. */
#pragma once

#include "engine/base/coding.h"

enum { INTEGER_TEXT_MAX = 20 };

enum { EIGHT_DIGITS = 100000000 };
#define ZERO_DIGITS UINT64_C(0x3030303030303030)

/* The digits of a number below 10^8, one to a byte, the first in the lowest. Each step halves
 * every lane at once, dividing by a multiplication. */
static inline uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | (value % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - high * 100) << 16;
    high = (twos * 103 >> 10) & 0x000f000f000f000f;
    return high | (twos - high * 10) << 8;
}

/* A number below 10^8, with its leading zeroes. Returns the end. */
static inline char *eight_digits_format(char *to, uint64_t value)
{
    return store64(to, spread_digits(value) | ZERO_DIGITS);
}

/* These return the end of the number, and may write anywhere in INTEGER_TEXT_MAX bytes. */
char *unsigned_format(char *to, uint64_t value);
char *integer_format(char *to, int64_t value);

static inline void integer_append(Buffer *out, int64_t value)
{
    buffer_commit(out, integer_format(buffer_reserve(out, INTEGER_TEXT_MAX), value));
}

/* All of `text` as a decimal number that fits. They leave no message. */
bool unsigned_parse(Slice text, uint64_t *value);
bool integer_parse(Slice text, int64_t *value); /* may have a sign */

/* A whole number from `least` to `most`, or a refusal that says so. */
int count_parse(Slice text, uint64_t least, uint64_t most, uint64_t *value);

/* Bytes, or with K, M, G or T (powers of 1024; "KB" and "KiB" too). */
int size_parse(Slice text, uint64_t *bytes);

/* In the largest unit that is exact: "1G", "1536K". */
void size_format(Buffer *out, uint64_t bytes);
