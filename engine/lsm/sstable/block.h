/*
 * Data blocks. The entries are in order, each spread over four streams. Like bytes lie together,
 * which halves both the size after zstd and its work, and a search touches no values.
 *
 *   base time       8 bytes
 *   sizes           4 bytes each, of the restarts and the streams
 *   restart...      2 bytes a stream: where every 32nd entry starts. It needs no entry before it.
 *   heads, times, keys, values
 *
 * An entry is, with every number a varint:
 *
 *   heads    qualifier << 4 | has row << 3 | TimeCode << 1 | verbatim
 *            if it has a row: the bytes shared with the previous row, and the bytes after those
 *            the value's length
 *   times    for TIME_CODE_OFFSET: its time less the base time, zigzagged
 *   keys     if it has a row: the bytes that are not shared
 *            if `qualifier` is 0: the qualifier's length and bytes. Otherwise those are at offset
 *            `qualifier` - 1 of this stream.
 *   values   the value
 */
#pragma once

#include "engine/lsm/sorted/cursor.h"

/* A block ends with the entry that takes it to this size. It must suit a restart's two bytes. */
enum { BLOCK_SIZE = 8192 };

/* How far ahead of a reader each stream is fetched into the processor's cache. */
enum { BLOCK_PREFETCH_BYTES = 1024 };

typedef enum BlockStream {
    STREAM_HEADS,
    STREAM_TIMES,
    STREAM_KEYS,
    STREAM_VALUES,
    STREAM_COUNT
} BlockStream;

typedef enum TimeCode {
    TIME_CODE_SAME, /* as the previous version's; where a row shares nothing, the base time */
    TIME_CODE_OFFSET,
    TIME_CODE_CELL_DELETED,
    TIME_CODE_FAMILY_DELETED,
} TimeCode;

enum { HEAD_VERBATIM = 1, HEAD_TIME_CODE = 6, HEAD_HAS_ROW = 8, HEAD_QUALIFIER_SHIFT = 4 };

enum { QUALIFIER_SLOT_BITS = 9 };

/* All zeroes is an empty builder. */
typedef struct BlockBuilder {
    Buffer streams[STREAM_COUNT];
    Buffer restarts;
    size_t count;
    int64_t base_time;
    int64_t time;
    uint16_t qualifiers[1 << QUALIFIER_SLOT_BITS]; /* a hash table of `qualifier` numbers */
    Buffer row;                                    /* these two are the latest entry's */
    uint32_t qualifier;
} BlockBuilder;

static inline size_t block_size(const BlockBuilder *builder)
{
    const Buffer *streams = builder->streams;
    return streams[STREAM_HEADS].len + streams[STREAM_TIMES].len + streams[STREAM_KEYS].len +
           streams[STREAM_VALUES].len;
}

/* `starts_row` says that the row is not the previous entry's. False if the block is sure that it
 * has had the qualifier before. */
bool block_add(BlockBuilder *builder, const Entry *entry, bool starts_row);

/* The latest entry's, valid until the next is added. */
Slice block_last_qualifier(const BlockBuilder *builder);

/* Appends the block to `out`, and starts a new one. */
void block_finish(BlockBuilder *builder, Buffer *out);

void block_builder_free(BlockBuilder *builder);

/* All zeroes is a reader at its end. */
typedef struct BlockReader {
    Slice whole[STREAM_COUNT];
    Decoder streams[STREAM_COUNT];
    Slice restarts;
    int64_t base_time;
    int64_t time;
    Buffer row;
    bool malformed;
} BlockReader;

/* Starts before the first entry of `contents`, which must outlast the reading. */
void block_open(BlockReader *reader, Slice contents);

/* Reads the first entry that is not before `target`; false if there is none. */
bool block_seek(BlockReader *reader, const Target *target, Entry *entry);

/* Asks the processor for the next few dozen entries. */
void block_prefetch(const BlockReader *reader);

bool block_next(BlockReader *reader, Entry *entry);

/* The same if the next entry is sure to have the row and time that `entry` has; else false. */
HOT_INLINE bool block_next_sibling(BlockReader *reader, Entry *entry)
{
    Decoder heads = reader->streams[STREAM_HEADS];
    if (heads.at == heads.end || (*heads.at & (HEAD_HAS_ROW | HEAD_TIME_CODE)))
        return false;
    uint64_t head = decode_varint(&heads);
    Decoder keys = decoder_of(reader->whole[STREAM_KEYS]);
    decode_bytes(&keys, (head >> HEAD_QUALIFIER_SHIFT) - 1); /* which fails for a new one */
    Slice qualifier = decode_slice(&keys);
    Decoder values = reader->streams[STREAM_VALUES];
    Slice value = decode_bytes(&values, decode_varint(&heads));
    if (heads.failed || keys.failed || values.failed)
        return false;
    reader->streams[STREAM_HEADS].at = heads.at;
    reader->streams[STREAM_VALUES].at = values.at;
    entry->qualifier = qualifier;
    entry->value = value;
    __builtin_prefetch(values.at + BLOCK_PREFETCH_BYTES);
    __builtin_prefetch(values.at + BLOCK_PREFETCH_BYTES - 64);
    entry->verbatim = head & HEAD_VERBATIM;
    return true;
}

void block_reader_free(BlockReader *reader);
