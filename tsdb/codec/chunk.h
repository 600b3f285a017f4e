/* A chunk: a frame as it is stored, in one cell. Nothing in one is trusted. */
#pragma once

#include "tsdb/codec/frame.h"

enum { CHUNK_ROWS_MAX = 4096, CHUNK_VALUES_MAX = 1 << 18 };

typedef struct Chunk {
    TimeRange range; /* from its first point to just past its last */
    size_t rows;
    size_t tracks;
    size_t bytes;
    Slice times;
    Slice columns;
} Chunk;

/* What a chunk can say of a track without decoding it. The numbers are decimals at `scale`. */
typedef struct Digest {
    uint32_t field;
    ValueType type;
    int scale;
    int64_t least;
    int64_t most;
    int64_t last;
    __int128 sum;
} Digest;

/* `times` are the frame's own, and it keeps to the limits above. */
void chunk_encode(Buffer *out, const Frame *frame, Times times, Arena *scratch);

/* Reads the header. The time of the last point is not in the cell, but in its key. */
int chunk_open(Slice cell, int64_t last_time, Chunk *chunk);

int chunk_times(const Chunk *chunk, Arena *arena, Times *decoded);
int chunk_decode(const Chunk *chunk, const FieldSet *fields, Arena *arena, Frame *frame);

/*
 * Fills in a digest for each of the wanted tracks, which then all have a value in every row, and
 * sets `*count`. False if one has no digest. `digests` has room for every wanted field.
 */
bool chunk_digests(const Chunk *chunk, const FieldSet *fields, Digest *digests, size_t *count);

/* A number from a digest as a value of its track. */
Value digest_value(const Digest *digest, int64_t number);
