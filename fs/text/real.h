/* Doubles as text, exactly both ways. */
#pragma once

#include "tsdb/codec/decimal.h"

/* A number as it is written: `digits` times ten to the `exponent`. */
typedef struct Numeral {
    Slice text;
    uint64_t digits; /* meaningless if there are more than NUMERAL_DIGITS_MAX */
    size_t digit_count;
    int exponent;
    bool negative;
    bool whole; /* it has no point and no exponent */
} Numeral;

enum { NUMERAL_DIGITS_MAX = 19 };

static inline const char *numeral_take_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (unsigned digit; at < end && (digit = (unsigned)(*at - '0')) <= 9; at++)
        sum = sum * 10 + digit;
    *digits = sum;
    return at;
}

/* For numeral_scan(): takes "e-7" if it is there. */
const char *numeral_take_exponent(const char *at, const char *end, Numeral *numeral);

/* Reads the number that `text` starts with, such as -1.5e3, .5 or 7. False if there is none. */
static inline bool numeral_scan(Slice text, Numeral *numeral)
{
    const char *end = text.data + text.len;
    bool has_sign = text.len && (*text.data == '-' || *text.data == '+');
    const char *start = text.data + has_sign;
    *numeral = (Numeral){.negative = has_sign && *text.data == '-', .whole = true};
    const char *at = numeral_take_digits(start, end, &numeral->digits);
    numeral->digit_count = (size_t)(at - start);
    if (at < end && *at == '.') {
        start = at + 1;
        at = numeral_take_digits(start, end, &numeral->digits);
        numeral->digit_count += (size_t)(at - start);
        numeral->exponent = -(int)(at - start);
        numeral->whole = false;
    }
    if (at < end && (*at | 0x20) == 'e')
        at = numeral_take_exponent(at, end, numeral);
    numeral->text = slice_between(text.data, at);
    return numeral->digit_count > 0;
}

double numeral_real_slowly(const Numeral *numeral);

/* The nearest double, which is infinite if it is too large. */
static inline double numeral_real(const Numeral *numeral)
{
    if (numeral->digit_count > 15 || numeral->exponent > 0 ||
        numeral->exponent < -DECIMAL_SCALE_MAX)
        return numeral_real_slowly(numeral);
    double real = (double)(int64_t)numeral->digits / powers_of_ten[-numeral->exponent];
    return numeral->negative ? -real : real;
}

/* False if it is not whole, or does not fit. */
bool numeral_integer_slowly(const Numeral *numeral, int64_t *integer);
bool numeral_unsigned(const Numeral *numeral, uint64_t *number);

static inline bool numeral_integer(const Numeral *numeral, int64_t *integer)
{
    if (!numeral->whole || numeral->digit_count >= NUMERAL_DIGITS_MAX)
        return numeral_integer_slowly(numeral, integer);
    *integer = numeral->negative ? -(int64_t)numeral->digits : (int64_t)numeral->digits;
    return true;
}

/* All of `text`: a number in range, or NaN, Inf or Infinity in any case. It leaves no message. */
bool real_parse(Slice text, double *real);

enum { REAL_TEXT_MAX = 25, REAL_ROOM = 48 };

/*
 * The fewest digits that read back as `real`, with an exponent only below 1e-6 and from 1e21; or
 * "NaN", "+Inf" or "-Inf". Returns the end, and may write anywhere in REAL_ROOM bytes.
 */
char *real_format(char *to, double real);
