/*
 * Pages: the unit in which an SSTable is compressed, checked and cached. On disk one is
 *
 *   payload    the contents, or a zstd frame of them
 *   codec      1 byte: 0 plain, 1 zstd
 *   checksum   8 bytes: XXH3 of the above, seeded with the file's number and the page's offset,
 *              so that a page in the wrong place is caught like a damaged one
 */
#pragma once

#include "engine/base/buffer.h"
#include "engine/base/references.h"
#include "engine/io/disk.h"

enum { PAGE_TRAILER = 9 };

/* In place of COMPRESSION_DEFAULT, for a file that will soon be rewritten: twice as fast. */
enum { COMPRESSION_LIGHT = -5 };

typedef struct PageHandle {
    uint64_t offset;
    uint32_t size; /* with the trailer */
} PageHandle;

typedef struct PageKey {
    uint64_t file;
    uint64_t offset;
} PageKey;

/* A page in memory. Its contents never change. */
typedef struct Page Page;
struct Page {
    atomic_size_t references;
    PageKey key;
    Page *chain; /* these three belong to the cache */
    Page *younger;
    bool used;
    size_t size;
    char data[];
};

static inline Slice page_contents(const Page *page)
{
    return (Slice){page->data, page->size};
}

static inline uint64_t page_key_hash(PageKey key)
{
    return (key.file << 40 ^ key.offset) * 0x9e3779b97f4a7c15;
}

/* These two accept NULL. */
static inline bool page_is(const Page *page, PageKey key)
{
    return page && page->key.offset == key.offset && page->key.file == key.file;
}

void page_release(Page *page);

/* Writes the payload and codec to `to`, and returns their length. */
size_t page_pack(Slice contents, int compression, char *to);
size_t page_pack_bound(size_t len);

/* Appends what page_pack() made, with the checksum for its place. */
PageHandle page_append(Buffer *out, PageKey key, Slice packed);

int page_read(File *file, uint64_t number, PageHandle handle, Page **page);

/* The error for a page that does not make sense. */
int page_damaged(PageKey key, const char *problem);
