/* The usual magnitudes take a few exact operations on 128-bit integers; libc has the rest. */
#include "fs/text/real.h"

#include "fs/text/number.h"
#include "fs/text/words.h"

#include <glib.h>
#include <stdio.h>

enum { FIVES_MAX = 27 }; /* the greatest power of five that fits in 64 bits */

static uint64_t power_of_five(int exponent)
{
    enum { STEP = 14 };
    static const uint64_t powers[STEP + 1] = {1,       5,        25,        125,        625,
                                              3125,    15625,    78125,     390625,     1953125,
                                              9765625, 48828125, 244140625, 1220703125, 6103515625};
    return exponent < STEP ? powers[exponent] : powers[STEP] * powers[exponent - STEP];
}

/* ---- Reading ---- */

const char *numeral_take_exponent(const char *at, const char *end, Numeral *numeral)
{
    enum { FAR_OUT_OF_RANGE = 1 << 28 };
    Slice rest = slice_between(at + 1, end);
    bool negative = text_take(&rest, '-');
    if (!negative)
        text_take(&rest, '+');
    Slice digits = text_take_digits(&rest);
    if (!digits.len)
        return at;
    uint64_t exponent;
    if (!unsigned_parse(digits, &exponent) || exponent > FAR_OUT_OF_RANGE)
        exponent = FAR_OUT_OF_RANGE;
    numeral->exponent += negative ? -(int)exponent : (int)exponent;
    numeral->whole = false;
    return rest.data;
}

double numeral_real_slowly(const Numeral *numeral)
{
    int exponent = numeral->exponent;
    if (numeral->digit_count > NUMERAL_DIGITS_MAX || abs(exponent) > FIVES_MAX) {
        char *text = memory_copy(numeral->text.data, numeral->text.len);
        double real = g_ascii_strtod(text, NULL);
        free(text);
        return real;
    }
    uint64_t fives = power_of_five(abs(exponent));
    double real = exponent < 0 ? decimal_divide(numeral->digits, fives)
                               : decimal_divide((unsigned __int128)numeral->digits * fives, 1);
    Value twos = {.bits = (uint64_t)(1023 + exponent) << 52};
    return numeral->negative ? -real * twos.real : real * twos.real;
}

bool numeral_integer_slowly(const Numeral *numeral, int64_t *integer)
{
    if (numeral->whole && numeral->digit_count == NUMERAL_DIGITS_MAX &&
        numeral->digits <= INT64_MAX) {
        *integer = numeral->negative ? -(int64_t)numeral->digits : (int64_t)numeral->digits;
        return true;
    }
    return integer_parse(numeral->text, integer);
}

bool numeral_unsigned(const Numeral *numeral, uint64_t *number)
{
    Slice text = numeral->text;
    text_take(&text, '+');
    return unsigned_parse(text, number);
}

bool real_parse(Slice text, double *real)
{
    Numeral numeral;
    if (text.len && numeral_scan(text, &numeral)) {
        *real = numeral_real(&numeral);
        return numeral.text.len == text.len && isfinite(*real);
    }
    bool negative = text_take(&text, '-');
    if (!negative)
        text_take(&text, '+');
    *real = text_is_any_case(text, "nan") ? NAN : negative ? -INFINITY : INFINITY;
    return text_is_any_case(text, "nan") || text_is_any_case(text, "inf") ||
           text_is_any_case(text, "infinity");
}

/* ---- Writing ---- */

/* `digits` times ten to the `exponent`. */
typedef struct Shortest {
    uint64_t digits;
    int exponent;
} Shortest;

/* The integers from `low` to `high` all read back as one double. */
typedef struct Interval {
    uint64_t low;
    uint64_t high;
    uint64_t unit; /* the power of ten that they have been divided by */
    int exponent;
} Interval;

static inline bool drop_digits(Interval *interval, uint64_t power, int count)
{
    uint64_t low = (interval->low + power - 1) / power;
    uint64_t high = interval->high / power;
    if (low > high)
        return false;
    *interval = (Interval){low, high, interval->unit * power, interval->exponent + count};
    return true;
}

/* Scales the double, and the points halfway to its neighbours, to 17 or 18 digits, and drops digits
 * while a number is left between those points. False if the scale is out of reach. */
static bool find_shortest_exactly(double real, Shortest *shortest)
{
    const uint64_t hidden_bit = UINT64_C(1) << 52;
    uint64_t bits = (Value){.real = real}.bits;
    uint64_t mantissa = (bits & (hidden_bit - 1)) | hidden_bit;
    int binary = (int)(bits >> 52) - 1023;
    int scale = 16 - (binary * 78913 >> 18); /* that ratio is log10(2) */
    int shift = 54 - binary - scale;
    if (scale < 0 || scale > FIVES_MAX || shift <= 0)
        return false;

    uint64_t fives = power_of_five(scale);
    unsigned __int128 middle = (unsigned __int128)(4 * mantissa) * fives;
    unsigned __int128 low = middle - (unsigned __int128)(mantissa == hidden_bit ? 1 : 2) * fives;
    unsigned __int128 high = middle + (unsigned __int128)2 * fives;
    unsigned ends_excluded = mantissa & 1; /* a tie goes to the even neighbour */
    Interval interval = {(uint64_t)((low - 1 + ends_excluded) >> shift) + 1,
                         (uint64_t)((high - ends_excluded) >> shift), 1, -scale};
    if (drop_digits(&interval, 100, 2)) {
        drop_digits(&interval, 100000000, 8);
        drop_digits(&interval, 10000, 4);
        drop_digits(&interval, 100, 2);
    }
    while (drop_digits(&interval, 10, 1))
        continue;

    uint64_t digits = interval.low;
    if (interval.low < interval.high) {
        digits = (uint64_t)(middle >> shift) / interval.unit;
        unsigned __int128 halfway = (unsigned __int128)((2 * digits + 1) * interval.unit)
                                    << (shift - 1);
        digits += middle + (digits & 1) > halfway;
        digits = MIN(MAX(digits, interval.low), interval.high);
    }
    *shortest = (Shortest){digits, interval.exponent};
    return true;
}

static Shortest find_shortest_by_trial(double real)
{
    char text[REAL_ROOM];
    int decimals = isnormal(real) ? 14 : 0;
    for (;; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, real);
        if (decimals == 16 || strtod(text, NULL) == real)
            break;
    }
    Numeral numeral;
    numeral_scan(slice_of(text), &numeral);
    Shortest shortest = {numeral.digits, numeral.exponent};
    for (; shortest.digits && shortest.digits % 10 == 0; shortest.exponent++)
        shortest.digits /= 10;
    return shortest;
}

static char *format_shortest(char *to, Shortest shortest)
{
    char digits[REAL_ROOM] = {0};
    int count = (int)(unsigned_format(digits, shortest.digits) - digits);
    int before_point = count + shortest.exponent;
    if (before_point < -5 || before_point > 21) {
        *to++ = digits[0];
        *to = '.';
        memcpy(to + 1, digits + 1, 16);
        to += count > 1 ? count : 0;
        return to + snprintf(to, sizeof "e-324", "e%+03d", before_point - 1);
    }
    if (before_point <= 0) {
        memcpy(to, "0.000000", 8); /* NOLINT(bugprone-not-null-terminated-result): not a string */
        memcpy(to + 2 - before_point, digits, 24);
        return to + 2 - before_point + count;
    }
    memcpy(to, digits, 24);
    if (before_point >= count) {
        memset(to + count, '0', 24);
        return to + before_point;
    }
    to[before_point] = '.';
    memcpy(to + before_point + 1, digits + before_point, 16);
    return to + count + 1;
}

static char *format_thousandths(char *to, uint64_t thousandths)
{
    unsigned rest = (unsigned)(thousandths % 1000);
    to = unsigned_format(to, thousandths / 1000);
    store32(to,
            '.' | ('0' + rest / 100) << 8 | ('0' + rest / 10 % 10) << 16 | ('0' + rest % 10) << 24);
    return to + 2 * (rest != 0) + (rest % 100 != 0) + (rest % 10 != 0);
}

char *real_format(char *to, double real)
{
    if (!isfinite(real))
        return stpcpy(to, isnan(real) ? "NaN" : real > 0 ? "+Inf" : "-Inf");
    *to = '-';
    to += signbit(real) != 0;
    real = fabs(real);
    int64_t thousandths;
    if (real < 1e12 && decimal_fits(real, 3, &thousandths))
        return format_thousandths(to, (uint64_t)thousandths);
    Shortest shortest;
    if (!find_shortest_exactly(real, &shortest))
        shortest = find_shortest_by_trial(real);
    return format_shortest(to, shortest);
}
