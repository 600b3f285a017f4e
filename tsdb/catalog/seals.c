#include "tsdb/catalog/seals.h"

/* The first range that ends after `time`. */
static size_t first_ending_after(const RangeList *list, int64_t time)
{
    size_t low = 0;
    size_t high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->items[middle].to <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void range_list_add(RangeList *list, TimeRange range)
{
    if (range_is_empty(range))
        return;
    size_t start = first_ending_after(list, time_add(range.from, -1));
    size_t stop = start;
    while (stop < list->count && list->items[stop].from <= range.to)
        range = range_hull(range, list->items[stop++]);
    vector_reserve(list, list->count + 1);
    if (stop != start + 1)
        memmove(list->items + start + 1, list->items + stop, (list->count - stop) * sizeof range);
    list->items[start] = range;
    list->count = list->count + 1 - (stop - start);
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static bool id_list_has(const IdList *list, uint32_t id)
{
    return list->count && bsearch(&id, list->items, list->count, sizeof id, compare_ids);
}

bool seals_cover(const Seals *seals, uint32_t series, int64_t time)
{
    size_t position = first_ending_after(&seals->whole, time);
    if (position < seals->whole.count && seals->whole.items[position].from <= time)
        return true;
    for (size_t i = 0; i < seals->partial.count; i++) {
        const SeriesSeal *seal = &seals->partial.items[i];
        if (range_contains(seal->range, time) && id_list_has(&seal->series, series))
            return true;
    }
    return false;
}

void seals_add_partial(Seals *seals, TimeRange range, IdList *series)
{
    vector_push(&seals->partial, (SeriesSeal){range, *series});
    *series = (IdList){0};
}

static void drop_empty_partials(Seals *seals)
{
    size_t kept = 0;
    for (size_t i = 0; i < seals->partial.count; i++) {
        SeriesSeal *seal = &seals->partial.items[i];
        if (seal->series.count)
            seals->partial.items[kept++] = *seal;
        else
            vector_free(&seal->series);
    }
    seals->partial.count = kept;
}

void seals_lift(Seals *seals, TimeRange range)
{
    RangeList rest = {0};
    for (size_t i = 0; i < seals->whole.count; i++) {
        TimeRange sealed = seals->whole.items[i];
        range_list_add(&rest, range_intersect(sealed, (TimeRange){NO_START, range.from}));
        range_list_add(&rest, range_intersect(sealed, (TimeRange){range.to, NO_END}));
    }
    vector_free(&seals->whole);
    seals->whole = rest;
    for (size_t i = 0; i < seals->partial.count; i++)
        if (range_covers(range, seals->partial.items[i].range))
            seals->partial.items[i].series.count = 0;
    drop_empty_partials(seals);
}

void seals_forget_series(Seals *seals, const IdList *gone)
{
    for (size_t i = 0; i < seals->partial.count; i++) {
        IdList *series = &seals->partial.items[i].series;
        size_t kept = 0;
        for (size_t j = 0; j < series->count; j++)
            if (!id_list_has(gone, series->items[j]))
                series->items[kept++] = series->items[j];
        series->count = kept;
    }
    drop_empty_partials(seals);
}

static void encode_range(Buffer *out, TimeRange range)
{
    encode64(out, (uint64_t)range.from);
    encode64(out, (uint64_t)range.to);
}

static TimeRange decode_range(Decoder *in)
{
    int64_t from = (int64_t)decode64(in);
    return (TimeRange){from, (int64_t)decode64(in)};
}

void seals_encode(const Seals *seals, Buffer *out)
{
    encode_varint(out, seals->whole.count);
    for (size_t i = 0; i < seals->whole.count; i++)
        encode_range(out, seals->whole.items[i]);
    encode_varint(out, seals->partial.count);
    for (size_t i = 0; i < seals->partial.count; i++) {
        const SeriesSeal *seal = &seals->partial.items[i];
        encode_range(out, seal->range);
        encode_varint(out, seal->series.count);
        for (size_t j = 0; j < seal->series.count; j++)
            encode_varint(out, seal->series.items[j]);
    }
}

void seals_decode(Seals *seals, Decoder *in)
{
    for (size_t left = decode_count(in); left; left--)
        range_list_add(&seals->whole, decode_range(in));
    for (size_t left = decode_count(in); left && !in->failed; left--) {
        TimeRange range = decode_range(in);
        IdList series = {0};
        for (size_t ids = decode_count(in); ids; ids--)
            vector_push(&series, (uint32_t)decode_varint(in));
        seals_add_partial(seals, range, &series);
    }
}

void seals_free(Seals *seals)
{
    for (size_t i = 0; i < seals->partial.count; i++)
        vector_free(&seals->partial.items[i].series);
    vector_free(&seals->partial);
    vector_free(&seals->whole);
}
