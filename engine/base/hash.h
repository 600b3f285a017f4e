/* XXH3: the one hash, for checksums, filters and tables. Its values are stored, so it is fixed. */
#pragma once

#include "engine/base/slice.h"

#include <xxhash.h>

static inline uint64_t hash_bytes(Slice bytes)
{
    return XXH3_64bits(bytes.data, bytes.len);
}

static inline uint64_t hash_seeded(Slice bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.len, seed);
}
