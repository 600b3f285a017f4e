/* One section fills with blocks while the one before it is compressed; then that is laid down. */
#include "engine/lsm/sstable/writer.h"

#include "engine/base/hash.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/sorted/bloom.h"
#include "engine/lsm/sorted/qualifier_set.h"
#include "engine/lsm/sstable/block.h"
#include "engine/lsm/sstable/packer.h"
#include "engine/scan.h"

#define WRITE_SIZE (256 * KIB)

struct SstableWriter {
    Sstable *sstable; /* its facts grow as entries come */
    SstableStyle style;
    QualifierSet qualifiers;

    BlockBuilder block;
    int64_t block_newest;
    Section sections[2];
    Section *filling;
    Section *packing;
    Packer packer;

    IndexBuilder index; /* of the section being laid down */
    IndexBuilder top;
    Buffer summary; /* these two are scratch space for an index page */
    Buffer contents;

    File *file;
    uint64_t written;
    Buffer pending; /* pages that are not yet written */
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
    SstableWriter *opened = NEW(SstableWriter);
    *opened = (SstableWriter){.sstable = sstable_new(shelf, &facts),
                              .style = style,
                              .filling = &opened->sections[0],
                              .packing = &opened->sections[1],
                              .packer.compression = style.compression,
                              .file = file};
    *writer = opened;
    return 0;
}

static PageKey next_page(const SstableWriter *writer)
{
    return (PageKey){writer->sstable->facts.number, writer->written + writer->pending.len};
}

uint64_t sstable_writer_size(const SstableWriter *writer)
{
    return next_page(writer).offset + (writer->filling->raw.len + writer->packing->raw.len) / 2;
}

static int write_pending(SstableWriter *writer)
{
    int result = file_write(writer->file, writer->written, buffer_slice(&writer->pending));
    writer->written += writer->pending.len;
    writer->pending.len = 0;
    return result;
}

/* With the summary that the caller has put in `writer->summary`. */
static PageHandle lay_index(SstableWriter *writer, IndexBuilder *index)
{
    index_finish(index, buffer_slice(&writer->summary), &writer->contents);
    char *packed = buffer_reserve(&writer->summary, page_pack_bound(writer->contents.len));
    size_t len = page_pack(buffer_slice(&writer->contents), COMPRESSION_DEFAULT, packed);
    writer->summary.len = 0;
    return page_append(&writer->pending, next_page(writer), (Slice){packed, len});
}

static void make_filter(const HashList *hashes, Buffer *filter)
{
    size_t size = bloom_size(hashes->count);
    memset(buffer_reserve(filter, size), 0, size);
    filter->len = size;
    for (size_t i = 0; i < hashes->count; i++)
        bloom_add(filter->data, size, hashes->items[i]);
}

static int lay_section(SstableWriter *writer)
{
    Section *section = writer->packing;
    packer_finish(&writer->packer);
    if (!section->blocks.count)
        return 0;

    IndexEntry entry = {0};
    int64_t newest = 0;
    for (size_t i = 0; i < section->blocks.count; i++) {
        const PackedBlock *block = &section->blocks.items[i];
        const char *key = section->raw.data + block->key_offset;
        Slice packed = {section->packed.data + block->packed_offset, block->packed_len};
        entry = (IndexEntry){page_append(&writer->pending, next_page(writer), packed),
                             block->through,
                             {key, block->row_len},
                             {key + block->row_len, block->qualifier_len},
                             block->newest};
        newest = MAX(newest, block->newest);
        index_add(&writer->index, &entry);
    }
    make_filter(&section->row_hashes, &writer->summary);
    entry.page = lay_index(writer, &writer->index);
    entry.newest = newest;
    index_add(&writer->top, &entry);
    section_clear(section);
    return writer->pending.len >= WRITE_SIZE ? write_pending(writer) : 0;
}

static int end_section(SstableWriter *writer)
{
    int result = lay_section(writer);
    Section *full = writer->filling;
    writer->filling = writer->packing;
    writer->packing = full;
    packer_start(&writer->packer, full);
    return result;
}

static int end_block(SstableWriter *writer)
{
    if (!writer->block.count)
        return 0;
    Section *section = writer->filling;
    Slice row = buffer_slice(&writer->block.row);
    Slice qualifier = block_last_qualifier(&writer->block);
    PackedBlock block = {.key_offset = section->raw.len,
                         .row_len = row.len,
                         .qualifier_len = qualifier.len,
                         .through = writer->sstable->facts.extent,
                         .newest = writer->block_newest};
    writer->block_newest = 0;
    buffer_append(&section->raw, row);
    buffer_append(&section->raw, qualifier);
    block.raw_offset = section->raw.len;
    block_finish(&writer->block, &section->raw);
    block.raw_len = section->raw.len - block.raw_offset;
    vector_push(&section->blocks, block);
    return section->raw.len >= writer->style.section_size ? end_section(writer) : 0;
}

static void note_entry(SstableWriter *writer, const Entry *entry, uint32_t rank)
{
    SstableFacts *facts = &writer->sstable->facts;
    if (!facts->extent.cells++)
        buffer_assign(&facts->first_row, entry->row);
    facts->extent.bytes += entry_bytes(entry);
    writer->block_newest = MAX(writer->block_newest, entry->time);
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
    if (starts_row || !writer->filling->row_hashes.count)
        vector_push(&writer->filling->row_hashes, hash_bytes(entry->row));
    note_entry(writer, entry, rank);
    bool new_qualifier = block_add(&writer->block, entry, starts_row);
    /* A tombstone's is not noted, so the block may know one that the set does not. */
    if ((new_qualifier || writer->sstable->facts.tombstones) && !entry_is_tombstone(entry))
        qualifier_set_add(&writer->qualifiers, entry->qualifier);
    return block_size(&writer->block) >= writer->style.block_size ? end_block(writer) : 0;
}

int sstable_writer_finish(SstableWriter *writer, Sstable **sstable)
{
    int result = end_block(writer);
    if (result == 0)
        result = end_section(writer);
    if (result == 0)
        result = lay_section(writer);
    if (result < 0)
        return result;
    qualifier_set_encode(&writer->qualifiers, &writer->summary);
    sstable_encode_footer(&writer->pending, lay_index(writer, &writer->top));

    SstableFacts *facts = &writer->sstable->facts;
    facts->extent.disk = next_page(writer).offset;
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
    packer_free(&writer->packer);
    file_close(writer->file);
    sstable_release(writer->sstable);
    qualifier_set_free(&writer->qualifiers);
    block_builder_free(&writer->block);
    section_free(writer->filling);
    section_free(writer->packing);
    index_builder_free(&writer->index);
    index_builder_free(&writer->top);
    buffer_free(&writer->summary);
    buffer_free(&writer->contents);
    buffer_free(&writer->pending);
    free(writer);
}
