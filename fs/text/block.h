/* Sixteen bytes of text at once. Comparing a block with a byte gives -1 in each lane that matches.
 */
#pragma once

#include "engine/base/slice.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCK_BYTES = 16 };

typedef signed char ByteBlock __attribute__((vector_size(BLOCK_BYTES)));

/* The start of `bytes`, and zeroes past their end. */
static inline ByteBlock block_load(Slice bytes)
{
    ByteBlock block = {0};
    if (__builtin_expect(bytes.len >= BLOCK_BYTES, 1))
        memcpy(&block, bytes.data, BLOCK_BYTES);
    else
        memcpy(&block, bytes.data, bytes.len);
    return block;
}

/* A bit for each lane that matched, the first being the lowest. */
static inline unsigned block_mask(ByteBlock matches)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)matches);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    const uint64_t bits = 0x8040201008040201;
    const uint64_t sum = 0x0101010101010101;
    return (unsigned)((le64toh(halves[0]) & bits) * sum >> 56 |
                      (le64toh(halves[1]) & bits) * sum >> 56 << 8);
#endif
}
