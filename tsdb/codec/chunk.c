/*
 *   rows       varint
 *   tracks     varint
 *   duration   varint: from the first point to the last
 *   times      slice: a column of each row's distance from the first; empty if they are evenly
 * spaced directory  slice, with for each track, by field: field    varint: the field times 8, plus
 * its type size     varint: the bytes of its body times 4, plus SPARSE and DIGESTED digest   if
 * DIGESTED: varints of the scale (floats only), the least value (signed), and how far above that
 * the greatest, the last and the sum of all lie then each track's body: rows     if SPARSE: a
 * varint count, and a column of the rows that have a value values   see values.c
 *
 * So what answers a rollup lies together, in the first line or two of the processor's cache.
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

enum { DIGEST_BYTES_MAX = 5 * VARINT_MAX, LISTING_BYTES_MAX = 2 * VARINT_MAX + DIGEST_BYTES_MAX };

/* Returns the end, which is `to` if the numbers are too far apart to have a digest. */
VECTORIZED static char *store_digest(char *to, const Track *track, int scale)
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
        return to;
    if (track->type == TYPE_FLOAT)
        to = store_varint(to, (uint64_t)scale);
    to = store_varint(store_varint(to, zigzag(least)), spread);
    to = store_varint(to, (uint64_t)number - (uint64_t)least);
    return store_varint(to, sum - (uint64_t)least * track->count);
}

/* Appends the track's body, and lists it at `directory`. Returns the end of that. */
static char *encode_track(Buffer *out, char *directory, const Track *track, Times times,
                          Arena *scratch)
{
    size_t start = out->len;
    bool sparse = track->count < times.count;
    if (sparse)
        encode_rows(out, track, times, scratch);
    int scale = values_encode(out, track->type, track->values, track->count, scratch);
    char room[DIGEST_BYTES_MAX];
    Slice digest = SLICE_EMPTY;
    if (!sparse && scale != NO_SCALE && track->count >= DIGEST_ROWS_MIN)
        digest = slice_between(room, store_digest(room, track, scale));

    unsigned flags = sparse ? SPARSE : digest.len ? DIGESTED : 0;
    directory = store_varint(directory, (uint64_t)track->field << 3 | track->type);
    return bytes_copy(store_varint(directory, (out->len - start) << 2 | flags), digest);
}

VECTORIZED static void encode_times(Buffer *out, Times times, Arena *scratch)
{
    uint64_t *distances = ARENA_ARRAY(scratch, uint64_t, times.count);
    for (size_t i = 0; i < times.count; i++)
        distances[i] = (uint64_t)times.items[i] - (uint64_t)times.items[0];
    uint64_t uneven = 0;
    for (size_t i = 2; i < times.count; i++)
        uneven |= distances[i] - distances[i - 1] - distances[1];
    if (uneven)
        integers_encode(out, distances, times.count, scratch);
}

void chunk_encode(Buffer *out, const Frame *frame, Times times, Arena *scratch)
{
    /* Sizes come first but are known last, so the columns are written and then moved. */
    size_t start = out->len;
    encode_times(out, times, scratch);
    size_t times_size = out->len - start;
    char *directory = arena_alloc(scratch, frame->count * LISTING_BYTES_MAX);
    char *directory_end = directory;
    for (size_t i = 0; i < frame->count; i++)
        directory_end = encode_track(out, directory_end, &frame->tracks[i], times, scratch);
    Slice columns = arena_copy(scratch, slice_skip(buffer_slice(out), start));

    out->len = start;
    encode_varint(out, times.count);
    encode_varint(out, frame->count);
    encode_varint(out, range_length((TimeRange){times.items[0], times.items[times.count - 1]}));
    encode_slice(out, slice_head(columns, times_size));
    encode_slice(out, slice_between(directory, directory_end));
    buffer_append(out, slice_skip(columns, times_size));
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
    Decoder in; /* the directory */
    Decoder bodies;
    const FieldSet *fields;
    size_t rows;
    size_t left;
    uint64_t next_field;
    unsigned flags;
    Slice body;
} TrackReader;

HOT_INLINE TrackReader track_reader_of(const Chunk *chunk, const FieldSet *fields)
{
    Decoder bodies = decoder_of(chunk->columns);
    Decoder directory = decoder_of(decode_slice(&bodies));
    return (TrackReader){directory, bodies, fields, chunk->rows, .left = chunk->tracks};
}

HOT_INLINE void decode_digest(Decoder *in, size_t rows, Digest *digest)
{
    uint64_t scale = digest->type == TYPE_FLOAT ? decode_varint(in) : 0;
    if (scale > DECIMAL_SCALE_MAX || digest->type == TYPE_STRING)
        decoder_fail(in);
    int64_t least = unzigzag(decode_varint(in));
    digest->scale = (int)scale;
    digest->least = least;
    digest->most = (int64_t)((uint64_t)least + decode_varint(in));
    digest->last = (int64_t)((uint64_t)least + decode_varint(in));
    digest->sum = (__int128)least * (int64_t)rows + decode_varint(in);
}

/* Sets the field and the type in `digest`, and the rest if the track is DIGESTED. */
HOT_INLINE bool track_reader_next(TrackReader *reader, Digest *digest)
{
    while (reader->left && (!reader->fields || reader->next_field < reader->fields->count)) {
        reader->left--;
        uint64_t name = decode_varint(&reader->in);
        uint64_t size = decode_varint(&reader->in);
        uint64_t field = name >> 3;
        Digest listed = {.field = (uint32_t)field, .type = name & 7};
        if (size & DIGESTED)
            decode_digest(&reader->in, reader->rows, &listed);
        reader->body = decode_bytes(&reader->bodies, size >> 2);
        if (reader->in.failed || reader->bodies.failed || field < reader->next_field ||
            field >= SERIES_FIELD_MAX || listed.type == TYPE_NONE || listed.type > TYPE_STRING) {
            decoder_fail(&reader->in);
            break;
        }
        reader->next_field = field + 1;
        if (field_set_has(reader->fields, field)) {
            reader->flags = size & 3;
            *digest = listed;
            return true;
        }
    }
    return false;
}

bool chunk_digests(const Chunk *chunk, const FieldSet *fields, Digest *digests, size_t *count)
{
    TrackReader reader = track_reader_of(chunk, fields);
    size_t found = 0;
    while (track_reader_next(&reader, &digests[found])) {
        if (reader.flags != DIGESTED)
            return false;
        found++;
    }
    *count = found;
    return !reader.in.failed;
}

Value digest_value(const Digest *digest, int64_t number)
{
    if (digest->type == TYPE_FLOAT)
        return (Value){.real = decimal_value(number, digest->scale)};
    return (Value){.integer = number};
}

static bool make_even_times(TimeRange range, uint64_t *times, size_t count)
{
    uint64_t duration = range_length(range) - 1;
    uint64_t step = count > 1 ? duration / (count - 1) : 0;
    for (uint64_t i = 0, time = (uint64_t)range.from; i < count; i++, time += step)
        times[i] = time;
    return step * (count - 1) == duration && (step || count == 1);
}

static bool decode_times(Slice column, TimeRange range, uint64_t *times, size_t count, Arena *arena)
{
    Decoder in = decoder_of(column);
    integers_decode(&in, times, count, arena);
    bool sound = !in.failed && !times[0] && times[count - 1] == range_length(range) - 1;
    uint64_t disordered = 0;
    for (size_t i = 1; i < count; i++)
        disordered |= times[i] <= times[i - 1];
    for (size_t i = 0; i < count; i++)
        times[i] += (uint64_t)range.from;
    return sound && !disordered;
}

VECTORIZED int chunk_times(const Chunk *chunk, Arena *arena, Times *decoded)
{
    uint64_t *times = ARENA_ARRAY(arena, uint64_t, chunk->rows);
    *decoded = (Times){(const int64_t *)times, chunk->rows};
    bool sound = chunk->times.len
                     ? decode_times(chunk->times, chunk->range, times, chunk->rows, arena)
                     : make_even_times(chunk->range, times, chunk->rows);
    return sound ? 0 : damaged();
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
    for (Digest listed; track_reader_next(&reader, &listed);) {
        Track track = {listed.field, listed.type, NO_SCALE, times.count, times.items, NULL};
        Decoder body = decoder_of(reader.body);
        if (reader.flags & SPARSE)
            decode_rows(&body, &track, arena);
        total += track.count;
        if (body.failed || total > CHUNK_VALUES_MAX)
            return damaged();
        Value *values = ARENA_ARRAY(arena, Value, track.count);
        track.scale = values_decode(&body, track.type, values, track.count, arena);
        track.values = values;
        if (body.failed)
            return damaged();
        frame->tracks[frame->count++] = track;
    }
    return reader.in.failed ? damaged() : 0;
}
