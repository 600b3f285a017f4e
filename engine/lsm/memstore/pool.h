/*
 * The memory of a generation: handed out piece by piece and freed all at once, like an Arena, but
 * in whole mappings, so that it can be paged out.
 */
#pragma once

#include "engine/base/budget.h"
#include "engine/io/disk.h"

typedef struct PoolChunk {
    char *data;
    size_t size;
} PoolChunk;

/* Set `budget` and `chunk_size`, and leave the rest zero. For one thread at a time. */
typedef struct Pool {
    Budget *budget;
    size_t chunk_size;
    VECTOR(PoolChunk) chunks;
    PoolChunk spare; /* the part of a chunk that is still free */
    size_t used;
    size_t charged;
} Pool;

/* Aligned for any of our types. */
void *pool_alloc(Pool *pool, size_t size);

/*
 * Moves a finished pool to a temporary file that is mapped at the same addresses. Its readers go
 * on undisturbed, and the system may drop its pages.
 */
int pool_page_out(Pool *pool, Disk *disk);

void pool_free(Pool *pool);
