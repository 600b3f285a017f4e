#include "engine/lsm/memstore/pool.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static size_t whole_pages(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return roundup(size, page);
}

void chunk_supply_init(ChunkSupply *supply, Budget *budget, size_t chunk_size, size_t spare_bytes)
{
    *supply = (ChunkSupply){.budget = budget, .chunk_size = whole_pages(chunk_size)};
    supply->spare_max = spare_bytes / supply->chunk_size;
    pthread_mutex_init(&supply->lock, NULL);
}

static void unmap(ChunkSupply *supply, Chunk chunk)
{
    munmap(chunk.data, chunk.size);
    budget_refund(supply->budget, chunk.size);
}

void chunk_supply_trim(ChunkSupply *supply)
{
    pthread_mutex_lock(&supply->lock);
    for (size_t i = 0; i < supply->spares.count; i++)
        unmap(supply, supply->spares.items[i]);
    vector_free(&supply->spares);
    pthread_mutex_unlock(&supply->lock);
}

void chunk_supply_deinit(ChunkSupply *supply)
{
    chunk_supply_trim(supply);
    pthread_mutex_destroy(&supply->lock);
}

static Chunk take(ChunkSupply *supply, size_t size)
{
    Chunk chunk = {.size = size};
    pthread_mutex_lock(&supply->lock);
    if (size == supply->chunk_size && supply->spares.count)
        chunk = supply->spares.items[--supply->spares.count];
    pthread_mutex_unlock(&supply->lock);
    if (chunk.data)
        return chunk;

    chunk.data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk.data == MAP_FAILED)
        memory_exhausted(size);
    budget_charge(supply->budget, size);
    return chunk;
}

static void give_back(ChunkSupply *supply, Chunk chunk)
{
    pthread_mutex_lock(&supply->lock);
    bool kept = chunk.size == supply->chunk_size && supply->spares.count < supply->spare_max;
    if (kept)
        vector_push(&supply->spares, chunk);
    pthread_mutex_unlock(&supply->lock);
    if (!kept)
        unmap(supply, chunk);
}

static Chunk add_chunk(Pool *pool, size_t size)
{
    Chunk chunk = take(pool->supply, size);
    vector_push(&pool->chunks, chunk);
    return chunk;
}

void *pool_alloc(Pool *pool, size_t size)
{
    size = roundup(size, sizeof(uint64_t));
    size_t chunk_size = pool->supply->chunk_size;
    if (size > pool->room.size && size > chunk_size / 2) {
        Chunk own = add_chunk(pool, whole_pages(size));
        pool->used += own.size;
        return own.data;
    }
    if (size > pool->room.size) {
        pool->used += pool->room.size;
        pool->room = add_chunk(pool, chunk_size);
    }
    pool->used += size;
    pool->room = (Chunk){pool->room.data + size, pool->room.size - size};
    return pool->room.data - size;
}

int pool_page_out(Pool *pool, Disk *disk)
{
    File *file = NULL;
    int result = disk_open(disk, "a paged-out MemStore", FILE_TEMPORARY, &file);
    for (uint64_t offset = 0; result == 0 && pool->paged_out < pool->chunks.count;) {
        Chunk chunk = pool->chunks.items[pool->paged_out];
        result = file_write(file, offset, (Slice){chunk.data, chunk.size});
        if (result == 0)
            result = file_map(file, offset, chunk.data, chunk.size);
        if (result == 0) {
            budget_refund(pool->supply->budget, chunk.size);
            pool->paged_out++;
            offset += chunk.size;
        }
    }
    file_close(file);
    return result;
}

void pool_free(Pool *pool)
{
    for (size_t i = 0; i < pool->chunks.count; i++) {
        Chunk chunk = pool->chunks.items[i];
        if (i < pool->paged_out)
            munmap(chunk.data, chunk.size);
        else
            give_back(pool->supply, chunk);
    }
    vector_free(&pool->chunks);
}
