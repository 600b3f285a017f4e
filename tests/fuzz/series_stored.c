/* The stored forms of time series: any bytes are refused, or make something sound. The first byte
 * picks a chunk, a span, or catalog rows and then a journal cell. */
#include "tests/fuzz/fuzz.h"

#include "tsdb/rollup/span.h"
#include "tsdb/storage/journal.h"
#include "tsdb/storage/meta.h"

static bool same_value(ValueType type, Value a, Value b)
{
    return type == TYPE_STRING ? slice_equal(value_text(a), value_text(b)) : a.bits == b.bits;
}

static void expect_round_trip(const Frame *frame, Arena *arena)
{
    Buffer cell = {0};
    Times times = frame_times(frame, arena);
    chunk_encode(&cell, frame, times, arena);
    Chunk chunk;
    Frame again;
    fuzz_check(chunk_open(buffer_slice(&cell), times.items[times.count - 1], &chunk) == 0);
    fuzz_check(chunk_decode(&chunk, NULL, arena, &again) == 0 && again.count == frame->count);
    for (size_t i = 0; i < frame->count; i++) {
        const Track *track = &frame->tracks[i];
        fuzz_check(again.tracks[i].count == track->count);
        for (size_t j = 0; j < track->count; j++)
            fuzz_check(again.tracks[i].times[j] == track->times[j] &&
                       same_value(track->type, again.tracks[i].values[j], track->values[j]));
    }
    buffer_free(&cell);
}

static void read_chunk(Slice bytes, Arena *arena)
{
    Chunk chunk;
    if (chunk_open(bytes, 1000, &chunk) < 0)
        return;
    Digest *digests = NEW_ARRAY(Digest, chunk.tracks);
    size_t count;
    chunk_digests(&chunk, NULL, digests, &count);
    free(digests);
    Frame frame;
    if (chunk_decode(&chunk, NULL, arena, &frame) == 0 && frame.count)
        expect_round_trip(&frame, arena);
}

static void read_span(Slice bytes, ValueType type, Arena *arena)
{
    char *text = arena_alloc(arena, 4 + bytes.len);
    bytes_copy(store32(text, (uint32_t)bytes.len), bytes);
    Track spans = {0, TYPE_STRING, NO_SCALE, 1, &(int64_t){1000}, &(Value){.text = text}};
    Summary summary = {0};
    Distribution distribution = {0};
    Value median;
    if (span_read(&spans, 0, type, &summary, &distribution) == 0 && type != TYPE_STRING)
        fuzz_check(distribution_select(&distribution, type, summary.count / 2, NULL, &median) == 0);
    distribution_free(&distribution);
}

/* Each row is its kind, a byte of its id, and its value as a slice; a kind of 0 ends them. */
static void read_catalog(Slice bytes)
{
    Meta meta = {.catalog = catalog_new()};
    Decoder in = decoder_of(bytes);
    int result = 0;
    for (Slice start; result == 0 && (start = decode_bytes(&in, 2)).len && *start.data;) {
        char key[] = {start.data[0], 0, 0, 0, start.data[1], 0, (char)0x80, 0};
        size_t len = *key == 'D' ? 1 : *key == 'X' ? sizeof key : 5;
        result = meta_read(&meta, (Slice){key, len}, decode_slice(&in));
    }
    Head head = {0};
    if (result == 0 &&
        journal_replay_cell(slice_between(in.at, in.end), meta.catalog, &head, 0) == 0) {
        FrameBuilder builder = {0};
        Buffer rows = {0};
        for (size_t i = 0; i < head.entries.count; i++) {
            rows.len = 0;
            head_collect(&head, &head.entries.items[i], &rows);
            rows_sort(rows.data, rows.len);
            rows_decode(buffer_slice(&rows), NULL, &builder);
            fuzz_check(frame_builder_frame(&builder).count > 0);
            frame_builder_clear(&builder);
        }
        buffer_free(&rows);
        frame_builder_free(&builder);
    }
    head_clear(&head, NULL);
    catalog_release(meta.catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    Slice bytes = fuzz_input(data + 1, size - 1);
    Arena arena = {0};
    unsigned kind = data[0] % 8;
    if (kind == 0)
        read_chunk(bytes, &arena);
    else if (kind <= TYPE_STRING)
        read_span(bytes, (ValueType)kind, &arena);
    else
        read_catalog(bytes);
    arena_free(&arena);
    return 0;
}
