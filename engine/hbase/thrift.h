/*
 * Thrift's binary protocol, as much of it as the gateway speaks. Integers are big-endian.
 *
 *   message  version and kind (4 bytes), method (bytes), sequence number (4), a struct
 *   struct   fields, each a type (1), an id (2) and a value; then a zero
 *   bytes    length (4), the bytes
 *   list     item type (1), count (4), the items
 *   map      key type (1), value type (1), count (4), keys and values in turn
 *
 * Decoding copies nothing and allocates nothing. It fails as a Decoder does.
 */
#pragma once

#include "engine/base/coding.h"

typedef enum ThriftType {
    THRIFT_STOP = 0,
    THRIFT_BOOL = 2,
    THRIFT_BYTE = 3,
    THRIFT_DOUBLE = 4,
    THRIFT_I16 = 6,
    THRIFT_I32 = 8,
    THRIFT_I64 = 10,
    THRIFT_BYTES = 11,
    THRIFT_STRUCT = 12,
    THRIFT_MAP = 13,
    THRIFT_SET = 14,
    THRIFT_LIST = 15,
} ThriftType;

/* The first word of a message. */
#define THRIFT_CALL UINT32_C(0x80010001)
#define THRIFT_REPLY UINT32_C(0x80010002)
#define THRIFT_EXCEPTION UINT32_C(0x80010003)

/* A field's type and id together, so that a field of an unexpected type is an unknown one. */
typedef uint32_t ThriftField;
#define THRIFT_FIELD(id, type) ((ThriftField)(type) << 16 | (id))

/* ---- Encoding. Those that take an id write a whole field. ---- */

static inline void thrift_put_word(Buffer *out, uint32_t word)
{
    encode32(out, __builtin_bswap32(word));
}

static inline void thrift_put_item(Buffer *out, Slice bytes)
{
    thrift_put_word(out, (uint32_t)bytes.len);
    buffer_append(out, bytes);
}

static inline void thrift_put_header(Buffer *out, uint8_t id, ThriftType type)
{
    buffer_append(out, (Slice){(char[]){(char)type, 0, (char)id}, 3});
}

static inline void thrift_put_bool(Buffer *out, uint8_t id, bool value)
{
    thrift_put_header(out, id, THRIFT_BOOL);
    buffer_append_byte(out, value ? 1 : 0);
}

static inline void thrift_put_i32(Buffer *out, uint8_t id, uint32_t value)
{
    thrift_put_header(out, id, THRIFT_I32);
    thrift_put_word(out, value);
}

static inline void thrift_put_i64(Buffer *out, uint8_t id, int64_t value)
{
    thrift_put_header(out, id, THRIFT_I64);
    encode64(out, __builtin_bswap64((uint64_t)value));
}

static inline void thrift_put_bytes(Buffer *out, uint8_t id, Slice bytes)
{
    thrift_put_header(out, id, THRIFT_BYTES);
    thrift_put_item(out, bytes);
}

static inline void thrift_begin_struct(Buffer *out, uint8_t id)
{
    thrift_put_header(out, id, THRIFT_STRUCT);
}

static inline void thrift_end_struct(Buffer *out)
{
    buffer_append_byte(out, THRIFT_STOP);
}

/* A list or map that is being written. Call thrift_count() once for each item or pair. */
typedef struct ThriftList {
    Buffer *out;
    size_t count_at;
    uint32_t count;
} ThriftList;

ThriftList thrift_begin_list(Buffer *out, uint8_t id, ThriftType item);
ThriftList thrift_begin_map(Buffer *out, uint8_t id); /* of bytes to bytes */

static inline void thrift_count(ThriftList *list)
{
    store32(list->out->data + list->count_at, __builtin_bswap32(++list->count));
}

void thrift_put_pair(ThriftList *map, Slice key, Slice value);

/* ---- Decoding ---- */

static inline uint8_t thrift_byte(Decoder *in)
{
    Slice byte = decode_bytes(in, 1);
    return byte.len ? (uint8_t)byte.data[0] : 0;
}

static inline uint32_t thrift_word(Decoder *in)
{
    return __builtin_bswap32(decode32(in));
}

static inline int64_t thrift_i64(Decoder *in)
{
    return (int64_t)__builtin_bswap64(decode64(in));
}

static inline Slice thrift_bytes(Decoder *in)
{
    return decode_bytes(in, thrift_word(in));
}

/* The next field of a struct, whose value the caller must then read or skip; 0 at the end. */
static inline ThriftField thrift_field(Decoder *in)
{
    uint8_t type = thrift_byte(in);
    Slice id = type == THRIFT_STOP ? SLICE_EMPTY : decode_bytes(in, 2);
    return id.len ? THRIFT_FIELD((uint8_t)id.data[0] << 8 | (uint8_t)id.data[1], type) : 0;
}

/* Passes over the value of `field`, and returns its bytes. */
Slice thrift_skip(Decoder *in, ThriftField field);

/* Moves to the value of one field of a struct. False, at the struct's end, if it is not there. */
bool thrift_find(Decoder *in, ThriftField wanted);

/* These return how many items or pairs follow, which is no more than the bytes that are left. */
size_t thrift_list(Decoder *in, ThriftType item);
size_t thrift_map(Decoder *in); /* of bytes to bytes */

/* ---- Finding the end of a message, which nothing announces ---- */

enum { THRIFT_DEPTH_MAX = 16 };

typedef struct ThriftLevel {
    bool is_struct;
    uint8_t types[2]; /* of a container's items, in turn */
    uint64_t left;
} ThriftLevel;

typedef struct ThriftWalk {
    size_t at;
    uint8_t pending; /* the type of the value at `at`, if that is known */
    size_t depth;
    ThriftLevel levels[THRIFT_DEPTH_MAX];
} ThriftWalk;

typedef enum ThriftProgress { THRIFT_MALFORMED, THRIFT_INCOMPLETE, THRIFT_COMPLETE } ThriftProgress;

ThriftWalk thrift_walk_message(void);

/* Carries on over `bytes`, which are those of the last call and more. */
ThriftProgress thrift_walk(ThriftWalk *walk, Slice bytes);
