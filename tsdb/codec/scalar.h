/*
 * One value on its own, quick to write and fairly short:
 *
 *   integer             signed varint
 *   unsigned, boolean   varint
 *   string              4-byte length, bytes
 *   float               varint: decimal digits (signed) times 4 plus an index into SCALAR_SCALES;
 *                       or SCALAR_FLOAT_BITS and then its 8 bytes
 */
#pragma once

#include "tsdb/codec/decimal.h"

enum { SCALAR_MAX = VARINT_MAX, SCALAR_FLOAT_BITS = 3 };

static const int SCALAR_SCALES[SCALAR_FLOAT_BITS] = {2, 6, 0};

/* Any type but a string. Returns the end. */
static inline char *scalar_store(char *to, ValueType type, Value value)
{
    if (type != TYPE_FLOAT)
        return store_varint(to, type == TYPE_INTEGER ? zigzag(value.integer) : value.bits);
    for (unsigned form = 0; form < SCALAR_FLOAT_BITS; form++) {
        int64_t digits;
        if (decimal_fits(value.real, SCALAR_SCALES[form], &digits))
            return store_varint(to, zigzag(digits) << 2 | form);
    }
    return store64(store_varint(to, SCALAR_FLOAT_BITS), value.bits);
}

static inline void scalar_encode(Buffer *out, ValueType type, Value value)
{
    if (type == TYPE_STRING)
        buffer_append(out, value_text_stored(value));
    else
        buffer_commit(out, scalar_store(buffer_reserve(out, SCALAR_MAX), type, value));
}

/* A string points into the input. */
__attribute__((always_inline)) static inline Value scalar_decode(Decoder *in, ValueType type)
{
    if (type == TYPE_STRING) {
        Value value = {.text = in->at};
        decode_bytes(in, decode32(in));
        return value;
    }
    uint64_t number = decode_varint(in);
    if (type == TYPE_INTEGER)
        return (Value){.integer = unzigzag(number)};
    if (type != TYPE_FLOAT)
        return (Value){.bits = number};
    if ((number & 3) == SCALAR_FLOAT_BITS)
        return (Value){.bits = decode64(in)};
    return (Value){.real = decimal_value(unzigzag(number >> 2), SCALAR_SCALES[number & 3])};
}
