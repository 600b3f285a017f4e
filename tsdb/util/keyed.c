/* A radix sort from the least significant digit, over only the bits in which the keys differ. */
#include "tsdb/util/keyed.h"

#include <stdbool.h>
#include <string.h>

enum { INSERTION_MAX = 48, DIGIT_BITS_MAX = 11 };

static void insertion_sort(Keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Keyed item = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void distribute(const Keyed *from, Keyed *to, size_t count, unsigned shift, unsigned bits)
{
    uint32_t starts[1 << DIGIT_BITS_MAX];
    size_t digits = (size_t)1 << bits;
    memset(starts, 0, digits * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[from[i].key >> shift & (digits - 1)]++;
    uint32_t start = 0;
    for (size_t digit = 0; digit < digits; digit++) {
        uint32_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & (digits - 1)]++] = from[i];
}

void keyed_sort(Keyed *items, size_t count)
{
    if (count <= INSERTION_MAX) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
        sorted &= items[i].key >= items[i - 1].key;
    }
    if (sorted)
        return;

    unsigned bits = count < 2048 ? 8 : DIGIT_BITS_MAX;
    Keyed *spare = memory_resize(NULL, count, sizeof *spare);
    Keyed *from = items;
    while (differing) {
        unsigned shift = (unsigned)__builtin_ctzll(differing);
        Keyed *to = from == items ? spare : items;
        distribute(from, to, count, shift, bits);
        differing &= ~(((UINT64_C(1) << bits) - 1) << shift);
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}
