/* Bytes that are owned and can grow. All zeroes is an empty buffer. */
#pragma once

#include "engine/base/memory.h"
#include "engine/base/slice.h"

typedef struct Buffer {
    char *data;
    size_t len;
    size_t capacity;
} Buffer;

/* Room for `len` more bytes. Write there, then call buffer_commit() with where you stopped. */
HOT_INLINE char *buffer_reserve(Buffer *buffer, size_t len)
{
    if (buffer->capacity - buffer->len < len || !buffer->data) {
        size_t capacity = buffer->capacity;
        buffer->data = vector_grow(buffer->data, &capacity, MAX(buffer->len + len, 32), 1);
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->len;
}

static inline void buffer_commit(Buffer *buffer, const char *end)
{
    buffer->len = (size_t)(end - buffer->data);
}

/* Copies `bytes` to `to` and returns their end. Short ones, the usual case, make no call. */
HOT_INLINE char *bytes_copy(char *to, Slice bytes)
{
    size_t len = bytes.len;
    if (len > 32) {
        memcpy(to, bytes.data, len);
    } else if (len >= 16) {
        memcpy(to, bytes.data, 16);
        memcpy(to + len - 16, bytes.data + len - 16, 16);
    } else if (len >= 8) {
        memcpy(to, bytes.data, 8);
        memcpy(to + len - 8, bytes.data + len - 8, 8);
    } else if (len >= 4) {
        memcpy(to, bytes.data, 4);
        memcpy(to + len - 4, bytes.data + len - 4, 4);
    } else if (len) {
        to[0] = bytes.data[0];
        to[len / 2] = bytes.data[len / 2];
        to[len - 1] = bytes.data[len - 1];
    }
    return to + len;
}

HOT_INLINE void buffer_append(Buffer *buffer, Slice bytes)
{
    buffer_commit(buffer, bytes_copy(buffer_reserve(buffer, bytes.len), bytes));
}

static inline void buffer_append_byte(Buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->len++;
}

/* Replaces the contents with `bytes`, which must lie elsewhere. */
HOT_INLINE void buffer_assign(Buffer *buffer, Slice bytes)
{
    buffer->len = 0;
    buffer_append(buffer, bytes);
}

static inline Buffer buffer_of(Slice bytes)
{
    Buffer copy = {0};
    buffer_append(&copy, bytes);
    return copy;
}

/* Valid until the buffer next changes. */
static inline Slice buffer_slice(const Buffer *buffer)
{
    return (Slice){buffer->data, buffer->len};
}

/* The contents as a C string; the NUL is not counted in `len`. */
const char *buffer_text(Buffer *buffer);

__attribute__((format(printf, 2, 3))) void buffer_printf(Buffer *buffer, const char *format, ...);

/* Drops the first `len` bytes. */
void buffer_consume(Buffer *buffer, size_t len);

/* Releases the memory and leaves an empty buffer. */
void buffer_free(Buffer *buffer);
