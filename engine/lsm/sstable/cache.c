/* Each shard is a hash table and a queue. A page that was used since it last came up goes round. */
#include "engine/lsm/sstable/cache.h"

#include <malloc.h>
#include <pthread.h>

enum { SHARD_BITS = 4, SHARD_COUNT = 1 << SHARD_BITS, BYTES_PER_CHAIN = 2048 };

typedef struct Shard {
    pthread_mutex_t lock;
    Page **chains;
    Page *oldest;
    Page *youngest;
    CacheFigures figures;
} Shard;

struct Cache {
    const Budget *budget;
    atomic_size_t untrimmed; /* bytes evicted since the allocator last gave memory back */
    size_t chain_count;      /* in each shard; a power of two */
    Shard shards[SHARD_COUNT];
};

Cache *cache_new(const Budget *budget)
{
    Cache *cache = NEW(Cache);
    cache->budget = budget;
    cache->chain_count = 1;
    while (cache->chain_count < budget->limit / SHARD_COUNT / BYTES_PER_CHAIN)
        cache->chain_count *= 2;
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        pthread_mutex_init(&cache->shards[i].lock, NULL);
        cache->shards[i].chains = NEW_ARRAY(Page *, cache->chain_count);
    }
    return cache;
}

static Shard *shard_of(Cache *cache, PageKey key)
{
    return &cache->shards[page_key_hash(key) >> (64 - SHARD_BITS)];
}

/* The link that points to the page, or the empty one where it would go. */
static Page **find_link(const Cache *cache, Shard *shard, PageKey key)
{
    Page **link = &shard->chains[page_key_hash(key) >> 32 & (cache->chain_count - 1)];
    while (*link && !page_is(*link, key))
        link = &(*link)->chain;
    return link;
}

static void enqueue(Shard *shard, Page *page)
{
    page->used = false;
    page->younger = NULL;
    if (shard->oldest)
        shard->youngest->younger = page;
    else
        shard->oldest = page;
    shard->youngest = page;
}

/* An eighth of the budget is left for what is too small or too brief to be charged. */
static size_t shard_capacity(const Cache *cache)
{
    size_t limit = cache->budget->limit;
    return (MAX(budget_left(cache->budget), limit / 8 + limit / 32) - limit / 8) / SHARD_COUNT;
}

static size_t evict(const Cache *cache, Shard *shard, size_t capacity)
{
    size_t freed = 0;
    while (shard->oldest && shard->figures.bytes > capacity) {
        Page *page = shard->oldest;
        shard->oldest = page->younger;
        if (page->used) {
            enqueue(shard, page);
            continue;
        }
        *find_link(cache, shard, page->key) = page->chain;
        shard->figures.bytes -= sizeof(Page) + page->size;
        freed += page->size;
        page_release(page);
    }
    return freed;
}

void cache_free(Cache *cache)
{
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        evict(cache, &cache->shards[i], 0);
        free(cache->shards[i].chains);
        pthread_mutex_destroy(&cache->shards[i].lock);
    }
    free(cache);
}

Page *cache_find(Cache *cache, PageKey key)
{
    Shard *shard = shard_of(cache, key);
    pthread_mutex_lock(&shard->lock);
    Page *page = *find_link(cache, shard, key);
    if (page) {
        reference_take(&page->references);
        page->used = true;
        shard->figures.hits++;
    } else {
        shard->figures.misses++;
    }
    pthread_mutex_unlock(&shard->lock);
    return page;
}

/* What one thread frees may lie in a heap that no thread now allocates from. */
static void note_evicted(Cache *cache, size_t bytes, size_t enough)
{
    if (bytes && atomic_fetch_add(&cache->untrimmed, bytes) + bytes >= enough &&
        atomic_exchange(&cache->untrimmed, 0))
        malloc_trim(0);
}

void cache_add(Cache *cache, Page *page)
{
    size_t capacity = shard_capacity(cache);
    if (page->size > capacity / 2)
        return;
    Shard *shard = shard_of(cache, page->key);
    pthread_mutex_lock(&shard->lock);
    Page **link = find_link(cache, shard, page->key);
    size_t freed = 0;
    if (!*link) {
        reference_take(&page->references);
        *link = page;
        enqueue(shard, page);
        shard->figures.bytes += sizeof(Page) + page->size;
        freed = evict(cache, shard, capacity);
    }
    pthread_mutex_unlock(&shard->lock);
    note_evicted(cache, freed, cache->budget->limit / 8);
}

void cache_shrink(Cache *cache)
{
    size_t freed = 0;
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        pthread_mutex_lock(&cache->shards[i].lock);
        freed += evict(cache, &cache->shards[i], shard_capacity(cache));
        pthread_mutex_unlock(&cache->shards[i].lock);
    }
    note_evicted(cache, freed, MIB);
}

CacheFigures cache_figures(Cache *cache)
{
    CacheFigures total = {0};
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        Shard *shard = &cache->shards[i];
        pthread_mutex_lock(&shard->lock);
        total.bytes += shard->figures.bytes;
        total.hits += shard->figures.hits;
        total.misses += shard->figures.misses;
        pthread_mutex_unlock(&shard->lock);
    }
    return total;
}
