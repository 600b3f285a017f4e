/*
 * The block cache: pages of data, index and Bloom filter alike, in whatever memory the rest of
 * the daemon leaves of the budget. Any thread may use it.
 */
#pragma once

#include "engine/base/budget.h"
#include "engine/lsm/sstable/page.h"

typedef struct Cache Cache;

typedef struct CacheFigures {
    uint64_t bytes;
    uint64_t hits;
    uint64_t misses;
} CacheFigures;

Cache *cache_new(const Budget *budget);
void cache_free(Cache *cache);

/* The page, which the caller must release, or NULL. */
Page *cache_find(Cache *cache, PageKey key);

/* The cache takes a reference of its own, if it wants the page. */
void cache_add(Cache *cache, Page *page);

/* Gives memory back to the system if others have charged the budget since the cache filled. */
void cache_shrink(Cache *cache);

CacheFigures cache_figures(Cache *cache);
