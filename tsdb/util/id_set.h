/*
 * A hash index of things that are stored elsewhere and known by number. It yields the candidates
 * for a hash and the caller compares them, so an entry that has gone stale does no harm, and none
 * is ever removed. All zeroes is an empty set.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct IdSlot {
    uint32_t hash; /* 0 if the slot is free */
    uint32_t id;
} IdSlot;

typedef struct IdSet {
    IdSlot *slots;
    size_t capacity; /* a power of two */
    size_t count;
} IdSet;

typedef struct IdSearch {
    const IdSet *set;
    uint32_t hash;
    size_t position;
    uint32_t id; /* the latest candidate */
} IdSearch;

static inline IdSearch id_set_search(const IdSet *set, uint64_t hash)
{
    uint32_t kept = (uint32_t)hash | UINT32_C(1) << 31;
    return (IdSearch){set, kept, kept, 0};
}

static inline bool id_search_next(IdSearch *search)
{
    const IdSet *set = search->set;
    while (set->count) {
        IdSlot slot = set->slots[search->position++ & (set->capacity - 1)];
        if (!slot.hash)
            break;
        if (slot.hash == search->hash) {
            search->id = slot.id;
            return true;
        }
    }
    return false;
}

void id_set_add(IdSet *set, uint64_t hash, uint32_t id);

static inline size_t id_set_bytes(const IdSet *set)
{
    return set->capacity * sizeof(IdSlot);
}

void id_set_free(IdSet *set);
