#include "fs/text/number.h"

#include "engine/base/error.h"
#include "fs/text/words.h"

#include <glib.h>
#include <inttypes.h>

static inline char *format_leading(char *to, uint64_t value)
{
    uint64_t digits = spread_digits(value);
    unsigned zeroes = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return store64(to, (digits | ZERO_DIGITS) >> 8 * zeroes) - zeroes;
}

/* Below 100. Its end is known long before its digits are, so what follows need not wait. */
static inline char *format_small(char *to, unsigned value)
{
    bool has_tens = value >= 10;
    to[0] = (char)('0' + value / 10);
    to[has_tens] = (char)('0' + value % 10);
    return to + 1 + has_tens;
}

char *unsigned_format(char *to, uint64_t value)
{
    if (value < 100)
        return format_small(to, (unsigned)value);
    if (value < EIGHT_DIGITS)
        return format_leading(to, value);
    uint64_t high = value / EIGHT_DIGITS;
    if (high < 100) {
        to = format_small(to, (unsigned)high);
    } else if (high < EIGHT_DIGITS) {
        to = format_leading(to, high);
    } else {
        to = format_leading(to, high / EIGHT_DIGITS);
        to = eight_digits_format(to, high % EIGHT_DIGITS);
    }
    return eight_digits_format(to, value % EIGHT_DIGITS);
}

char *integer_format(char *to, int64_t value)
{
    *to = '-';
    return unsigned_format(to + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

bool unsigned_parse(Slice text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.len; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *value = sum;
    return text.len > 0;
}

bool integer_parse(Slice text, int64_t *value)
{
    bool negative = text.len && *text.data == '-';
    bool has_sign = negative || (text.len && *text.data == '+');
    uint64_t magnitude;
    if (!unsigned_parse(slice_skip(text, has_sign), &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

int count_parse(Slice text, uint64_t least, uint64_t most, uint64_t *value)
{
    if (unsigned_parse(text, value) && *value >= least && *value <= most)
        return 0;
    if (most >= INT64_MAX)
        return error_set(EINVAL, "%s is not a whole number of %" PRIu64 " or more", QUOTE(text),
                         least);
    return error_set(EINVAL, "%s is not a whole number from %" PRIu64 " to %" PRIu64, QUOTE(text),
                     least, most);
}

static const char size_units[] = "KMGT";

int size_parse(Slice text, uint64_t *bytes)
{
    Slice unit = text;
    Slice digits = text_take_digits(&unit);
    unit = text_trim(unit);
    const char *letter =
        unit.len ? memchr(size_units, g_ascii_toupper(*unit.data), sizeof size_units - 1) : NULL;
    unsigned shift = letter ? 10 * (unsigned)(letter - size_units + 1) : 0;
    unit = slice_skip(unit, letter != NULL);
    bool known_unit = !unit.len || slice_is(unit, "B") || (letter && slice_is(unit, "iB"));
    if (!known_unit || !unsigned_parse(digits, bytes) || *bytes > (uint64_t)INT64_MAX >> shift)
        return error_set(EINVAL, "%s is not a size; write one like 4096, 64K, 512M or 2G",
                         QUOTE(text));
    *bytes <<= shift;
    return 0;
}

void size_format(Buffer *out, uint64_t bytes)
{
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && size_units[unit]; unit++)
        bytes /= 1024;
    buffer_printf(out, "%" PRIu64, bytes);
    if (unit)
        buffer_append_byte(out, size_units[unit - 1]);
}
