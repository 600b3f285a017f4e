/*
 * A row: one written point, as it lies in the journal and in the head.
 *
 *    0  series   4 bytes, little-endian like the rest; in the head, a link (see head.c)
 *    4  size     4, of the whole row
 *    8  time     8
 *   16  fields   each a varint of the field times 8 plus its type, then a scalar (codec/scalar.h)
 */
#pragma once

#include "tsdb/catalog/catalog.h"
#include "tsdb/codec/frame_builder.h"
#include "tsdb/codec/scalar.h"
#include "tsdb/ingest.h"

enum { ROW_HEADER = 16, ROW_FIELD_MAX = VARINT_MAX + SCALAR_MAX };

static inline uint32_t row_series(const char *row)
{
    return load32(row);
}

static inline size_t row_size(const char *row)
{
    return load32(row + 4);
}

static inline int64_t row_time(const char *row)
{
    return (int64_t)load64(row + 8);
}

static inline void row_set_header(char *row, uint32_t series, size_t size, int64_t time)
{
    store64(store32(store32(row, series), (uint32_t)size), (uint64_t)time);
}

/* Takes at most ROW_FIELD_MAX bytes, and those of a string. Returns their end. */
static inline char *row_store_field(char *to, uint32_t id, const PointField *field)
{
    to = store_varint(to, id << 3 | field->type);
    if (field->type == TYPE_STRING)
        return bytes_copy(store32(to, (uint32_t)field->text.len), field->text);
    return scalar_store(to, field->type, field->value);
}

/* Checks the row that `bytes` start with against the catalog, and finds its series and fields.
 * The functions below trust their rows. */
bool row_check(Slice bytes, const Catalog *catalog, Series **series, FieldMask *fields);

/* Puts rows that lie end to end in time order, keeping the order of those with one time. */
void rows_sort(char *rows, size_t size);

/* How many bytes of sorted rows are before `time`. */
size_t rows_before(Slice rows, int64_t time);

/* Adds sorted rows to a builder, whose strings will point into them. */
void rows_decode(Slice rows, const FieldSet *fields, FrameBuilder *builder);
