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

/* The bits that differ between `size` bytes of each at `at`, the first byte's being the lowest. */
HOT_INLINE uint64_t slice_difference(Slice a, Slice b, size_t at, size_t size)
{
    uint64_t x = 0;
    uint64_t y = 0;
    memcpy(&x, a.data + at, size);
    memcpy(&y, b.data + at, size);
    return le64toh(x ^ y);
}

/* The same for the first `len` bytes, which are fewer than eight. */
HOT_INLINE uint64_t slice_difference_short(Slice a, Slice b, size_t len)
{
    if (len >= 4)
        return slice_difference(a, b, 0, 4) | slice_difference(a, b, len - 4, 4) << 8 * (len - 4);
    if (len >= 2)
        return slice_difference(a, b, 0, 2) | slice_difference(a, b, len - 2, 2) << 8 * (len - 2);
    return len ? slice_difference(a, b, 0, 1) : 0;
}

/* How many leading bytes the two have in common. Inline because keys are short. */
HOT_INLINE size_t slice_shared(Slice a, Slice b)
{
    size_t len = a.len < b.len ? a.len : b.len;
    size_t at = 0;
    uint64_t difference = 0;
    if (len < 8) {
        difference = slice_difference_short(a, b, len);
    } else {
        while (!(difference = slice_difference(a, b, at, 8)) && at + 8 < len)
            at = at + 16 < len ? at + 8 : len - 8;
    }
    return difference ? at + (size_t)__builtin_ctzll(difference) / 8 : len;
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
    if (a.len != b.len)
        return false;
    if (a.len < 8)
        return !slice_difference_short(a, b, a.len);
    for (size_t at = 0; at + 8 < a.len; at += 8) {
        if (slice_difference(a, b, at, 8))
            return false;
    }
    return !slice_difference(a, b, a.len - 8, 8);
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
