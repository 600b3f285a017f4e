/* Integers and byte strings as they are stored: little-endian words and LEB128 varints. */
#pragma once

#include "engine/base/buffer.h"

enum { VARINT_MAX = 10 };

static inline uint32_t load32(const char *from)
{
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return le32toh(word);
}

static inline uint64_t load64(const char *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return le64toh(word);
}

/* The store functions return the end of what they wrote. */
static inline char *store32(char *to, uint32_t value)
{
    value = htole32(value);
    memcpy(to, &value, sizeof value);
    return to + sizeof value;
}

static inline char *store64(char *to, uint64_t value)
{
    value = htole64(value);
    memcpy(to, &value, sizeof value);
    return to + sizeof value;
}

HOT_INLINE char *store_varint(char *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (char)(value | 0x80);
    *to++ = (char)value;
    return to;
}

/* Maps 0, -1, 1, -2... to 0, 1, 2, 3..., so that small differences make short varints. */
static inline uint64_t zigzag(int64_t value)
{
    return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}

static inline int64_t unzigzag(uint64_t value)
{
    return (int64_t)((value >> 1) ^ -(value & 1));
}

static inline void encode32(Buffer *out, uint32_t value)
{
    buffer_commit(out, store32(buffer_reserve(out, 4), value));
}

static inline void encode64(Buffer *out, uint64_t value)
{
    buffer_commit(out, store64(buffer_reserve(out, 8), value));
}

static inline void encode_varint(Buffer *out, uint64_t value)
{
    buffer_commit(out, store_varint(buffer_reserve(out, VARINT_MAX), value));
}

/* A varint length, then the bytes. */
static inline void encode_slice(Buffer *out, Slice bytes)
{
    encode_varint(out, bytes.len);
    buffer_append(out, bytes);
}

/*
 * Reads what the functions above wrote, trusting none of it. Reading past the end sets `failed`
 * and yields zeroes and empty slices from then on, so a caller checks once, when it is done.
 */
typedef struct Decoder {
    const char *at;
    const char *end;
    bool failed;
} Decoder;

static inline Decoder decoder_of(Slice bytes)
{
    const char *begin = bytes.len ? bytes.data : "";
    return (Decoder){begin, begin + bytes.len, false};
}

static inline size_t decoder_left(const Decoder *in)
{
    return (size_t)(in->end - in->at);
}

static inline void decoder_fail(Decoder *in)
{
    in->at = in->end;
    in->failed = true;
}

HOT_INLINE Slice decode_bytes(Decoder *in, uint64_t len)
{
    if (len > decoder_left(in)) {
        decoder_fail(in);
        return SLICE_EMPTY;
    }
    in->at += len;
    return (Slice){in->at - len, len};
}

static inline uint32_t decode32(Decoder *in)
{
    Slice bytes = decode_bytes(in, 4);
    return bytes.len ? load32(bytes.data) : 0;
}

static inline uint64_t decode64(Decoder *in)
{
    Slice bytes = decode_bytes(in, 8);
    return bytes.len ? load64(bytes.data) : 0;
}

HOT_INLINE uint64_t decode_varint(Decoder *in)
{
    if (__builtin_expect(in->at < in->end && (uint8_t)*in->at < 0x80, 1))
        return (uint8_t)*in->at++;
    if (decoder_left(in) >= 2 && (uint8_t)in->at[1] < 0x80) {
        in->at += 2;
        return ((uint8_t)in->at[-2] & 0x7fU) | (uint64_t)(uint8_t)in->at[-1] << 7;
    }
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint8_t byte = (uint8_t)*in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    decoder_fail(in);
    return 0;
}

static inline Slice decode_slice(Decoder *in)
{
    return decode_bytes(in, decode_varint(in));
}

/* The length of a list whose items take a byte or more each, so it is safe to allocate for. */
static inline size_t decode_count(Decoder *in)
{
    uint64_t count = decode_varint(in);
    if (count <= decoder_left(in))
        return count;
    decoder_fail(in);
    return 0;
}
