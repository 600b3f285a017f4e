#include "engine/lsm/sstable/writer.h"

#include "engine/base/hash.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/sstable/block.h"
#include "engine/scan.h"

#define WRITE_SIZE (512 * KIB)

struct SstableWriter {
    Sstable *sstable; /* its facts grow as entries come */
    SstableStyle style;
    File *file;
    uint64_t written;
    Buffer pending; /* pages that are not yet written */

    BlockBuilder block;
    IndexBuilder section;
    IndexBuilder top;
    Buffer index_contents;
};

int sstable_writer_open(Shelf *shelf, SstableStyle style, SstableWriter **writer)
{
    SstableFacts facts = {
        .number = shelf->next_number++, .oldest = TIME_MAX, .compression = style.compression};
    File *file = NULL;
    int result =
        disk_open(shelf->disk, file_name(facts.number, SSTABLE_SUFFIX).text, FILE_CREATE, &file);
    if (result < 0)
        return result;
    *writer = NEW(SstableWriter);
    **writer = (SstableWriter){.sstable = sstable_new(shelf, &facts), .style = style, .file = file};
    return 0;
}

uint64_t sstable_writer_size(const SstableWriter *writer)
{
    return writer->written + writer->pending.len;
}

static int write_pending(SstableWriter *writer)
{
    int result = file_write(writer->file, writer->written, buffer_slice(&writer->pending));
    writer->written += writer->pending.len;
    writer->pending.len = 0;
    return result;
}

static PageHandle add_page(SstableWriter *writer, Slice contents, int compression)
{
    PageKey key = {writer->sstable->facts.number, sstable_writer_size(writer)};
    page_encode(&writer->pending, key, contents, compression);
    return (PageHandle){key.offset, (uint32_t)(sstable_writer_size(writer) - key.offset)};
}

/* Lists `page`, which ends with the latest entry, in `index`. */
static void list_page(SstableWriter *writer, IndexBuilder *index, PageHandle page)
{
    index_add(index,
              &(IndexEntry){page, writer->sstable->facts.extent, buffer_slice(&writer->block.row),
                            block_last_qualifier(&writer->block)});
}

static PageHandle add_index(SstableWriter *writer, IndexBuilder *index)
{
    index_finish(index, &writer->index_contents);
    return add_page(writer, buffer_slice(&writer->index_contents), COMPRESSION_DEFAULT);
}

static void end_section(SstableWriter *writer)
{
    if (writer->section.count)
        list_page(writer, &writer->top, add_index(writer, &writer->section));
}

static int end_block(SstableWriter *writer)
{
    if (!writer->block.count)
        return 0;
    PageHandle page = add_page(writer, block_finish(&writer->block), writer->style.compression);
    list_page(writer, &writer->section, page);
    if (writer->section.count >= writer->style.section_blocks)
        end_section(writer);
    return writer->pending.len >= WRITE_SIZE ? write_pending(writer) : 0;
}

static void note_entry(SstableFacts *facts, const Entry *entry, uint32_t rank)
{
    if (!facts->extent.cells++)
        buffer_assign(&facts->first_row, entry->row);
    facts->extent.bytes += entry_bytes(entry);
    if (entry_is_tombstone(entry)) {
        facts->tombstones++;
        return;
    }
    facts->most_versions = MAX(facts->most_versions, rank);
    facts->oldest = MIN(facts->oldest, entry->time);
    facts->newest = MAX(facts->newest, entry->time);
}

int sstable_writer_add(SstableWriter *writer, const Entry *entry, bool starts_row, uint32_t rank)
{
    /* A large cell gets a block of its own, so that its neighbours can be read without it. */
    int result = entry->value.len >= writer->style.block_size ? end_block(writer) : 0;
    if (result < 0)
        return result;
    if (starts_row || !writer->section.row_hashes.count)
        vector_push(&writer->section.row_hashes, hash_bytes(entry->row));
    note_entry(&writer->sstable->facts, entry, rank);
    block_add(&writer->block, entry);
    return writer->block.contents.len >= writer->style.block_size ? end_block(writer) : 0;
}

int sstable_writer_finish(SstableWriter *writer, Sstable **sstable)
{
    int result = end_block(writer);
    if (result < 0)
        return result;
    end_section(writer);
    sstable_encode_footer(&writer->pending, add_index(writer, &writer->top));

    SstableFacts *facts = &writer->sstable->facts;
    facts->extent.disk = sstable_writer_size(writer);
    facts->oldest = MIN(facts->oldest, facts->newest);
    key_successor(buffer_slice(&writer->block.row), &facts->stop_row);

    result = write_pending(writer);
    if (result == 0)
        result = file_sync(writer->file);
    if (result == 0)
        *sstable = sstable_retain(writer->sstable);
    return result;
}

void sstable_writer_close(SstableWriter *writer)
{
    if (!writer)
        return;
    file_close(writer->file);
    sstable_release(writer->sstable);
    buffer_free(&writer->pending);
    block_builder_free(&writer->block);
    index_builder_free(&writer->section);
    index_builder_free(&writer->top);
    buffer_free(&writer->index_contents);
    free(writer);
}
