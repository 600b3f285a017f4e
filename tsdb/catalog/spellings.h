/*
 * The series that each recent spelling of a name stands for. The text itself, at a hundred bytes or
 * more for each of a million series, is not kept: a spelling is known by 96 bits of a hash with a
 * random seed. All zeroes is an empty table.
 */
#pragma once

#include "engine/base/hash.h"

typedef struct Spelling {
    uint64_t check;
    uint32_t hash;
    uint32_t series; /* plus one, so that 0 is a free slot */
} Spelling;

typedef struct Spellings {
    Spelling *slots;
    size_t capacity; /* a power of two */
    size_t count;
} Spellings;

static inline Spelling spelling_of(Slice text, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(text.data, text.len, seed);
    return (Spelling){hash.high64, (uint32_t)hash.low64, 0};
}

static inline bool spellings_find(const Spellings *spellings, Spelling spelling, uint32_t *series)
{
    for (size_t position = spelling.hash; spellings->count; position++) {
        const Spelling *slot = &spellings->slots[position & (spellings->capacity - 1)];
        if (!slot->series)
            break;
        if (slot->check == spelling.check && slot->hash == spelling.hash) {
            *series = slot->series - 1;
            return true;
        }
    }
    return false;
}

static inline void spellings_prefetch(const Spellings *spellings, uint32_t hash)
{
    __builtin_prefetch(&spellings->slots[hash & (spellings->capacity - 1)]);
}

/* Forgets them all first if there are `most` and the table would have to grow. */
void spellings_add(Spellings *spellings, Spelling spelling, uint32_t series, size_t most);

void spellings_free(Spellings *spellings);
