#include "engine/lsm/sstable/block.h"

enum { RESTART_INTERVAL = 16, TRAILER = 12, CACHE_LINE = 64, PREFETCH_MAX = 32 };

static TimeCode time_code(BlockBuilder *builder, int64_t time)
{
    if (time >= TIME_CELL_DELETED)
        return time == TIME_CELL_DELETED ? TIME_CODE_CELL_DELETED : TIME_CODE_FAMILY_DELETED;
    if (builder->base_time == TIME_AUTO)
        builder->base_time = time;
    return time == builder->base_time ? TIME_CODE_BASE : TIME_CODE_OFFSET;
}

void block_add(BlockBuilder *builder, const Entry *entry)
{
    if (!builder->count) {
        builder->contents.len = builder->restarts.len = 0;
        builder->base_time = TIME_AUTO;
    }
    size_t shared = 0;
    if (builder->count++ % RESTART_INTERVAL)
        shared = slice_shared(entry->row, buffer_slice(&builder->row));
    else
        encode32(&builder->restarts, (uint32_t)builder->contents.len);

    TimeCode code = time_code(builder, entry->time);
    char *at = buffer_reserve(&builder->contents, 5 * VARINT_MAX + entry_bytes(entry));
    at = store_varint(at, shared);
    at = store_varint(at, entry->row.len - shared);
    at = store_varint(at, entry->qualifier.len << 3 | code << 1 | entry->verbatim);
    at = store_varint(at, entry->value.len);
    if (code == TIME_CODE_OFFSET)
        at = store_varint(at, zigzag(entry->time - builder->base_time));
    at = bytes_copy(at, slice_skip(entry->row, shared));
    builder->qualifier_offset = (size_t)(at - builder->contents.data);
    builder->qualifier_len = entry->qualifier.len;
    at = bytes_copy(at, entry->qualifier);
    buffer_commit(&builder->contents, bytes_copy(at, entry->value));
    buffer_assign(&builder->row, entry->row);
}

Slice block_finish(BlockBuilder *builder)
{
    buffer_append(&builder->contents, buffer_slice(&builder->restarts));
    encode64(&builder->contents, (uint64_t)builder->base_time);
    encode32(&builder->contents, (uint32_t)(builder->restarts.len / 4));
    builder->count = 0;
    return buffer_slice(&builder->contents);
}

Slice block_last_qualifier(const BlockBuilder *builder)
{
    return (Slice){builder->contents.data + builder->qualifier_offset, builder->qualifier_len};
}

void block_builder_free(BlockBuilder *builder)
{
    buffer_free(&builder->contents);
    buffer_free(&builder->restarts);
    buffer_free(&builder->row);
}

void block_open(BlockReader *reader, Slice contents)
{
    uint32_t restarts = contents.len >= TRAILER ? load32(contents.data + contents.len - 4) : 0;
    reader->row.len = 0;
    if (!restarts || restarts > (contents.len - TRAILER) / 4) {
        reader->restart_count = 0;
        decoder_fail(&reader->in);
        return;
    }
    reader->entries = slice_head(contents, contents.len - TRAILER - 4 * (size_t)restarts);
    reader->restarts = contents.data + reader->entries.len;
    reader->restart_count = restarts;
    reader->base_time = (int64_t)load64(contents.data + contents.len - TRAILER);
    reader->in = decoder_of(reader->entries);
}

bool block_next(BlockReader *reader, Entry *entry)
{
    Decoder in = reader->in;
    if (in.at == in.end)
        return false;
    uint64_t shared = decode_varint(&in);
    uint64_t unshared = decode_varint(&in);
    uint64_t packed = decode_varint(&in);
    uint64_t value_len = decode_varint(&in);

    TimeCode code = (TimeCode)(packed >> 1 & 3);
    uint64_t time = (uint64_t)reader->base_time;
    if (code == TIME_CODE_OFFSET)
        time += (uint64_t)unzigzag(decode_varint(&in));
    else if (code != TIME_CODE_BASE)
        time = code == TIME_CODE_CELL_DELETED ? TIME_CELL_DELETED : TIME_FAMILY_DELETED;

    Slice rest = decode_bytes(&in, unshared);
    entry->qualifier = decode_bytes(&in, packed >> 3);
    entry->value = decode_bytes(&in, value_len);
    entry->time = (int64_t)time;
    entry->verbatim = packed & 1;
    if (in.failed || shared > reader->row.len || !(shared + unshared)) {
        decoder_fail(&reader->in);
        return false;
    }
    reader->in.at = in.at;
    reader->row.len = shared;
    buffer_append(&reader->row, rest);
    entry->row = buffer_slice(&reader->row);
    return true;
}

static size_t restart_offset(const BlockReader *reader, uint32_t restart)
{
    if (restart == reader->restart_count)
        return reader->entries.len;
    return MIN(load32(reader->restarts + 4 * (size_t)restart), reader->entries.len);
}

static bool read_restart(BlockReader *reader, uint32_t restart, Entry *entry)
{
    reader->row.len = 0;
    reader->in = decoder_of(reader->entries);
    reader->in.at += restart_offset(reader, restart);
    if (reader->in.at == reader->in.end)
        decoder_fail(&reader->in);
    return block_next(reader, entry);
}

bool block_seek(BlockReader *reader, const Target *target, Entry *entry)
{
    if (!reader->restart_count)
        return false;
    /* A cached block is seldom in the processor's cache, so its lines are asked for together. */
    for (uint32_t i = 0; i < MIN(reader->restart_count, PREFETCH_MAX); i++)
        __builtin_prefetch(reader->entries.data + restart_offset(reader, i));

    uint32_t low = 0; /* the last restart known to be before the target, or the first */
    for (uint32_t high = reader->restart_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (!read_restart(reader, middle, entry))
            return false;
        if (target_is_after(target, entry->row, entry->qualifier))
            low = middle;
        else
            high = middle;
    }
    size_t begin = restart_offset(reader, low);
    size_t end = MIN(restart_offset(reader, low + 1), begin + PREFETCH_MAX * CACHE_LINE);
    for (size_t at = begin + CACHE_LINE; at < end; at += CACHE_LINE)
        __builtin_prefetch(reader->entries.data + at);

    bool found = read_restart(reader, low, entry);
    while (found && target_is_after(target, entry->row, entry->qualifier))
        found = block_next(reader, entry);
    return found;
}

void block_reader_free(BlockReader *reader)
{
    buffer_free(&reader->row);
}
