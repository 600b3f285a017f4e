/*
 * SSTables: immutable sorted files, each holding entries of one family.
 *
 *   section...   data blocks (block.h), then an index of them with a Bloom filter (index.h)
 *   top index    of the sections' indexes
 *   footer       "cellfs.s" 8, format version 4, top index size 4 and offset 8, checksum 8
 *
 * The index has two levels so that a lookup reads a few small pages however large the file is,
 * and so that an open file holds no memory outside the cache.
 */
#pragma once

#include "engine/lsm/sstable/cache.h"
#include "engine/lsm/sstable/index.h"

#include <pthread.h>

enum { SSTABLE_FOOTER = 32 };

/* What all the SSTables of a store share. */
typedef struct Shelf {
    Disk *disk;
    Cache *cache;
    size_t memo_bytes; /* how much of the indexes one cursor may hold on to */
    Counter next_number;
    /* A file is removed when its last reference goes, unless this is set. */
    atomic_bool keep_files;

    Counter bloom_checks;
    Counter bloom_rejections;
} Shelf;

/* What the manifest records of a file, so that planning never has to open it. */
typedef struct SstableFacts {
    uint64_t number;
    Extent extent;
    uint64_t tombstones;
    uint32_t most_versions; /* of any one cell */
    int64_t oldest;         /* the times of its versions; both 0 if it has only tombstones */
    int64_t newest;
    int compression;
    Buffer first_row;
    Buffer stop_row; /* the successor of the last */
} SstableFacts;

typedef struct Sstable {
    atomic_size_t references;
    Shelf *shelf;
    SstableFacts facts;

    pthread_mutex_t opening;
    File *_Atomic file; /* opened on first use */
    PageHandle top;
} Sstable;

/* Takes over the buffers in `facts`. */
Sstable *sstable_new(Shelf *shelf, const SstableFacts *facts);
Sstable *sstable_retain(Sstable *sstable);
void sstable_release(Sstable *sstable);

static inline KeyRange sstable_range(const Sstable *sstable)
{
    return (KeyRange){buffer_slice(&sstable->facts.first_row),
                      buffer_slice(&sstable->facts.stop_row)};
}

void sstable_encode_footer(Buffer *out, PageHandle top);

typedef enum Caching {
    CACHE_FILL,   /* keep the page for others */
    CACHE_INSIST, /* the same, even far into a scan */
    CACHE_PEEK,   /* use the cache but add nothing, as a long scan should */
    CACHE_BYPASS, /* read the disk */
} Caching;

int sstable_read_page(Sstable *sstable, PageHandle handle, Caching caching, Page **page);

int sstable_find_top(Sstable *sstable, PageHandle *top);

/* These replace what `index` held. */
int sstable_open_index(Sstable *sstable, PageHandle handle, Caching caching, Index *index);
int sstable_open_top(Sstable *sstable, Index *index);
int sstable_open_section(Sstable *sstable, const Index *top, size_t position, Index *index);

/* At least as much as the rows in `range` take, and at most two blocks more. Reads indexes only. */
int sstable_measure(Sstable *sstable, KeyRange range, Extent *extent);

/* Raises `*key` to the last row of the last block that ends before `stop`, if there is one. */
int sstable_step_back(Sstable *sstable, Slice stop, Buffer *key);

/* A row about `distance` bytes of the file after `start`. */
int sstable_row_beyond(Sstable *sstable, Slice start, uint64_t distance, Buffer *row);
