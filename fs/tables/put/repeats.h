/* Counts the records of an import that repeat an earlier one's key, in bounded memory. */
#pragma once

#include "fs/core/tree.h"

/* All zeroes has seen nothing. */
typedef struct Repeats {
    uint64_t *slots; /* hashes, in open addressing; 0 is a free slot */
    size_t capacity;
    size_t used;
    size_t charged;
    uint64_t count;
    bool forgot; /* it filled up and started again, so `count` may be too low */
} Repeats;

/* Whether each hash is new makes no difference to the caller, so they are taken a write at a
 * time, which hides the cache misses. */
void repeats_add(Repeats *repeats, Tree *tree, const uint64_t *hashes, size_t count);

void repeats_free(Repeats *repeats, Tree *tree);
