/*
 * The write-ahead log is a series of numbered segment files:
 *
 *   header     "cellfs.l" 8, format version 4, checksum 4
 *   frame...
 *   zeroes     space that is allocated but not yet used
 *
 * A frame is a 32-byte head and a payload:
 *
 *   sequence           8   one more than the frame before, across segments
 *   synced             8   every frame before this sequence was durable when this one was written
 *   payload checksum   8
 *   payload length     4
 *   head checksum      4   seeded with the segment and offset, so that a cell whose value looks
 *                          like a frame cannot be taken for one
 *
 * `synced` is how a torn tail is told from damage: a frame that cannot be read was lost with the
 * power, unless a later frame says that it had been synced. An empty frame follows each sync to
 * say so.
 */
#pragma once

#include "engine/base/coding.h"
#include "engine/base/hash.h"

enum { SEGMENT_HEADER = 16, FRAME_HEAD = 32 };

#define SEGMENT_MAGIC SLICE("cellfs.l")

/* A point in the log: the frame `sequence`, which lies in `segment` or a later one. */
typedef struct LogPosition {
    uint64_t segment;
    uint64_t sequence;
} LogPosition;

/* The checksum that ends a segment's header or a frame's head, of the `size` - 4 bytes before. */
static inline uint32_t log_head_checksum(const char *head, size_t size, uint64_t segment,
                                         uint64_t offset)
{
    return (uint32_t)hash_seeded((Slice){head, size - 4}, segment << 40 ^ offset);
}

/*
 * A frame's payload is a batch:
 *
 *   family count   1
 *   family id...   8 each; the records name families by their index here
 *   record...      see record.h
 */
typedef struct LogPayload {
    Slice families;
    Slice records;
} LogPayload;

static inline uint64_t log_payload_checksum(LogPayload payload)
{
    return hash_seeded(payload.records, hash_bytes(payload.families));
}
