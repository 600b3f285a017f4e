#include "engine/lsm/memstore/pool.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Chunks come straight from the system, so that they go straight back. */
static PoolChunk add_chunk(Pool *pool, size_t size)
{
    size = round_up(size, (size_t)sysconf(_SC_PAGESIZE));
    char *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        memory_exhausted(size);
    madvise(data, size, MADV_HUGEPAGE);
    vector_push(&pool->chunks, (PoolChunk){data, size});
    budget_charge(pool->budget, size);
    pool->charged += size;
    return (PoolChunk){data, size};
}

void *pool_alloc(Pool *pool, size_t size)
{
    size = round_up(size, sizeof(uint64_t));
    if (size > pool->spare.size && size > pool->chunk_size / 4) {
        PoolChunk own = add_chunk(pool, size);
        pool->used += own.size;
        return own.data;
    }
    if (size > pool->spare.size) {
        pool->used += pool->spare.size;
        pool->spare = add_chunk(pool, pool->chunk_size);
    }
    pool->used += size;
    pool->spare = (PoolChunk){pool->spare.data + size, pool->spare.size - size};
    return pool->spare.data - size;
}

int pool_page_out(Pool *pool, Disk *disk)
{
    File *file = NULL;
    int result = disk_open(disk, "a paged-out MemStore", FILE_TEMPORARY, &file);
    uint64_t offset = 0;
    for (size_t i = 0; result == 0 && i < pool->chunks.count; i++) {
        PoolChunk chunk = pool->chunks.items[i];
        result = file_write(file, offset, (Slice){chunk.data, chunk.size});
        if (result == 0)
            result = file_map(file, offset, chunk.data, chunk.size);
        offset += chunk.size;
    }
    file_close(file);
    if (result == 0) {
        budget_refund(pool->budget, pool->charged);
        pool->charged = 0;
    }
    return result;
}

void pool_free(Pool *pool)
{
    for (size_t i = 0; i < pool->chunks.count; i++)
        munmap(pool->chunks.items[i].data, pool->chunks.items[i].size);
    vector_free(&pool->chunks);
    budget_refund(pool->budget, pool->charged);
}
