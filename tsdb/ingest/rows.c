#include "tsdb/ingest/rows.h"

#include "tsdb/util/keyed.h"

static Decoder fields_of(const char *row)
{
    return decoder_of(slice_between(row + ROW_HEADER, row + row_size(row)));
}

bool row_check(Slice bytes, const Catalog *catalog, Series **series, FieldMask *fields)
{
    const char *row = bytes.data;
    if (bytes.len <= ROW_HEADER || row_size(row) <= ROW_HEADER || row_size(row) > bytes.len ||
        row_time(row) == NO_START || row_time(row) == NO_END ||
        row_series(row) >= catalog->series.count)
        return false;
    *series = catalog->series.items[row_series(row)];
    if (!*series)
        return false;
    const Measurement *measurement = catalog->measurements.items[(*series)->measurement];
    *fields = 0;
    Decoder in = fields_of(row);
    while (decoder_left(&in)) {
        uint64_t name = decode_varint(&in);
        if (name >> 3 >= measurement->fields.count ||
            measurement->fields.items[name >> 3]->type != (name & 7))
            return false;
        scalar_decode(&in, name & 7);
        *fields |= field_mask((uint32_t)(name >> 3));
    }
    return !in.failed;
}

void rows_sort(char *rows, size_t size)
{
    KeyedList order = {0};
    bool sorted = true;
    for (size_t at = 0; at < size; at += row_size(rows + at)) {
        uint64_t key = key_of_signed(row_time(rows + at));
        sorted &= !order.count || order.items[order.count - 1].key <= key;
        vector_push(&order, (Keyed){key, at});
    }
    if (!sorted) {
        keyed_sort(order.items, order.count);
        char *copy = memory_copy(rows, size);
        for (size_t i = 0; i < order.count; i++) {
            const char *row = copy + order.items[i].item;
            rows = bytes_copy(rows, (Slice){row, row_size(row)});
        }
        free(copy);
    }
    vector_free(&order);
}

size_t rows_before(Slice rows, int64_t time)
{
    size_t at = 0;
    while (at < rows.len && row_time(rows.data + at) < time)
        at += row_size(rows.data + at);
    return at;
}

void rows_decode(Slice rows, const FieldSet *fields, FrameBuilder *builder)
{
    for (size_t at = 0; at < rows.len; at += row_size(rows.data + at)) {
        int64_t time = row_time(rows.data + at);
        for (Decoder in = fields_of(rows.data + at); decoder_left(&in);) {
            uint32_t name = (uint32_t)decode_varint(&in);
            Value value = scalar_decode(&in, name & 7);
            if (field_set_has(fields, name >> 3))
                frame_builder_add(builder, name >> 3, name & 7, time, value);
        }
    }
}
