/* Runs of small numbers as bits, the least significant first. Each run is padded to a byte. */
#pragma once

#include "engine/base/coding.h"

/* The low `width` bits of each number. */
void bits_pack(Buffer *out, const uint64_t *numbers, size_t count, unsigned width);

/* Sets each number to `width` bits that are read, with one of `highs` above them. */
void bits_unpack(Decoder *in, const uint8_t *highs, uint64_t *numbers, size_t count,
                 unsigned width);

/* Each number without its low `shift` bits, which must leave less than UNARY_LIMIT, as that many
 * zeroes and a one. */
enum { UNARY_LIMIT_BITS = 5, UNARY_LIMIT = 1 << UNARY_LIMIT_BITS };
void bits_pack_unary(Buffer *out, const uint64_t *numbers, size_t count, unsigned shift);

/* `highs` has room for UNARY_SLACK more than `count`. */
enum { UNARY_SLACK = 8 };
void bits_unpack_unary(Decoder *in, uint8_t *highs, size_t count);

static inline unsigned bits_needed(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number | 1) - !number; /* with no branch to mispredict */
}
