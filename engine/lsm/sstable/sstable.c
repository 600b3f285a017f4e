#include "engine/lsm/sstable/sstable.h"

#include "engine/base/hash.h"
#include "engine/base/log.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/version.h"

#define MAGIC SLICE("cellfs.s")

Sstable *sstable_new(Shelf *shelf, const SstableFacts *facts)
{
    Sstable *sstable = NEW(Sstable);
    *sstable = (Sstable){.references = 1, .shelf = shelf, .facts = *facts};
    pthread_mutex_init(&sstable->opening, NULL);
    return sstable;
}

Sstable *sstable_retain(Sstable *sstable)
{
    reference_take(&sstable->references);
    return sstable;
}

void sstable_release(Sstable *sstable)
{
    if (!reference_drop(&sstable->references))
        return;
    file_close(sstable->file);
    FileName name = file_name(sstable->facts.number, SSTABLE_SUFFIX);
    if (!sstable->shelf->keep_files && disk_remove(sstable->shelf->disk, name.text) < 0)
        log_error("%s; the next mount will remove it", error_message());
    pthread_mutex_destroy(&sstable->opening);
    buffer_free(&sstable->facts.first_row);
    buffer_free(&sstable->facts.stop_row);
    free(sstable);
}

void sstable_encode_footer(Buffer *out, PageHandle top)
{
    size_t begin = out->len;
    buffer_append(out, MAGIC);
    encode32(out, FORMAT_VERSION);
    encode32(out, top.size);
    encode64(out, top.offset);
    encode64(out, hash_bytes(slice_skip(buffer_slice(out), begin)));
}

static int read_footer(Sstable *sstable, File *file, const char *name)
{
    char footer[SSTABLE_FOOTER];
    PageKey key = {sstable->facts.number, sstable->facts.extent.disk - sizeof footer};
    int result = file_read(file, key.offset, footer, sizeof footer);
    if (result < 0)
        return result;
    Decoder in = decoder_of((Slice){footer, sizeof footer});
    bool ours = slice_equal(decode_bytes(&in, MAGIC.len), MAGIC);
    uint32_t version = decode32(&in);
    sstable->top.size = decode32(&in);
    sstable->top.offset = decode64(&in);
    uint64_t checksum = hash_bytes(slice_between(footer, in.at));
    if (!ours || decode64(&in) != checksum)
        return page_damaged(key, "wrong footer");
    return format_check_version(name, version);
}

static int open_file(Sstable *sstable)
{
    FileName name = file_name(sstable->facts.number, SSTABLE_SUFFIX);
    File *file = NULL;
    int result = disk_open(sstable->shelf->disk, name.text, FILE_READ, &file);
    if (result == 0)
        result = read_footer(sstable, file, name.text);
    if (result == 0)
        sstable->file = file;
    else
        file_close(file);
    return result == -ENOENT ? -EIO : result; /* a lost file must not pass for an absent row */
}

static int sstable_file(Sstable *sstable, File **file)
{
    int result = 0;
    if (!sstable->file) {
        pthread_mutex_lock(&sstable->opening);
        if (!sstable->file)
            result = open_file(sstable);
        pthread_mutex_unlock(&sstable->opening);
    }
    *file = sstable->file;
    return result;
}

int sstable_read_page(Sstable *sstable, PageHandle handle, Caching caching, Page **page)
{
    Cache *cache = sstable->shelf->cache;
    PageKey key = {sstable->facts.number, handle.offset};
    *page = caching == CACHE_BYPASS ? NULL : cache_find(cache, key);
    if (*page)
        return 0;
    File *file = NULL;
    int result = sstable_file(sstable, &file);
    if (result == 0)
        result = page_read(file, key.file, handle, page);
    if (result == 0 && (caching == CACHE_FILL || caching == CACHE_INSIST))
        cache_add(cache, *page);
    return result;
}

int sstable_open_index(Sstable *sstable, PageHandle handle, Caching caching, Index *index)
{
    if (index_is(index, (PageKey){sstable->facts.number, handle.offset}))
        return 0;
    index_close(index);
    Page *page = NULL;
    int result = sstable_read_page(sstable, handle, caching, &page);
    return result < 0 ? result : index_open(index, page);
}

int sstable_find_top(Sstable *sstable, PageHandle *top)
{
    int result = sstable_file(sstable, &(File *){NULL});
    *top = result < 0 ? (PageHandle){0} : sstable->top;
    return result;
}

int sstable_open_top(Sstable *sstable, Index *index)
{
    PageHandle top;
    int result = sstable_find_top(sstable, &top);
    return result < 0 ? result : sstable_open_index(sstable, top, CACHE_FILL, index);
}

int sstable_open_section(Sstable *sstable, const Index *top, size_t position, Index *index)
{
    return sstable_open_index(sstable, index_page(top, position), CACHE_FILL, index);
}
