/*
 * Data blocks: entries in order, each row written as its difference from the one before.
 *
 *   entry...
 *   restart...      4 bytes each: the offsets of the entries that need nothing before them
 *   base time       8 bytes
 *   restart count   4 bytes
 *
 * An entry is four or five varints, then its bytes:
 *
 *   bytes shared with the previous row (0 at a restart)
 *   bytes of the row that follow those
 *   qualifier length << 3 | TimeCode << 1 | verbatim
 *   value length
 *   time less the base time, zigzagged (for TIME_CODE_OFFSET only)
 *   the rest of the row, the qualifier, the value
 */
#pragma once

#include "engine/lsm/sorted/cursor.h"

typedef enum TimeCode {
    TIME_CODE_BASE,
    TIME_CODE_OFFSET,
    TIME_CODE_CELL_DELETED,
    TIME_CODE_FAMILY_DELETED,
} TimeCode;

/* All zeroes is an empty builder. */
typedef struct BlockBuilder {
    Buffer contents;
    Buffer restarts;
    Buffer row; /* of the latest entry; these two outlast block_finish() */
    size_t qualifier_offset;
    size_t qualifier_len;
    size_t count;
    int64_t base_time;
} BlockBuilder;

void block_add(BlockBuilder *builder, const Entry *entry);

/* The block, valid until the next block_add(), which starts a new one. */
Slice block_finish(BlockBuilder *builder);

/* The qualifier of the last entry, valid as long as the block is. */
Slice block_last_qualifier(const BlockBuilder *builder);

void block_builder_free(BlockBuilder *builder);

/* All zeroes is a reader at its end. Once `in.failed` is set, the block is malformed. */
typedef struct BlockReader {
    Slice entries;
    const char *restarts;
    uint32_t restart_count;
    int64_t base_time;
    Decoder in;
    Buffer row;
} BlockReader;

/* Starts before the first entry of `contents`, which must outlast the reading. */
void block_open(BlockReader *reader, Slice contents);

/* Reads the first entry that is not before `target`; false if there is none. */
bool block_seek(BlockReader *reader, const Target *target, Entry *entry);

bool block_next(BlockReader *reader, Entry *entry);

void block_reader_free(BlockReader *reader);
