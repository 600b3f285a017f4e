#include "engine/lsm/sstable/block.h"

enum {
    RESTART_INTERVAL = 32,
    RESTART_SIZE = 2 * STREAM_COUNT,
    HEADER = 8 + 4 + 4 * STREAM_COUNT,
    PROBES = 4,
    CACHE_LINE = 64,
};

/* ---- Writing ---- */

static void add_restart(BlockBuilder *builder)
{
    if (!builder->count)
        builder->base_time = TIME_AUTO;
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        buffer_append_byte(&builder->restarts, (char)(builder->streams[i].len & 0xff));
        buffer_append_byte(&builder->restarts, (char)(builder->streams[i].len >> 8));
    }
}

static TimeCode add_time(BlockBuilder *builder, int64_t time)
{
    if (time >= TIME_CELL_DELETED)
        return time == TIME_CELL_DELETED ? TIME_CODE_CELL_DELETED : TIME_CODE_FAMILY_DELETED;
    if (builder->base_time == TIME_AUTO)
        builder->base_time = builder->time = time;
    if (time == builder->time)
        return TIME_CODE_SAME;
    builder->time = time;
    encode_varint(&builder->streams[STREAM_TIMES], zigzag(time - builder->base_time));
    return TIME_CODE_OFFSET;
}

HOT_INLINE Slice qualifier_at(Slice keys, uint64_t number, bool *malformed)
{
    Decoder in = decoder_of(keys);
    decode_bytes(&in, number - 1);
    Slice qualifier = decode_slice(&in);
    *malformed |= in.failed;
    return qualifier;
}

/* The `qualifier` of the entry's head. */
static uint32_t add_qualifier(BlockBuilder *builder, Slice qualifier)
{
    Buffer *keys = &builder->streams[STREAM_KEYS];
    uint64_t ends = key_head(qualifier);
    if (qualifier.len > 8)
        ends = (ends >> 29) * 31 + ends + key_head(slice_skip(qualifier, qualifier.len - 8));
    size_t slot = (ends ^ ends >> 32) * 0x9e3779b97f4a7c15 >> (64 - QUALIFIER_SLOT_BITS);
    for (size_t probe = 0; probe < PROBES && builder->qualifiers[slot]; probe++) {
        builder->qualifier = builder->qualifiers[slot];
        if (slice_equal(qualifier_at(buffer_slice(keys), builder->qualifier, &(bool){false}),
                        qualifier))
            return builder->qualifier;
        slot = (slot + 1) % COUNT_OF(builder->qualifiers);
    }
    builder->qualifier = (uint32_t)keys->len + 1;
    if (builder->qualifier <= UINT16_MAX)
        builder->qualifiers[slot] = (uint16_t)builder->qualifier;
    encode_slice(keys, qualifier);
    return 0;
}

bool block_add(BlockBuilder *builder, const Entry *entry, bool starts_row)
{
    bool restarts = builder->count % RESTART_INTERVAL == 0;
    if (restarts)
        add_restart(builder);
    builder->count++;

    bool has_row = starts_row || restarts;
    size_t shared = 0;
    if (has_row) {
        shared = restarts ? 0 : slice_shared(entry->row, buffer_slice(&builder->row));
        buffer_append(&builder->streams[STREAM_KEYS], slice_skip(entry->row, shared));
        buffer_assign(&builder->row, entry->row);
        if (!shared)
            builder->time = builder->base_time;
    }
    uint64_t head = (uint64_t)add_qualifier(builder, entry->qualifier) << HEAD_QUALIFIER_SHIFT;
    head |= (has_row ? HEAD_HAS_ROW : 0) | add_time(builder, entry->time) << 1 | entry->verbatim;

    Buffer *heads = &builder->streams[STREAM_HEADS];
    char *at = store_varint(buffer_reserve(heads, 4 * VARINT_MAX), head);
    if (has_row)
        at = store_varint(store_varint(at, shared), entry->row.len - shared);
    buffer_commit(heads, store_varint(at, entry->value.len));
    buffer_append(&builder->streams[STREAM_VALUES], entry->value);
    return !(head >> HEAD_QUALIFIER_SHIFT);
}

Slice block_last_qualifier(const BlockBuilder *builder)
{
    return qualifier_at(buffer_slice(&builder->streams[STREAM_KEYS]), builder->qualifier,
                        &(bool){false});
}

void block_finish(BlockBuilder *builder, Buffer *out)
{
    encode64(out, (uint64_t)builder->base_time);
    encode32(out, (uint32_t)builder->restarts.len);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        encode32(out, (uint32_t)builder->streams[i].len);
    buffer_append(out, buffer_slice(&builder->restarts));
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        buffer_append(out, buffer_slice(&builder->streams[i]));
        builder->streams[i].len = 0;
    }
    builder->restarts.len = builder->count = 0;
    memset(builder->qualifiers, 0, sizeof builder->qualifiers);
}

void block_builder_free(BlockBuilder *builder)
{
    for (size_t i = 0; i < STREAM_COUNT; i++)
        buffer_free(&builder->streams[i]);
    buffer_free(&builder->restarts);
    buffer_free(&builder->row);
}

/* ---- Reading ---- */

static bool give_up(BlockReader *reader)
{
    reader->malformed = true;
    decoder_fail(&reader->streams[STREAM_HEADS]);
    return false;
}

void block_open(BlockReader *reader, Slice contents)
{
    Decoder in = decoder_of(contents);
    Decoder header = decoder_of(decode_bytes(&in, HEADER));
    reader->base_time = reader->time = (int64_t)decode64(&header);
    reader->restarts = decode_bytes(&in, decode32(&header));
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        reader->whole[i] = decode_bytes(&in, decode32(&header));
        reader->streams[i] = decoder_of(reader->whole[i]);
    }
    reader->row.len = 0;
    reader->malformed = false;
    if (in.failed || reader->restarts.len < RESTART_SIZE)
        give_up(reader);
}

HOT_INLINE int64_t read_time(BlockReader *reader, TimeCode code)
{
    if (code >= TIME_CODE_CELL_DELETED)
        return code == TIME_CODE_CELL_DELETED ? TIME_CELL_DELETED : TIME_FAMILY_DELETED;
    if (code == TIME_CODE_OFFSET) {
        uint64_t offset = (uint64_t)unzigzag(decode_varint(&reader->streams[STREAM_TIMES]));
        reader->time = (int64_t)((uint64_t)reader->base_time + offset);
    }
    return reader->time;
}

bool block_next(BlockReader *reader, Entry *entry)
{
    Decoder heads = reader->streams[STREAM_HEADS];
    Decoder *keys = &reader->streams[STREAM_KEYS];
    if (heads.at == heads.end)
        return false;
    bool malformed = false;
    uint64_t head = decode_varint(&heads);
    if (head & HEAD_HAS_ROW) {
        uint64_t shared = decode_varint(&heads);
        Slice rest = decode_bytes(keys, decode_varint(&heads));
        if (shared > reader->row.len)
            return give_up(reader);
        if (!shared)
            reader->time = reader->base_time;
        reader->row.len = shared;
        buffer_append(&reader->row, rest);
    }
    uint64_t qualifier = head >> HEAD_QUALIFIER_SHIFT;
    entry->row = buffer_slice(&reader->row);
    entry->qualifier = qualifier ? qualifier_at(reader->whole[STREAM_KEYS], qualifier, &malformed)
                                 : decode_slice(keys);
    entry->value = decode_bytes(&reader->streams[STREAM_VALUES], decode_varint(&heads));
    __builtin_prefetch(entry->value.data + BLOCK_PREFETCH_BYTES);
    __builtin_prefetch(keys->at + BLOCK_PREFETCH_BYTES);
    entry->time = read_time(reader, (TimeCode)((head & HEAD_TIME_CODE) >> 1));
    entry->verbatim = head & HEAD_VERBATIM;
    reader->streams[STREAM_HEADS].at = heads.at;
    malformed |= heads.failed | keys->failed | reader->streams[STREAM_VALUES].failed |
                 reader->streams[STREAM_TIMES].failed;
    return malformed || !reader->row.len ? give_up(reader) : true;
}

static const char *restart_in(const BlockReader *reader, size_t restart, size_t stream)
{
    const uint8_t *bytes =
        (const uint8_t *)reader->restarts.data + restart * RESTART_SIZE + 2 * stream;
    return reader->whole[stream].data +
           MIN((size_t)(bytes[0] | bytes[1] << 8), reader->whole[stream].len);
}

static bool read_restart(BlockReader *reader, size_t restart, Entry *entry)
{
    for (size_t i = 0; i < STREAM_COUNT; i++)
        reader->streams[i].at = restart_in(reader, restart, i);
    reader->row.len = 0;
    return block_next(reader, entry) || give_up(reader);
}

bool block_seek(BlockReader *reader, const Target *target, Entry *entry)
{
    if (reader->malformed)
        return false;
    /* A cached block is seldom in the processor's cache, so its lines are asked for together. */
    size_t count = reader->restarts.len / RESTART_SIZE;
    for (size_t i = 0; i < count; i++) {
        for (size_t stream = STREAM_HEADS; stream <= STREAM_KEYS; stream++)
            __builtin_prefetch(restart_in(reader, i, stream));
    }

    size_t low = 0; /* the last restart known to be before the target, or the first */
    for (size_t high = count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (!read_restart(reader, middle, entry))
            return false;
        if (target_is_after(target, entry->row, entry->qualifier))
            low = middle;
        else
            high = middle;
    }
    for (size_t line = 1; line < 8; line++)
        __builtin_prefetch(restart_in(reader, low, STREAM_KEYS) + line * CACHE_LINE);

    bool found = read_restart(reader, low, entry);
    while (found && target_is_after(target, entry->row, entry->qualifier))
        found = block_next(reader, entry);
    if (found)
        __builtin_prefetch(entry->value.data);
    return found;
}

void block_prefetch(const BlockReader *reader)
{
    for (const Decoder *in = reader->streams; in < reader->streams + STREAM_COUNT; in++) {
        for (size_t at = 0; at < MIN(decoder_left(in), BLOCK_PREFETCH_BYTES); at += CACHE_LINE)
            __builtin_prefetch(in->at + at);
    }
}

void block_reader_free(BlockReader *reader)
{
    buffer_free(&reader->row);
}
