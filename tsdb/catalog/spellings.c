#include "tsdb/catalog/spellings.h"

#include "engine/base/memory.h"

static void place(Spellings *spellings, Spelling spelling)
{
    size_t mask = spellings->capacity - 1;
    size_t position = spelling.hash & mask;
    while (spellings->slots[position].series)
        position = (position + 1) & mask;
    spellings->slots[position] = spelling;
    spellings->count++;
}

static void grow(Spellings *spellings)
{
    Spellings old = *spellings;
    size_t capacity = MAX(2 * old.capacity, 64);
    *spellings = (Spellings){NEW_ARRAY(Spelling, capacity), capacity, 0};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].series)
            place(spellings, old.slots[i]);
    free(old.slots);
}

void spellings_add(Spellings *spellings, Spelling spelling, uint32_t series, size_t most)
{
    if (spellings->count >= spellings->capacity / 4 * 3) {
        if (spellings->count >= most)
            spellings_free(spellings);
        grow(spellings);
    }
    spelling.series = series + 1;
    place(spellings, spelling);
}

void spellings_free(Spellings *spellings)
{
    free(spellings->slots);
    *spellings = (Spellings){0};
}
