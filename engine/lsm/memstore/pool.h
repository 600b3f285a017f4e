/*
 * The memory of a generation: handed out piece by piece and freed all at once, like an Arena, but
 * in whole mappings, so that it can be paged out.
 */
#pragma once

#include "engine/base/budget.h"
#include "engine/io/disk.h"

#include <pthread.h>

typedef struct Chunk {
    char *data;
    size_t size;
} Chunk;

typedef VECTOR(Chunk) ChunkList;

/*
 * Where pools get their chunks, which it charges to the budget. It keeps those that come back,
 * since the system takes longer to clear new memory than a bulk write does to fill it.
 */
typedef struct ChunkSupply {
    Budget *budget;
    size_t chunk_size;
    size_t spare_max;
    pthread_mutex_t lock;
    ChunkList spares;
} ChunkSupply;

/* It keeps up to `spare_bytes`. */
void chunk_supply_init(ChunkSupply *supply, Budget *budget, size_t chunk_size, size_t spare_bytes);
void chunk_supply_deinit(ChunkSupply *supply);

/* Gives the spare chunks back to the system. */
void chunk_supply_trim(ChunkSupply *supply);

/* Set `supply`, and leave the rest zero. For one thread at a time. */
typedef struct Pool {
    ChunkSupply *supply;
    ChunkList chunks;
    size_t paged_out; /* how many of them */
    Chunk room;       /* the part of a chunk that is still free */
    size_t used;
} Pool;

/* Aligned for any of our types. */
void *pool_alloc(Pool *pool, size_t size);

/*
 * Moves a finished pool to a temporary file that is mapped at the same addresses. Its readers go
 * on undisturbed, and the system may drop its pages.
 */
int pool_page_out(Pool *pool, Disk *disk);

void pool_free(Pool *pool);
