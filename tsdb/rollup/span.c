/*
 *   count         varint
 *   duration      varint: from the first point to the last
 *   first, last   scalars
 *   and unless they are strings:
 *   least, most   scalars
 *   squares       a float scalar
 *   sum, resets   each its exact part as two signed varints (the low half, and what the high half
 *                 adds to that), and the rest, divided by the count, as a float scalar
 *   bins          to the end, two varints each: its distance from the one before, and its count
 */
#include "tsdb/rollup/span.h"

#include "engine/base/error.h"
#include "tsdb/codec/scalar.h"

static void encode_sum(Buffer *out, const Sum *sum, uint64_t count)
{
    int64_t low = (int64_t)sum->exact;
    encode_varint(out, zigzag(low));
    encode_varint(out, zigzag((int64_t)((sum->exact - low) >> 64)));
    scalar_encode(out, TYPE_FLOAT, (Value){.real = (double)(sum->rest / count)});
}

static Sum decode_sum(Decoder *in, uint64_t count)
{
    int64_t low = unzigzag(decode_varint(in));
    int64_t high = unzigzag(decode_varint(in));
    if (high != (int64_t)((uint64_t)high << 8) >> 8) /* so that adding sums cannot overflow */
        decoder_fail(in);
    long double rest = scalar_decode(in, TYPE_FLOAT).real;
    return (Sum){in->failed ? 0 : high * ((__int128)1 << 64) + low, rest * count};
}

static void encode_span(Buffer *out, const Track *points, Distribution *distribution)
{
    ValueType type = points->type;
    Summary summary;
    summary_of_track(&summary, points, NEED_ALL);
    encode_varint(out, summary.count);
    encode_varint(out, (uint64_t)summary.last_time - (uint64_t)summary.first_time);
    scalar_encode(out, type, summary.first);
    scalar_encode(out, type, summary.last);
    if (type == TYPE_STRING)
        return;
    scalar_encode(out, type, summary.least);
    scalar_encode(out, type, summary.most);
    scalar_encode(out, TYPE_FLOAT, (Value){.real = summary.squares});
    encode_sum(out, &summary.sum, summary.count);
    encode_sum(out, &summary.resets, summary.count);

    distribution_clear(distribution);
    distribution_add(distribution, type, points->values, points->count);
    distribution_coarsen(distribution, type);
    const Keyed *bins = distribution->bins.items;
    for (size_t i = 0; i < distribution->bins.count; i++) {
        encode_varint(out, bins[i].key - (i ? bins[i - 1].key : 0));
        encode_varint(out, bins[i].item);
    }
}

size_t spans_of_track(const Track *points, int64_t width, Times cuts, Arena *arena, Track *spans)
{
    int64_t *times = ARENA_ARRAY(arena, int64_t, points->count);
    Value *values = ARENA_ARRAY(arena, Value, points->count);
    *spans = (Track){points->field, TYPE_STRING, NO_SCALE, 0, times, values};
    Distribution distribution = {0};
    Buffer span = {0};
    size_t bytes = 0;
    for (Track rest = *points; rest.count;) {
        size_t cut = times_before(cuts.items, cuts.count, rest.times[0] + 1);
        int64_t end =
            MIN(time_ceil(rest.times[0] + 1, width), cut < cuts.count ? cuts.items[cut] : NO_END);
        size_t count = times_before(rest.times, rest.count, end);
        Track bucket = track_part(&rest, 0, count);
        span.len = 0;
        encode32(&span, 0);
        encode_span(&span, &bucket, &distribution);
        store32(span.data, (uint32_t)span.len - 4);
        times[spans->count] = rest.times[count - 1];
        values[spans->count++].text = arena_copy(arena, buffer_slice(&span)).data;
        bytes += span.len;
        rest = track_part(&rest, count, rest.count);
    }
    buffer_free(&span);
    distribution_free(&distribution);
    return bytes;
}

static void decode_bins(Decoder *in, uint64_t count, Distribution *distribution)
{
    for (uint64_t bin = 0; count && !in->failed;) {
        bin += decode_varint(in);
        uint64_t in_bin = decode_varint(in);
        if (bin >= BIN_COUNT || !in_bin || in_bin > count)
            decoder_fail(in);
        else
            distribution_add_bin(distribution, bin, in_bin);
        count -= in_bin;
    }
}

int span_read(const Track *spans, size_t position, ValueType type, Summary *summary,
              Distribution *distribution)
{
    Decoder in =
        decoder_of(spans->type == TYPE_STRING ? value_text(spans->values[position]) : SLICE_EMPTY);
    summary->count = decode_varint(&in);
    summary->last_time = spans->times[position];
    summary->first_time = time_clamp((__int128)summary->last_time - decode_varint(&in));
    summary->first = scalar_decode(&in, type);
    summary->last = scalar_decode(&in, type);
    if (type != TYPE_STRING && summary->count) {
        summary->least = scalar_decode(&in, type);
        summary->most = scalar_decode(&in, type);
        summary->squares = scalar_decode(&in, TYPE_FLOAT).real;
        summary->sum = decode_sum(&in, summary->count);
        summary->resets = decode_sum(&in, summary->count);
        summary->mean = sum_mean(&summary->sum, type, summary->count);
        if (distribution)
            decode_bins(&in, summary->count, distribution);
    }
    if (in.failed || !summary->count || summary->count > UINT32_MAX)
        return error_set(EIO, "a stored rollup is damaged; restore the store from a backup");
    return 0;
}
