/*
 *   flags      1 byte: the order, and the flags in codes.h. A column of one number is just a
 *              signed varint.
 *   leading    `order` signed varints: the first number, the first difference
 *   base       signed varint, if BASED
 *   factor     varint, if SCALED
 *   width      1 byte
 *   codes      if RICE, the high bits of each in unary; then the low `width` bits of each
 *   outliers   if OUTLIERS: a varint count, then their positions and their codes as two columns,
 *              which have no outliers of their own
 */
#include "tsdb/codec/integers.h"

#include "tsdb/codec/bits.h"
#include "tsdb/codec/codes.h"
#include "tsdb/util/vectorized.h"

typedef struct Outliers {
    uint64_t *positions;
    uint64_t *codes;
    size_t count;
} Outliers;

/* ---- Writing ---- */

static void take_outliers(uint64_t *codes, size_t count, const Coding *coding, Arena *scratch,
                          Outliers *outliers)
{
    unsigned longest = coding->width + (coding->flags & RICE ? UNARY_LIMIT_BITS : 0);
    outliers->positions = ARENA_ARRAY(scratch, uint64_t, count);
    outliers->codes = ARENA_ARRAY(scratch, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        if (codes[i] >> longest) {
            outliers->positions[outliers->count] = i;
            outliers->codes[outliers->count++] = codes[i];
            codes[i] = 0;
        }
    }
}

/* Writes all but the outliers, which it allows only if there is somewhere to put them. */
static void encode_codes(Buffer *out, const uint64_t *numbers, size_t count, Arena *scratch,
                         Outliers *outliers)
{
    if (count <= 1) {
        if (count)
            encode_varint(out, zigzag((int64_t)numbers[0]));
        return;
    }
    unsigned order = coding_choose_order(numbers, count);
    uint64_t *differences = ARENA_ARRAY(scratch, uint64_t, count);
    differences[0] = numbers[0];
    for (size_t i = 1; i < count; i++)
        differences[i] = numbers[i] - (order ? numbers[i - 1] : 0);
    for (size_t i = count - 1; order == 2 && i >= 2; i--)
        differences[i] -= differences[i - 1];

    uint64_t *codes = differences + order;
    count -= order;
    Coding coding = {.flags = order};
    coding_make_codes(&coding, codes, count, outliers != NULL, scratch);
    if (outliers && coding.flags & OUTLIERS)
        take_outliers(codes, count, &coding, scratch, outliers);

    buffer_append_byte(out, (char)(coding.flags | (coding.base ? BASED : 0)));
    for (unsigned i = 0; i < order; i++)
        encode_varint(out, zigzag((int64_t)differences[i]));
    if (coding.base)
        encode_varint(out, zigzag((int64_t)coding.base));
    if (coding.flags & SCALED)
        encode_varint(out, coding.factor);
    buffer_append_byte(out, (char)coding.width);
    if (coding.flags & RICE)
        bits_pack_unary(out, codes, count, coding.width);
    bits_pack(out, codes, count, coding.width);
}

void integers_encode(Buffer *out, const uint64_t *numbers, size_t count, Arena *scratch)
{
    Outliers outliers = {0};
    encode_codes(out, numbers, count, scratch, &outliers);
    if (!outliers.count)
        return;
    encode_varint(out, outliers.count);
    encode_codes(out, outliers.positions, outliers.count, scratch, NULL);
    encode_codes(out, outliers.codes, outliers.count, scratch, NULL);
}

/* ---- Reading ---- */

/* Whether the column goes in even steps, as times mostly do, and so has no codes to read. */
static bool is_even(Coding coding)
{
    return (coding.flags & ~BASED) == 1 && !coding.width;
}

/* Reads the leading numbers and the codes. */
static Coding decode_codes(Decoder *in, uint64_t *numbers, size_t count, Arena *scratch)
{
    Coding coding = {.factor = 1};
    if (count <= 1) {
        if (count)
            numbers[0] = (uint64_t)unzigzag(decode_varint(in));
        return coding;
    }
    Slice flags = decode_bytes(in, 1);
    coding.flags = flags.len ? (uint8_t)*flags.data : 0;
    if ((coding.flags & ORDER_MASK) > MIN(ORDER_MAX, count - 1)) {
        decoder_fail(in);
        coding.flags = 0;
    }
    size_t order = coding.flags & ORDER_MASK;
    for (size_t i = 0; i < order; i++)
        numbers[i] = (uint64_t)unzigzag(decode_varint(in));
    if (coding.flags & BASED)
        coding.base = (uint64_t)unzigzag(decode_varint(in));
    if (coding.flags & SCALED)
        coding.factor = decode_varint(in);
    uint64_t width = decode_varint(in);
    if (width > 64)
        decoder_fail(in);
    coding.width = (unsigned)MIN(width, 64);
    if (is_even(coding))
        return coding;
    uint8_t *highs = ARENA_ARRAY(scratch, uint8_t, count + UNARY_SLACK);
    if (coding.flags & RICE)
        bits_unpack_unary(in, highs, count - order);
    else
        memset(highs, 0, count);
    bits_unpack(in, highs, numbers + order, count - order, coding.width);
    return coding;
}

static void restore_differences(uint64_t *codes, size_t count, Coding coding)
{
    if (coding.flags & SIGNED)
        for (size_t i = 0; i < count; i++)
            codes[i] = (uint64_t)unzigzag(codes[i]);
    if (coding.flags & DAMPED)
        for (size_t i = count - 1; i; i--)
            codes[i] -= damping_of(codes[i - 1]);
    if (coding.flags & (SCALED | BASED))
        for (size_t i = 0; i < count; i++)
            codes[i] = coding.base + coding.factor * codes[i];
}

static void accumulate(uint64_t *numbers, size_t count)
{
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        numbers[i] = sum += numbers[i];
}

VECTORIZED static void restore_numbers(uint64_t *numbers, size_t count, Coding coding)
{
    if (is_even(coding)) {
        for (size_t i = 1, number = numbers[0]; i < count; i++)
            numbers[i] = number += coding.base;
    } else if (count > 1) {
        size_t order = coding.flags & ORDER_MASK;
        restore_differences(numbers + order, count - order, coding);
        while (order--)
            accumulate(numbers + order, count - order);
    }
}

static void decode_outliers(Decoder *in, uint64_t *codes, size_t count, Arena *scratch)
{
    uint64_t outliers = decode_varint(in);
    if (outliers > count) {
        decoder_fail(in);
        return;
    }
    uint64_t *positions = ARENA_ARRAY(scratch, uint64_t, outliers);
    uint64_t *values = ARENA_ARRAY(scratch, uint64_t, outliers);
    restore_numbers(positions, outliers, decode_codes(in, positions, outliers, scratch));
    restore_numbers(values, outliers, decode_codes(in, values, outliers, scratch));
    for (size_t i = 0; i < outliers; i++) {
        if (positions[i] < count)
            codes[positions[i]] = values[i];
        else
            decoder_fail(in);
    }
}

void integers_decode(Decoder *in, uint64_t *numbers, size_t count, Arena *scratch)
{
    Coding coding = decode_codes(in, numbers, count, scratch);
    size_t order = coding.flags & ORDER_MASK;
    if (coding.flags & OUTLIERS)
        decode_outliers(in, numbers + order, count - order, scratch);
    restore_numbers(numbers, count, coding);
}
