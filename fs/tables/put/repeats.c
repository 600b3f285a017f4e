#include "fs/tables/put/repeats.h"

enum { FIRST_CAPACITY = 64, PREFETCH_DISTANCE = 16 };

/* False if it was there. */
static bool insert(uint64_t *slots, size_t capacity, uint64_t hash)
{
    size_t at = (hash >> 1) & (capacity - 1);
    while (slots[at] && slots[at] != hash)
        at = (at + 1) & (capacity - 1);
    bool is_new = !slots[at];
    slots[at] = hash;
    return is_new;
}

static void make_room(Repeats *repeats, Tree *tree)
{
    size_t capacity = MAX(4 * repeats->capacity, FIRST_CAPACITY);
    if (repeats->capacity && (capacity * sizeof(uint64_t) > store_budget(tree->store)->limit / 16 ||
                              tree_is_short_of_memory(tree))) {
        memset(repeats->slots, 0, repeats->capacity * sizeof(uint64_t));
        repeats->used = 0;
        repeats->forgot = true;
        return;
    }
    uint64_t *slots = NEW_ARRAY(uint64_t, capacity);
    for (size_t i = 0; i < repeats->capacity; i++) {
        if (repeats->slots[i])
            insert(slots, capacity, repeats->slots[i]);
    }
    free(repeats->slots);
    repeats->slots = slots;
    repeats->capacity = capacity;
    tree_charge(tree, &repeats->charged, capacity * sizeof(uint64_t));
}

void repeats_add(Repeats *repeats, Tree *tree, const uint64_t *hashes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (repeats->used >= repeats->capacity / 4 * 3)
            make_room(repeats, tree);
        uint64_t coming = hashes[MIN(i + PREFETCH_DISTANCE, count - 1)];
        __builtin_prefetch(&repeats->slots[(coming >> 1) & (repeats->capacity - 1)]);
        if (insert(repeats->slots, repeats->capacity, hashes[i] | 1))
            repeats->used++;
        else
            repeats->count++;
    }
}

void repeats_free(Repeats *repeats, Tree *tree)
{
    tree_charge(tree, &repeats->charged, 0);
    free(repeats->slots);
}
