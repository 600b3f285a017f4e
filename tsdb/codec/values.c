/*
 * Whole types are one column of integers.
 *
 * Floats start with a byte. If it is 0, a column of their bits follows. Otherwise it is twice their
 * scale plus 2, and a column of decimal digits follows. It is 1 more if some are no decimals at
 * that scale; then come a varint count of those, and a column each of their positions and their
 * bits.
 *
 * Strings are laid end to end, each after its 4-byte length. A varint gives the size of that, and
 * a slice holds it: as it is if the sizes are equal, else as a zstd frame.
 */
#include "tsdb/codec/values.h"

#include "engine/base/compression.h"
#include "engine/cell.h"
#include "tsdb/codec/decimal.h"
#include "tsdb/codec/integers.h"
#include "tsdb/util/vectorized.h"

/* ---- Floats ---- */

/* The scale of most of the values: one stray with many digits must not widen them all. */
static int choose_scale(const Value *values, size_t count)
{
    enum { SAMPLES = 8, STRAY_DIGITS = 3 };
    int widest = NO_SCALE;
    int second = NO_SCALE;
    size_t samples = MIN(count, SAMPLES);
    size_t misses = 0;
    for (size_t i = 0; i < samples; i++) {
        int scale = decimal_scale(values[count * i / samples].real);
        misses += scale == NO_SCALE;
        second = MAX(second, MIN(widest, scale));
        widest = MAX(widest, scale);
    }
    if (2 * misses > samples)
        return NO_SCALE;
    return second != NO_SCALE && widest > second + STRAY_DIGITS ? second : widest;
}

typedef struct Decimals {
    int scale;
    uint64_t *digits;
    uint64_t *stray_positions;
    uint64_t *stray_bits;
    size_t strays;
} Decimals;

/* Returns the scale at which to try again, if a few more digits would take in a stray. */
static int split_decimals(const Value *values, size_t count, int scale_limit, Decimals *decimals)
{
    int64_t digits = 0;
    decimals->strays = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t own;
        if (decimal_fits(values[i].real, decimals->scale, &own)) {
            digits = own;
        } else {
            int scale = decimal_scale(values[i].real);
            if (scale > decimals->scale && scale <= scale_limit)
                return scale;
            decimals->stray_positions[decimals->strays] = i;
            decimals->stray_bits[decimals->strays++] = values[i].bits;
        }
        decimals->digits[i] = (uint64_t)digits;
    }
    return decimals->scale;
}

static bool find_decimals(const Value *values, size_t count, Arena *scratch, Decimals *decimals)
{
    int scale = choose_scale(values, count);
    if (scale == NO_SCALE)
        return false;
    decimals->digits = ARENA_ARRAY(scratch, uint64_t, 3 * count);
    decimals->stray_positions = decimals->digits + count;
    decimals->stray_bits = decimals->digits + 2 * count;
    int scale_limit = scale + 3;
    do {
        decimals->scale = scale;
        scale = split_decimals(values, count, scale_limit, decimals);
    } while (scale != decimals->scale);
    return 2 * decimals->strays <= count;
}

static int encode_floats(Buffer *out, const Value *values, size_t count, Arena *scratch)
{
    Decimals decimals;
    if (!find_decimals(values, count, scratch, &decimals)) {
        encode_varint(out, 0);
        integers_encode(out, &values->bits, count, scratch);
        return NO_SCALE;
    }
    encode_varint(out, 2 * (uint64_t)decimals.scale + 2 + (decimals.strays > 0));
    integers_encode(out, decimals.digits, count, scratch);
    if (!decimals.strays)
        return decimals.scale;
    encode_varint(out, decimals.strays);
    integers_encode(out, decimals.stray_positions, decimals.strays, scratch);
    integers_encode(out, decimals.stray_bits, decimals.strays, scratch);
    return NO_SCALE;
}

VECTORIZED static int decode_floats(Decoder *in, Value *values, size_t count, Arena *arena)
{
    uint64_t form = decode_varint(in);
    integers_decode(in, &values->bits, count, arena);
    if (!form)
        return NO_SCALE;
    uint64_t strays = form & 1 ? decode_varint(in) : 0;
    if (form / 2 - 1 > DECIMAL_SCALE_MAX || strays > count) {
        decoder_fail(in);
        return NO_SCALE;
    }
    int scale = (int)form / 2 - 1;
    for (size_t i = 0; i < count; i++)
        values[i].real = decimal_value(values[i].integer, scale);
    if (!strays)
        return scale;

    uint64_t *positions = ARENA_ARRAY(arena, uint64_t, strays);
    uint64_t *bits = ARENA_ARRAY(arena, uint64_t, strays);
    integers_decode(in, positions, strays, arena);
    integers_decode(in, bits, strays, arena);
    for (size_t i = 0; i < strays; i++) {
        if (positions[i] < count)
            values[positions[i]].bits = bits[i];
        else
            decoder_fail(in);
    }
    return NO_SCALE;
}

/* ---- Strings ---- */

static void encode_strings(Buffer *out, const Value *values, size_t count, Arena *scratch)
{
    enum { WORTH_COMPRESSING = 48, LEVEL = 1 };
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += value_text_stored(values[i]).len;
    char *plain = arena_alloc(scratch, size);
    char *at = plain;
    for (size_t i = 0; i < count; i++)
        at = bytes_copy(at, value_text_stored(values[i]));

    Slice stored = {plain, size};
    if (size >= WORTH_COMPRESSING) {
        char *packed = arena_alloc(scratch, size);
        size_t len = compress_bytes(stored, LEVEL, packed, size - 1);
        if (len)
            stored = (Slice){packed, len};
    }
    encode_varint(out, size);
    encode_slice(out, stored);
}

static void decode_strings(Decoder *in, Value *values, size_t count, Arena *arena)
{
    uint64_t size = decode_varint(in);
    Slice stored = decode_slice(in);
    if (size > VALUE_MAX) {
        decoder_fail(in);
        return;
    }
    char *plain = arena_alloc(arena, size);
    if (stored.len == size) {
        bytes_copy(plain, stored);
    } else if (!decompress_bytes(stored, plain, size)) {
        decoder_fail(in);
        return;
    }
    Decoder strings = decoder_of((Slice){plain, size});
    for (size_t i = 0; i < count; i++) {
        values[i].text = strings.at;
        decode_bytes(&strings, decode32(&strings));
    }
    if (strings.failed)
        decoder_fail(in);
}

/* ---- Any type ---- */

int values_encode(Buffer *out, ValueType type, const Value *values, size_t count, Arena *scratch)
{
    if (type == TYPE_FLOAT)
        return encode_floats(out, values, count, scratch);
    if (type == TYPE_STRING) {
        encode_strings(out, values, count, scratch);
        return NO_SCALE;
    }
    integers_encode(out, &values->bits, count, scratch);
    return 0;
}

int values_decode(Decoder *in, ValueType type, Value *values, size_t count, Arena *arena)
{
    if (type == TYPE_FLOAT)
        return decode_floats(in, values, count, arena);
    if (type == TYPE_STRING) {
        decode_strings(in, values, count, arena);
        return NO_SCALE;
    }
    integers_decode(in, &values->bits, count, arena);
    return 0;
}
