/*
 * Each row has one cell, with the empty qualifier. Ids in keys take 4 bytes. In values, a time is
 * 8 bytes, a name is a slice, and any other number is a varint.
 *
 *   D              the format's version; journal_start; max_series; the count of tiers, and each
 *                  one's name, slot, width, retention and shortened_at
 *   M id           a measurement: its name; the count of fields, and each one's name, type and
 *                  longest; complete_from for each slot; its seals
 *   S id           a series: its measurement; the count of tags, and each one's key and value
 *   T page         for each id in the page: newest and oldest, as signed differences from the
 *                  one before, and fields
 *   X id partition an extent of a measurement: its range, rows, loose_edits, loose_from, arrivals
 */
#include "tsdb/storage/meta.h"

#include "engine/base/error.h"
#include "tsdb/storage/keys.h"

enum { FORMAT_VERSION = 1 };

enum {
    KIND_SETTINGS = 'D',
    KIND_MEASUREMENT = 'M',
    KIND_SERIES = 'S',
    KIND_SERIES_PAGE = 'T',
    KIND_EXTENT = 'X',
};

/* Ids are reused, so none passes the number that can be in use. */
#define ID_MAX ((uint32_t)MAX_SERIES_LIMIT)

typedef struct MetaKey {
    char bytes[1 + 4 + PARTITION_KEY_SIZE];
    size_t len;
} MetaKey;

static MetaKey key_of(char kind, uint32_t id)
{
    MetaKey key = {{kind}, 5};
    key_store(key.bytes + 1, id, 4);
    return key;
}

/* ---- Writing ---- */

static int put(Batch *batch, MetaKey key, const Buffer *value)
{
    return batch_put(batch, &(Cell){.row = {key.bytes, key.len},
                                    .family = META_FAMILY,
                                    .value = buffer_slice(value),
                                    .time = TIME_AUTO});
}

static int put_and_free(Batch *batch, MetaKey key, Buffer *value)
{
    int result = put(batch, key, value);
    buffer_free(value);
    return result;
}

static int delete_row(Batch *batch, MetaKey key)
{
    return batch_delete_cell(batch, (Slice){key.bytes, key.len}, META_FAMILY, SLICE_EMPTY);
}

static void encode_time(Buffer *out, int64_t time)
{
    encode64(out, (uint64_t)time);
}

int meta_put_settings(Batch *batch, const Settings *settings, uint64_t journal_start)
{
    Buffer value = {0};
    encode_varint(&value, FORMAT_VERSION);
    encode_varint(&value, journal_start);
    encode_varint(&value, settings->max_series);
    encode_varint(&value, settings->tier_count);
    for (size_t i = 0; i < settings->tier_count; i++) {
        const Tier *tier = &settings->tiers[i];
        encode_slice(&value, slice_of(tier->name));
        encode_varint(&value, tier->slot);
        encode_time(&value, tier->width);
        encode_time(&value, tier->retention);
        encode_time(&value, tier->shortened_at);
    }
    return put_and_free(batch, (MetaKey){{KIND_SETTINGS}, 1}, &value);
}

int meta_put_measurement(Batch *batch, const Measurement *measurement)
{
    Buffer value = {0};
    encode_slice(&value, measurement->name);
    encode_varint(&value, measurement->fields.count);
    for (size_t i = 0; i < measurement->fields.count; i++) {
        const Field *field = measurement->fields.items[i];
        encode_slice(&value, field->name);
        encode_varint(&value, field->type);
        encode_varint(&value, field->longest);
    }
    for (size_t slot = 0; slot < TIER_MAX; slot++)
        encode_time(&value, measurement->complete_from[slot]);
    seals_encode(&measurement->seals, &value);
    return put_and_free(batch, key_of(KIND_MEASUREMENT, measurement->id), &value);
}

int meta_delete_measurement(Batch *batch, const Measurement *measurement)
{
    return delete_row(batch, key_of(KIND_MEASUREMENT, measurement->id));
}

int meta_put_series(Batch *batch, const Catalog *catalog, const Series *series, Buffer *scratch)
{
    scratch->len = 0;
    encode_varint(scratch, series->measurement);
    encode_varint(scratch, series->label_count);
    for (size_t i = 0; i < series->label_count; i++) {
        const Label *label = catalog_label(catalog, series->labels[i]);
        encode_slice(scratch, label->key->name);
        encode_slice(scratch, value_text(label->value));
    }
    return put(batch, key_of(KIND_SERIES, series->id), scratch);
}

int meta_delete_series(Batch *batch, uint32_t id)
{
    return delete_row(batch, key_of(KIND_SERIES, id));
}

static Series *series_at(const Catalog *catalog, uint32_t page, size_t position)
{
    size_t id = (size_t)page * SERIES_PAGE + position;
    return id < catalog->series.count ? catalog->series.items[id] : NULL;
}

int meta_put_series_page(Batch *batch, const Catalog *catalog, uint32_t page)
{
    Buffer value = {0};
    uint64_t previous_newest = 0;
    uint64_t previous_oldest = 0;
    for (size_t i = 0; i < SERIES_PAGE; i++) {
        const Series *series = series_at(catalog, page, i);
        uint64_t newest = (uint64_t)(series ? series->newest : NO_START);
        uint64_t oldest = (uint64_t)(series ? series->oldest : NO_END);
        encode_varint(&value, zigzag((int64_t)(newest - previous_newest)));
        encode_varint(&value, zigzag((int64_t)(oldest - previous_oldest)));
        encode_varint(&value, series ? series->fields : 0);
        previous_newest = newest;
        previous_oldest = oldest;
    }
    return put_and_free(batch, key_of(KIND_SERIES_PAGE, page), &value);
}

int meta_put_extent(Batch *batch, const Measurement *measurement, const Extent *extent)
{
    MetaKey key = key_of(KIND_EXTENT, measurement->id);
    key_store_partition(key.bytes + key.len, extent->shelf, extent->partition);
    key.len += PARTITION_KEY_SIZE;
    if (!extent->rows)
        return delete_row(batch, key);
    Buffer value = {0};
    encode_time(&value, extent->range.from);
    encode_time(&value, extent->range.to);
    encode_varint(&value, extent->rows);
    encode_varint(&value, extent->loose_edits);
    encode_time(&value, extent->loose_from);
    for (size_t i = 0; i < COUNT_OF(extent->arrivals); i++) {
        encode_time(&value, extent->arrivals[i].oldest);
        encode_time(&value, extent->arrivals[i].at);
    }
    return put_and_free(batch, key, &value);
}

/* ---- Reading. Each of these marks what it cannot accept with decoder_fail(). ---- */

static int64_t decode_time(Decoder *in)
{
    return (int64_t)decode64(in);
}

static uint64_t decode_at_most(Decoder *in, uint64_t most)
{
    uint64_t number = decode_varint(in);
    if (number <= most)
        return number;
    decoder_fail(in);
    return 0;
}

static void read_tiers(Settings *settings, Decoder *in)
{
    settings->tier_count = decode_at_most(in, TIER_MAX);
    unsigned slots = 0;
    for (size_t i = 0; i < settings->tier_count; i++) {
        Tier *tier = &settings->tiers[i];
        *tier = (Tier){0};
        bytes_copy(tier->name, slice_head(decode_slice(in), TIER_NAME_MAX));
        tier->slot = (unsigned)decode_at_most(in, i ? TIER_MAX - 1 : 0);
        tier->width = decode_time(in);
        tier->retention = decode_time(in);
        tier->shortened_at = decode_time(in);
        if (slots >> tier->slot & 1 || tier->retention <= 0 ||
            (i ? tier->width <= tier[-1].width : tier->width != 1))
            decoder_fail(in);
        slots |= 1U << tier->slot;
    }
    if (!settings->tier_count)
        decoder_fail(in);
}

static int read_settings(Meta *meta, Decoder *in)
{
    uint64_t version = decode_varint(in);
    if (version > FORMAT_VERSION)
        return error_set(ENOTSUP,
                         "its time-series format is version %llu, and this cellfs reads up to %d; "
                         "use a newer cellfs",
                         (unsigned long long)version, FORMAT_VERSION);
    meta->journal_start = decode_varint(in);
    meta->settings.max_series = decode_varint(in);
    read_tiers(&meta->settings, in);
    meta->has_settings = true;
    return 0;
}

static void read_measurement(Catalog *catalog, uint32_t id, Decoder *in)
{
    Slice name = decode_slice(in);
    if (id < catalog->measurements.count || id > ID_MAX ||
        catalog_find_measurement(catalog, name)) {
        decoder_fail(in);
        return;
    }
    Measurement *measurement = catalog_add_measurement(catalog, id, name);
    for (size_t left = decode_at_most(in, SERIES_FIELD_MAX); left && !in->failed; left--) {
        Slice field_name = decode_slice(in);
        ValueType type = decode_at_most(in, TYPE_STRING);
        Field *field = catalog_add_field(catalog, measurement, field_name, type);
        field->longest = (uint32_t)decode_at_most(in, SERIES_STRING_MAX);
        measurement->string_bytes += field->longest;
        if (type == TYPE_NONE)
            decoder_fail(in);
    }
    for (size_t slot = 0; slot < TIER_MAX; slot++)
        measurement->complete_from[slot] = decode_time(in);
    seals_decode(&measurement->seals, in);
}

static Measurement *measurement_at(const Catalog *catalog, uint64_t id)
{
    return id < catalog->measurements.count ? catalog->measurements.items[id] : NULL;
}

static void read_series(Catalog *catalog, uint32_t id, Decoder *in)
{
    Measurement *measurement = measurement_at(catalog, decode_varint(in));
    Tag tags[SERIES_TAG_MAX];
    size_t count = decode_at_most(in, SERIES_TAG_MAX);
    for (size_t i = 0; i < count; i++) {
        tags[i].key = decode_slice(in);
        tags[i].value = decode_slice(in);
    }
    if (!measurement || id < catalog->series.count || id > ID_MAX)
        decoder_fail(in);
    else if (!in->failed)
        catalog_add_series(catalog, id, measurement, tags, count);
}

static void read_series_page(Catalog *catalog, uint32_t page, Decoder *in)
{
    uint64_t newest = 0;
    uint64_t oldest = 0;
    for (size_t i = 0; i < SERIES_PAGE; i++) {
        newest += (uint64_t)unzigzag(decode_varint(in));
        oldest += (uint64_t)unzigzag(decode_varint(in));
        FieldMask fields = decode_varint(in);
        Series *series = series_at(catalog, page, i);
        if (series) {
            series->newest = MIN((int64_t)newest, NO_END - 1);
            series->oldest = (int64_t)oldest;
            series->fields = fields;
        }
    }
}

static void read_extent(Catalog *catalog, uint32_t id, const char *partition, Decoder *in)
{
    Extent extent = {.shelf = (Shelf)partition[0], .partition = key_load_partition(partition)};
    extent.range.from = decode_time(in);
    extent.range.to = decode_time(in);
    extent.rows = decode_varint(in);
    extent.loose_edits = decode_varint(in);
    extent.loose_from = decode_time(in);
    for (size_t i = 0; i < COUNT_OF(extent.arrivals); i++) {
        extent.arrivals[i].oldest = decode_time(in);
        extent.arrivals[i].at = decode_time(in);
    }
    Measurement *measurement = measurement_at(catalog, id);
    if (!measurement || range_is_empty(extent.range) ||
        !range_covers(partition_range(extent.partition), extent.range))
        decoder_fail(in);
    else
        extents_set(&measurement->extents, &extent);
}

int meta_read(Meta *meta, Slice key, Slice value)
{
    Decoder in = decoder_of(value);
    int kind = key.len ? key.data[0] : 0;
    uint32_t id = key.len >= 5 ? (uint32_t)key_load(key.data + 1, 4) : 0;
    int result = 0;
    if (kind == KIND_SETTINGS && key.len == 1)
        result = read_settings(meta, &in);
    else if (kind == KIND_MEASUREMENT && key.len == 5)
        read_measurement(meta->catalog, id, &in);
    else if (kind == KIND_SERIES && key.len == 5)
        read_series(meta->catalog, id, &in);
    else if (kind == KIND_SERIES_PAGE && key.len == 5)
        read_series_page(meta->catalog, id, &in);
    else if (kind == KIND_EXTENT && key.len == 5 + PARTITION_KEY_SIZE)
        read_extent(meta->catalog, id, key.data + 5, &in);
    else
        decoder_fail(&in);
    if (result == 0 && in.failed)
        return error_set(EIO, "the catalog's row %s is damaged; restore the store from a backup",
                         QUOTE(key));
    return result;
}
