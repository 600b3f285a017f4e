/* Sorting records into entry order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct SortItem {
    uint64_t head; /* the sort's own */
    uint32_t index;
} SortItem;

/*
 * Returns the indexes of `records` in entry order, the greater index first where two are equal.
 * The caller frees the result.
 */
SortItem *records_sort(const char *const *records, size_t count);
