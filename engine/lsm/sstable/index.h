/*
 * Index pages. Each lists other pages in order, with the last key in each.
 *
 *   count          4 bytes
 *   summary size   4
 *   prefix size    4
 *   prefix         what all the keys' rows start with
 *   head...        8 each: key_head() of the rest of the row, which settles most searches
 *   slot...        44 each: page offset 8, page size 4, newest time 8, cells 8, bytes 8,
 *                  key offset 4, row length 2, qualifier length 2
 *   summary        a section's is the Bloom filter of its rows (bloom.h); the top index's is the
 *                  file's qualifiers (qualifier_set.h)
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
    int64_t newest; /* the greatest time under the page, a tombstone's included */
} IndexEntry;

/* All zeroes is an empty builder. */
typedef struct IndexBuilder {
    Buffer slots;
    Buffer keys;
    size_t count;
} IndexBuilder;

void index_add(IndexBuilder *builder, const IndexEntry *entry);

/* Replaces `contents` with the page's, and empties the builder, which must have an entry. */
void index_finish(IndexBuilder *builder, Slice summary, Buffer *contents);

void index_builder_free(IndexBuilder *builder);

/* An index page in use. All zeroes is none. */
typedef struct Index {
    PageKey key;
    Page *page; /* owned; NULL if another keeps it */
    size_t count;
    Slice prefix;
    const char *heads;
    const char *slots;
    Slice summary;
    Slice keys;
} Index;

/* Takes over the reference to `page`, even on failure. An open index has at least one entry. */
int index_open(Index *index, Page *page);
void index_close(Index *index);

static inline bool index_is(const Index *index, PageKey key)
{
    return index->count && index->key.offset == key.offset && index->key.file == key.file;
}

PageHandle index_page(const Index *index, size_t position);
int64_t index_newest(const Index *index, size_t position);
IndexEntry index_entry(const Index *index, size_t position);

/* The first entry whose key is not before `target`, or the count. */
size_t index_find(const Index *index, const Target *target);
