#include "engine/lsm/sstable/index.h"

enum { HEAD_SIZE = 8, SLOT_SIZE = 44, SLOT_KEY = 36 };

/* A key that lies outside the page reads as empty: what it leads to is checked like any page. */
static inline void read_key(const Index *index, size_t position, Slice *row, Slice *qualifier)
{
    const char *slot = index->slots + position * SLOT_SIZE + SLOT_KEY;
    Decoder in = decoder_of(index->keys);
    decode_bytes(&in, load32(slot));
    *row = decode_bytes(&in, load32(slot + 4) & 0xffff);
    *qualifier = decode_bytes(&in, load32(slot + 4) >> 16);
}

void index_add(IndexBuilder *builder, const IndexEntry *entry)
{
    encode64(&builder->slots, entry->page.offset);
    encode32(&builder->slots, entry->page.size);
    encode64(&builder->slots, (uint64_t)entry->newest);
    encode64(&builder->slots, entry->through.cells);
    encode64(&builder->slots, entry->through.bytes);
    encode32(&builder->slots, (uint32_t)builder->keys.len);
    encode32(&builder->slots, (uint32_t)(entry->row.len | entry->qualifier.len << 16));
    buffer_append(&builder->keys, entry->row);
    buffer_append(&builder->keys, entry->qualifier);
    builder->count++;
}

static void encode_heads(const IndexBuilder *builder, Buffer *out)
{
    Index index = {.slots = builder->slots.data, .keys = buffer_slice(&builder->keys)};
    Slice prefix = index_entry(&index, 0).row;
    prefix.len = slice_shared(prefix, index_entry(&index, builder->count - 1).row);
    encode32(out, (uint32_t)prefix.len);
    buffer_append(out, prefix);
    for (size_t i = 0; i < builder->count; i++)
        encode64(out, key_head(slice_skip(index_entry(&index, i).row, prefix.len)));
}

void index_finish(IndexBuilder *builder, Slice summary, Buffer *contents)
{
    contents->len = 0;
    encode32(contents, (uint32_t)builder->count);
    encode32(contents, (uint32_t)summary.len);
    encode_heads(builder, contents);
    buffer_append(contents, buffer_slice(&builder->slots));
    buffer_append(contents, summary);
    buffer_append(contents, buffer_slice(&builder->keys));
    builder->slots.len = builder->keys.len = builder->count = 0;
}

void index_builder_free(IndexBuilder *builder)
{
    buffer_free(&builder->slots);
    buffer_free(&builder->keys);
}

int index_open(Index *index, Page *page)
{
    Decoder in = decoder_of(page_contents(page));
    *index = (Index){.key = page->key, .page = page, .count = decode32(&in)};
    uint32_t summary_size = decode32(&in);
    index->prefix = decode_bytes(&in, decode32(&in));
    index->heads = decode_bytes(&in, (uint64_t)index->count * HEAD_SIZE).data;
    index->slots = decode_bytes(&in, (uint64_t)index->count * SLOT_SIZE).data;
    index->summary = decode_bytes(&in, summary_size);
    index->keys = decode_bytes(&in, decoder_left(&in));
    if (!in.failed && index->count)
        return 0;
    int result = page_damaged(page->key, "malformed index");
    index_close(index);
    return result;
}

void index_close(Index *index)
{
    page_release(index->page);
    *index = (Index){0};
}

PageHandle index_page(const Index *index, size_t position)
{
    const char *slot = index->slots + position * SLOT_SIZE;
    return (PageHandle){load64(slot), load32(slot + 8)};
}

int64_t index_newest(const Index *index, size_t position)
{
    return (int64_t)load64(index->slots + position * SLOT_SIZE + 12);
}

IndexEntry index_entry(const Index *index, size_t position)
{
    const char *slot = index->slots + position * SLOT_SIZE;
    IndexEntry entry = {.page = index_page(index, position),
                        .newest = index_newest(index, position)};
    entry.through =
        (Extent){entry.page.offset + entry.page.size, load64(slot + 20), load64(slot + 28)};
    read_key(index, position, &entry.row, &entry.qualifier);
    return entry;
}

/* How many heads are less than `head`. Which half has it cannot be predicted, so nothing branches.
 */
static inline size_t count_heads_below(const Index *index, uint64_t head)
{
    size_t low = 0;
    for (size_t left = index->count; left > 1; left -= left / 2)
        low += left / 2 & -(size_t)(load64(index->heads + (low + left / 2) * HEAD_SIZE) < head);
    return low + (load64(index->heads + low * HEAD_SIZE) < head);
}

size_t index_find(const Index *index, const Target *target)
{
    int order = slice_compare(slice_head(target->row, index->prefix.len), index->prefix);
    if (order)
        return order < 0 ? 0 : index->count;
    uint64_t head = key_head(slice_skip(target->row, index->prefix.len));
    size_t low = count_heads_below(index, head);
    if (low == index->count || load64(index->heads + low * HEAD_SIZE) != head)
        return low;

    for (size_t high = head == UINT64_MAX ? index->count : count_heads_below(index, head + 1);
         low < high;) {
        size_t middle = low + (high - low) / 2;
        Slice row;
        Slice qualifier;
        read_key(index, middle, &row, &qualifier);
        if (target_is_after(target, row, qualifier))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
