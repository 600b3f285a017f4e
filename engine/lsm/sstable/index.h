/*
 * Index pages. Each lists other pages in order, with the last key in each.
 *
 *   count          4 bytes
 *   filter size    4
 *   slot...        36 each: page offset 8, page size 4, cells 8, bytes 8, key offset 4,
 *                  row length 2, qualifier length 2
 *   Bloom filter   of the rows in the listed pages; none in the top index
 *   key...         row, then qualifier
 */
#pragma once

#include "engine/lsm/sorted/cursor.h"
#include "engine/lsm/sstable/page.h"

/* An amount of an SSTable. */
typedef struct Extent {
    uint64_t disk;  /* bytes of the file */
    uint64_t cells; /* entries, tombstones included */
    uint64_t bytes; /* of their rows, qualifiers and values */
} Extent;

typedef struct IndexEntry {
    PageHandle page;
    Extent through; /* from the start of the file to the end of the page */
    Slice row;
    Slice qualifier;
} IndexEntry;

/* All zeroes is an empty builder. */
typedef struct IndexBuilder {
    Buffer slots;
    Buffer keys;
    VECTOR(uint64_t) row_hashes; /* the caller adds these */
    size_t count;
} IndexBuilder;

void index_add(IndexBuilder *builder, const IndexEntry *entry);

/* Replaces `contents` with the page's, and empties the builder. */
void index_finish(IndexBuilder *builder, Buffer *contents);

void index_builder_free(IndexBuilder *builder);

/* An index page in use. All zeroes is none. */
typedef struct Index {
    PageKey key;
    Page *page; /* owned; NULL if another keeps it */
    size_t count;
    const char *slots;
    Slice filter;
    Slice keys;
} Index;

/* Takes over the reference to `page`, even on failure. An open index has at least one entry. */
int index_open(Index *index, Page *page);
void index_close(Index *index);

static inline bool index_is(const Index *index, PageKey key)
{
    return index->count && index->key.offset == key.offset && index->key.file == key.file;
}

IndexEntry index_entry(const Index *index, size_t position);

/* The first entry whose key is not before `target`, or the count. */
size_t index_find(const Index *index, const Target *target);
