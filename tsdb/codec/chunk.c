/*
 *   rows       varint
 *   tracks     varint
 *   duration   varint: from the first point to the last
 *   times      slice: a column of each row's distance from the first
 *   then for each track, by field:
 *     field    varint: the field times 8, plus its type
 *     size     varint: the bytes that follow times 4, plus SPARSE and DIGESTED
 *     rows     if SPARSE: a varint count, and a column of the rows that have a value
 *     digest   if DIGESTED: varints of the scale, the least value (signed), and how far above
 *              that the greatest, the last and the sum of all lie
 *     values   see values.c
 */
#include "tsdb/codec/chunk.h"

#include "engine/base/error.h"
#include "tsdb/codec/decimal.h"
#include "tsdb/codec/integers.h"
#include "tsdb/codec/values.h"
#include "tsdb/util/vectorized.h"

enum { SPARSE = 1, DIGESTED = 2 };

/* Fewer rows are decoded about as fast as a digest is read. */
enum { DIGEST_ROWS_MIN = 48 };

/* ---- Writing ---- */

static void encode_rows(Buffer *out, const Track *track, Times times, Arena *scratch)
{
    uint64_t *rows = ARENA_ARRAY(scratch, uint64_t, track->count);
    for (size_t i = 0, row = 0; i < track->count; i++, row++) {
        if (times.items[row] != track->times[i])
            row += times_before(times.items + row, times.count - row, track->times[i]);
        rows[i] = row;
    }
    encode_varint(out, track->count);
    integers_encode(out, rows, track->count, scratch);
}

VECTORIZED static bool encode_digest(Buffer *out, const Track *track, int scale)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    int64_t number = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < track->count; i++) {
        Value value = track->values[i];
        number = track->type == TYPE_FLOAT ? decimal_digits(value.real, scale) : value.integer;
        least = MIN(least, number);
        most = MAX(most, number);
        sum += (uint64_t)number;
    }
    uint64_t spread = (uint64_t)most - (uint64_t)least;
    if (spread > UINT64_MAX / CHUNK_ROWS_MAX || (track->type == TYPE_UNSIGNED && least < 0))
        return false;
    encode_varint(out, (uint64_t)scale);
    encode_varint(out, zigzag(least));
    encode_varint(out, spread);
    encode_varint(out, (uint64_t)number - (uint64_t)least);
    encode_varint(out, sum - (uint64_t)least * track->count);
    return true;
}

/* The size and the digest come first but are known last, so each part is written at the end of
 * `out` and then put in its place. */
static void encode_track(Buffer *out, const Track *track, Times times, Arena *scratch)
{
    encode_varint(out, (uint64_t)track->field << 3 | track->type);
    size_t start = out->len;
    unsigned flags = track->count < times.count ? SPARSE : 0;
    if (flags & SPARSE)
        encode_rows(out, track, times, scratch);
    int scale = values_encode(out, track->type, track->values, track->count, scratch);
    size_t values_end = out->len;
    if (!flags && scale != NO_SCALE && track->count >= DIGEST_ROWS_MIN &&
        encode_digest(out, track, scale))
        flags |= DIGESTED;

    Slice body = arena_copy(scratch, slice_between(out->data + start, out->data + out->len));
    out->len = start;
    encode_varint(out, body.len << 2 | flags);
    buffer_append(out, slice_skip(body, values_end - start));
    buffer_append(out, slice_head(body, values_end - start));
}

void chunk_encode(Buffer *out, const Frame *frame, Times times, Arena *scratch)
{
    uint64_t *distances = ARENA_ARRAY(scratch, uint64_t, times.count);
    for (size_t i = 0; i < times.count; i++)
        distances[i] = (uint64_t)times.items[i] - (uint64_t)times.items[0];
    encode_varint(out, times.count);
    encode_varint(out, frame->count);
    encode_varint(out, distances[times.count - 1]);

    size_t start = out->len;
    integers_encode(out, distances, times.count, scratch);
    Slice column = arena_copy(scratch, slice_between(out->data + start, out->data + out->len));
    out->len = start;
    encode_slice(out, column);
    for (size_t i = 0; i < frame->count; i++)
        encode_track(out, &frame->tracks[i], times, scratch);
}

/* ---- Reading ---- */

static int damaged(void)
{
    return error_set(EIO, "a chunk of points is damaged; restore the store from a backup");
}

int chunk_open(Slice cell, int64_t last_time, Chunk *chunk)
{
    Decoder in = decoder_of(cell);
    chunk->rows = decode_varint(&in);
    chunk->tracks = decode_count(&in);
    chunk->bytes = cell.len;
    __int128 first = (__int128)last_time - decode_varint(&in);
    chunk->times = decode_slice(&in);
    chunk->columns = slice_between(in.at, in.end);
    if (in.failed || !chunk->rows || chunk->rows > CHUNK_ROWS_MAX || first <= NO_START ||
        last_time == NO_END)
        return damaged();
    chunk->range = (TimeRange){(int64_t)first, last_time + 1};
    return 0;
}

/* Steps through the tracks of a chunk that are wanted. */
typedef struct TrackReader {
    Decoder in;
    const FieldSet *fields;
    size_t left;
    uint64_t next_field;
    uint32_t field;
    ValueType type;
    unsigned flags;
    Decoder body;
} TrackReader;

static TrackReader track_reader_of(const Chunk *chunk, const FieldSet *fields)
{
    return (TrackReader){.in = decoder_of(chunk->columns), .fields = fields, .left = chunk->tracks};
}

static inline bool track_reader_next(TrackReader *reader)
{
    while (reader->left && (!reader->fields || reader->next_field < reader->fields->count)) {
        reader->left--;
        uint64_t name = decode_varint(&reader->in);
        uint64_t size = decode_varint(&reader->in);
        Slice body = decode_bytes(&reader->in, size >> 2);
        uint64_t field = name >> 3;
        ValueType type = name & 7;
        if (reader->in.failed || field < reader->next_field || field >= SERIES_FIELD_MAX ||
            type == TYPE_NONE || type > TYPE_STRING) {
            decoder_fail(&reader->in);
            break;
        }
        reader->next_field = field + 1;
        if (field_set_has(reader->fields, field)) {
            reader->field = (uint32_t)field;
            reader->type = type;
            reader->flags = size & 3;
            reader->body = decoder_of(body);
            return true;
        }
    }
    return false;
}

static Digest decode_digest(TrackReader *reader, size_t rows)
{
    Decoder *in = &reader->body;
    Digest digest = {.field = reader->field, .type = reader->type};
    uint64_t scale = decode_varint(in);
    if (scale > DECIMAL_SCALE_MAX || reader->type == TYPE_STRING)
        decoder_fail(in);
    digest.scale = in->failed ? 0 : (int)scale;
    digest.least = unzigzag(decode_varint(in));
    digest.most = (int64_t)((uint64_t)digest.least + decode_varint(in));
    digest.last = (int64_t)((uint64_t)digest.least + decode_varint(in));
    digest.sum = (__int128)digest.least * (int64_t)rows + decode_varint(in);
    return digest;
}

bool chunk_digests(const Chunk *chunk, const FieldSet *fields, Digest *digests, size_t *count)
{
    TrackReader reader = track_reader_of(chunk, fields);
    for (*count = 0; track_reader_next(&reader); ++*count) {
        if (reader.flags != DIGESTED)
            return false;
        digests[*count] = decode_digest(&reader, chunk->rows);
        if (reader.body.failed)
            return false;
    }
    return !reader.in.failed;
}

Value digest_value(const Digest *digest, int64_t number)
{
    if (digest->type == TYPE_FLOAT)
        return (Value){.real = decimal_value(number, digest->scale)};
    return (Value){.integer = number};
}

VECTORIZED int chunk_times(const Chunk *chunk, Arena *arena, Times *decoded)
{
    uint64_t *times = ARENA_ARRAY(arena, uint64_t, chunk->rows);
    Decoder in = decoder_of(chunk->times);
    integers_decode(&in, times, chunk->rows, arena);
    bool bad = in.failed || times[0] || times[chunk->rows - 1] != range_length(chunk->range) - 1;
    uint64_t disordered = 0;
    for (size_t i = 1; i < chunk->rows; i++)
        disordered |= times[i] <= times[i - 1];
    for (size_t i = 0, rows = chunk->rows, first = (uint64_t)chunk->range.from; i < rows; i++)
        times[i] += first;
    *decoded = (Times){(const int64_t *)times, chunk->rows};
    return bad || disordered ? damaged() : 0;
}

/* Narrows a track that has every row to those that it lists. */
static void decode_rows(Decoder *in, Track *track, Arena *arena)
{
    uint64_t count = decode_varint(in);
    if (!count || count > track->count) {
        decoder_fail(in);
        return;
    }
    uint64_t *rows = ARENA_ARRAY(arena, uint64_t, count);
    int64_t *times = ARENA_ARRAY(arena, int64_t, count);
    integers_decode(in, rows, count, arena);
    for (size_t i = 0; i < count; i++) {
        if (rows[i] >= track->count || (i && rows[i] <= rows[i - 1])) {
            decoder_fail(in);
            return;
        }
        times[i] = track->times[rows[i]];
    }
    track->count = count;
    track->times = times;
}

int chunk_decode(const Chunk *chunk, const FieldSet *fields, Arena *arena, Frame *frame)
{
    Times times;
    int result = chunk_times(chunk, arena, &times);
    if (result < 0)
        return result;
    *frame = (Frame){ARENA_ARRAY(arena, Track, chunk->tracks), 0};
    size_t total = 0;
    TrackReader reader = track_reader_of(chunk, fields);
    while (track_reader_next(&reader)) {
        Track track = {reader.field, reader.type, NO_SCALE, times.count, times.items, NULL};
        if (reader.flags & SPARSE)
            decode_rows(&reader.body, &track, arena);
        if (reader.flags & DIGESTED)
            decode_digest(&reader, chunk->rows);
        total += track.count;
        if (reader.body.failed || total > CHUNK_VALUES_MAX)
            return damaged();
        Value *values = ARENA_ARRAY(arena, Value, track.count);
        track.scale = values_decode(&reader.body, track.type, values, track.count, arena);
        track.values = values;
        if (reader.body.failed)
            return damaged();
        frame->tracks[frame->count++] = track;
    }
    return reader.in.failed ? damaged() : 0;
}
