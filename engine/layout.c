#include "engine/layout.h"

#include "engine/base/hash.h"
#include "engine/record.h"

/* Not the Bloom filters' seed: the rows of a region must not share bits of that hash. */
enum { LAYOUT_SEED = 1 };

static void write_hex(uint64_t value, char *to, size_t digits)
{
    for (; digits; value >>= 4)
        to[--digits] = "0123456789abcdef"[value & 15];
}

static Slice reversed(Slice key, Buffer *storage)
{
    buffer_assign(storage, key);
    for (size_t i = 0; i < key.len; i++)
        storage->data[i] = key.data[key.len - 1 - i];
    return buffer_slice(storage);
}

static size_t prefix_length(KeyLayout layout)
{
    if (layout.kind == LAYOUT_SALT)
        return LAYOUT_SALT_LEN;
    return layout.kind == LAYOUT_HASH ? LAYOUT_HASH_LEN : 0;
}

void layout_salt(KeyLayout layout, uint32_t bucket, char prefix[LAYOUT_SALT_LEN])
{
    write_hex(bucket * LAYOUT_BUCKETS_MAX / layout.buckets, prefix, LAYOUT_SALT_LEN);
}

Slice layout_store_key(KeyLayout layout, Slice key, Buffer *storage)
{
    if (layout.kind == LAYOUT_PLAIN)
        return key;
    if (layout.kind == LAYOUT_REVERSE)
        return reversed(key, storage);

    char prefix[LAYOUT_HASH_LEN];
    uint64_t hash = hash_seeded(key, LAYOUT_SEED);
    if (layout.kind == LAYOUT_SALT)
        layout_salt(layout, (uint32_t)(hash % layout.buckets), prefix);
    else
        write_hex(hash, prefix, LAYOUT_HASH_LEN);
    buffer_assign(storage, (Slice){prefix, prefix_length(layout)});
    buffer_append(storage, key);
    return buffer_slice(storage);
}

Slice layout_user_key(KeyLayout layout, Slice stored, Buffer *storage)
{
    if (layout.kind == LAYOUT_REVERSE)
        return reversed(stored, storage);
    return slice_skip(stored, MIN(prefix_length(layout), stored.len));
}

void layout_store_batch(KeyLayout layout, const Batch *batch, Batch *stored)
{
    for (size_t i = 0; i < batch->families.count; i++)
        vector_push(&stored->families, batch->families.items[i]);
    buffer_reserve(&stored->records, batch->records.len + batch->count * prefix_length(layout));
    stored->reserved = batch->reserved;
    Buffer key = {0};
    for (const char *record = batch->records.data; stored->count < batch->count;) {
        Cell cell = record_cell(record);
        cell.row = layout_store_key(layout, cell.row, &key);
        batch_append_record(stored, record_family(record), &cell);
        record += record_size(record);
    }
    buffer_free(&key);
}

void layout_copy_times(const Batch *stored, Batch *batch)
{
    const char *from = stored->records.data;
    char *to = batch->records.data;
    for (size_t i = 0; i < batch->count; i++) {
        record_set_time(to, record_time(from));
        from += record_size(from);
        to += record_size(to);
    }
    batch->assigned_time = stored->assigned_time;
}
