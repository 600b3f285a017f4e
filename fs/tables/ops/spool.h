/* Bytes that wait to be read: in memory while they are few, and then in a spill file. */
#pragma once

#include "fs/core/tree.h"

/* All zeroes, with a tree, is an empty one. */
typedef struct Spool {
    Tree *tree;
    Buffer tail; /* append here, then call spool_settle() */
    File *file;  /* the bytes before the tail */
    uint64_t file_len;
    uint64_t read; /* how many have been taken */
    size_t charged;
} Spool;

enum { SPOOL_MEMORY = 8 << 20 };

int spool_spill(Spool *spool);

static inline int spool_settle(Spool *spool)
{
    return spool->tail.len < SPOOL_MEMORY ? 0 : spool_spill(spool);
}

/* Where the next byte will go. Going back there drops what has been appended since. */
static inline uint64_t spool_end(const Spool *spool)
{
    return spool->file_len + spool->tail.len;
}

static inline uint64_t spool_unread(const Spool *spool)
{
    return spool_end(spool) - spool->read;
}

void spool_rewind(Spool *spool, uint64_t end);

/* Takes up to `len` bytes; 0 if there are none. */
ssize_t spool_read(Spool *spool, char *to, size_t len);

/* Moves all that `from` holds to the end of `to`. It does so even if `to` cannot spill. */
int spool_drain(Spool *from, Spool *to);

void spool_free(Spool *spool);
