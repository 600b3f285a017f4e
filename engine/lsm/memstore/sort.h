/* Sorting records into entry order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct SortItem {
    uint32_t index;
    uint32_t length; /* these two are the sort's own */
    uint64_t head;
} SortItem;

/*
 * Returns the indexes of `records` in entry order, the greater index first where two are equal.
 * The caller frees the result.
 */
SortItem *records_sort(const char *const *records, size_t count);
