#include "tsdb/util/id_set.h"

#include "engine/base/memory.h"

static void place(IdSet *set, IdSlot slot)
{
    size_t mask = set->capacity - 1;
    size_t position = slot.hash & mask;
    while (set->slots[position].hash)
        position = (position + 1) & mask;
    set->slots[position] = slot;
}

static void grow(IdSet *set)
{
    IdSet old = *set;
    set->capacity = MAX(2 * old.capacity, 16);
    set->slots = NEW_ARRAY(IdSlot, set->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].hash)
            place(set, old.slots[i]);
    free(old.slots);
}

void id_set_add(IdSet *set, uint64_t hash, uint32_t id)
{
    if (set->count >= set->capacity / 4 * 3)
        grow(set);
    place(set, (IdSlot){id_set_search(set, hash).hash, id});
    set->count++;
}

void id_set_free(IdSet *set)
{
    free(set->slots);
    *set = (IdSet){0};
}
