/*
 * A Bloom filter of row hashes. It is an array of 32-byte buckets; a hash picks one bucket and one
 * bit in each of its eight words, so a probe touches one cache line.
 */
#pragma once

#include "engine/base/coding.h"

/* Eleven bits a row let through about 0.8% of absent rows. */
enum { BLOOM_BUCKET = 32, BLOOM_BITS_PER_ROW = 11 };

static inline size_t bloom_size(size_t rows)
{
    return (rows * BLOOM_BITS_PER_ROW / 8 / BLOOM_BUCKET + 1) * BLOOM_BUCKET;
}

static inline size_t bloom_bucket(size_t size, uint64_t hash)
{
    return (size_t)((hash >> 32) * (size / BLOOM_BUCKET) >> 32) * BLOOM_BUCKET;
}

/* The bits for two of the words, which take ten bits of `spread`. */
static inline uint64_t bloom_bits(uint64_t spread)
{
    return UINT64_C(1) << (spread & 31) | UINT64_C(1) << (32 + (spread >> 5 & 31));
}

static inline uint64_t bloom_spread(uint64_t hash)
{
    return hash * 0x9e3779b97f4a7c15 >> 24;
}

/* `filter` starts as bloom_size() zeroes. */
static inline void bloom_add(char *filter, size_t size, uint64_t hash)
{
    char *bucket = filter + bloom_bucket(size, hash);
    uint64_t spread = bloom_spread(hash);
    for (size_t at = 0; at < BLOOM_BUCKET; at += 8, spread >>= 10)
        store64(bucket + at, load64(bucket + at) | bloom_bits(spread));
}

static inline bool bloom_may_hold(Slice filter, uint64_t hash)
{
    if (filter.len < BLOOM_BUCKET)
        return true;
    const char *bucket = filter.data + bloom_bucket(filter.len, hash);
    uint64_t spread = bloom_spread(hash);
    uint64_t missing = 0;
    for (size_t at = 0; at < BLOOM_BUCKET; at += 8, spread >>= 10)
        missing |= bloom_bits(spread) & ~load64(bucket + at);
    return !missing;
}
