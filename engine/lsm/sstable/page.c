#include "engine/lsm/sstable/page.h"

#include "engine/base/coding.h"
#include "engine/base/compression.h"
#include "engine/base/error.h"
#include "engine/base/hash.h"
#include "engine/cell.h"
#include "engine/lsm/directory.h"

#include <inttypes.h>
#include <zstd.h>

typedef enum Codec { CODEC_PLAIN, CODEC_ZSTD } Codec;

enum { DEFAULT_LEVEL = 1 };

/* No page is larger than one that holds the largest cell. */
#define PAGE_SIZE_MAX (VALUE_MAX + 16 * MIB)

static uint64_t page_checksum(PageKey key, Slice stored)
{
    return hash_seeded(stored, key.file << 40 ^ key.offset);
}

size_t page_pack_bound(size_t len)
{
    return ZSTD_compressBound(len) + 1;
}

size_t page_pack(Slice contents, int compression, char *to)
{
    int level = compression == COMPRESSION_DEFAULT ? DEFAULT_LEVEL : compression;
    size_t size = compression == COMPRESSION_NONE
                      ? 0
                      : compress_bytes(contents, level, to, ZSTD_compressBound(contents.len));
    bool worthwhile = size && size < contents.len - contents.len / 16;
    char *end = worthwhile ? to + size : bytes_copy(to, contents);
    *end++ = worthwhile ? CODEC_ZSTD : CODEC_PLAIN;
    return (size_t)(end - to);
}

PageHandle page_append(Buffer *out, PageKey key, Slice packed)
{
    buffer_append(out, packed);
    encode64(out, page_checksum(key, packed));
    return (PageHandle){key.offset, (uint32_t)(packed.len + sizeof(uint64_t))};
}

static Page *page_new(PageKey key, size_t size)
{
    Page *page = memory_alloc(sizeof(Page) + size);
    *page = (Page){.references = 1, .key = key, .size = size};
    return page;
}

void page_release(Page *page)
{
    if (page && reference_drop(&page->references))
        free(page);
}

int page_damaged(PageKey key, const char *problem)
{
    return error_set(EIO, "%s is damaged at byte %" PRIu64 " (%s); run cellfs salvage",
                     file_name(key.file, SSTABLE_SUFFIX).text, key.offset, problem);
}

static int decompress(const Page *stored, Page **page)
{
    unsigned long long size = ZSTD_getFrameContentSize(stored->data, stored->size);
    if (size > PAGE_SIZE_MAX)
        return page_damaged(stored->key, "not a zstd frame");
    Page *plain = page_new(stored->key, size);
    if (!decompress_bytes(page_contents(stored), plain->data, size)) {
        free(plain);
        return page_damaged(stored->key, "zstd cannot read it");
    }
    *page = plain;
    return 0;
}

int page_read(File *file, uint64_t number, PageHandle handle, Page **page)
{
    PageKey key = {number, handle.offset};
    if (handle.size < PAGE_TRAILER || handle.size > PAGE_SIZE_MAX)
        return page_damaged(key, "impossible size");
    Page *stored = page_new(key, handle.size);
    stored->size -= PAGE_TRAILER;
    const char *trailer = stored->data + stored->size;

    int result = file_read(file, handle.offset, stored->data, handle.size);
    if (result == 0 &&
        load64(trailer + 1) != page_checksum(key, slice_between(stored->data, trailer + 1)))
        result = page_damaged(key, "wrong checksum");
    if (result == 0 && *trailer == CODEC_PLAIN) {
        *page = stored;
        return 0;
    }
    if (result == 0)
        result = decompress(stored, page);
    free(stored);
    return result;
}
