/* A borrowed run of bytes. Whoever hands one out says how long it stays valid. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* For the few small functions that every cell passes through, which compilers leave as calls. */
#define HOT_INLINE __attribute__((always_inline)) static inline

typedef struct Slice {
    const char *data; /* may be NULL when `len` is 0 */
    size_t len;
} Slice;

#define SLICE(literal) ((Slice){"" literal, sizeof(literal) - 1})
#define SLICE_EMPTY SLICE("")

/* The arguments of a "%.*s". */
#define SLICE_ARGS(slice) (int)(slice).len, (slice).data ? (slice).data : ""

static inline Slice slice_of(const char *text)
{
    return (Slice){text, strlen(text)};
}

static inline Slice slice_between(const char *begin, const char *end)
{
    return (Slice){begin, (size_t)(end - begin)};
}

/* The first `len` bytes, or all of a shorter slice. */
static inline Slice slice_head(Slice slice, size_t len)
{
    return (Slice){slice.data, len < slice.len ? len : slice.len};
}

/* What follows the first `len` bytes, which must be there. */
static inline Slice slice_skip(Slice slice, size_t len)
{
    return len ? (Slice){slice.data + len, slice.len - len} : slice;
}

/* How many leading bytes the two have in common. Inline because keys are short. */
HOT_INLINE size_t slice_shared(Slice a, Slice b)
{
    size_t len = a.len < b.len ? a.len : b.len;
    size_t at = 0;
    for (; at + 8 <= len; at += 8) {
        uint64_t x;
        uint64_t y;
        memcpy(&x, a.data + at, 8);
        memcpy(&y, b.data + at, 8);
        if (x != y)
            return at + (size_t)__builtin_ctzll(le64toh(x ^ y)) / 8;
    }
    while (at < len && a.data[at] == b.data[at])
        at++;
    return at;
}

/* Key order: unsigned bytes, a prefix first. */
HOT_INLINE int slice_compare(Slice a, Slice b)
{
    size_t at = slice_shared(a, b);
    if (at < a.len && at < b.len)
        return (uint8_t)a.data[at] - (uint8_t)b.data[at];
    return (a.len > b.len) - (a.len < b.len);
}

/* The same, for qsort() and bsearch(). */
static inline int slice_order(const void *a, const void *b)
{
    return slice_compare(*(const Slice *)a, *(const Slice *)b);
}

static inline bool slice_starts_with(Slice slice, Slice prefix)
{
    return slice.len >= prefix.len && slice_shared(slice, prefix) == prefix.len;
}

HOT_INLINE bool slice_equal(Slice a, Slice b)
{
    return a.len == b.len && slice_shared(a, b) == a.len;
}

static inline bool slice_ends_with(Slice slice, Slice suffix)
{
    return slice.len >= suffix.len &&
           slice_equal(slice_skip(slice, slice.len - suffix.len), suffix);
}

static inline bool slice_is(Slice slice, const char *text)
{
    return slice_equal(slice, slice_of(text));
}

/*
 * Moves what precedes the first `separator` from `*rest` to `*head`, and drops the separator.
 * Where there is none, it moves everything and returns false.
 */
static inline bool slice_cut(Slice *rest, char separator, Slice *head)
{
    const char *found = rest->len ? memchr(rest->data, separator, rest->len) : NULL;
    *head = found ? slice_between(rest->data, found) : *rest;
    *rest = slice_skip(*rest, head->len + (found != NULL));
    return found != NULL;
}
