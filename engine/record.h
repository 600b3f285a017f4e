/*
 * A mutation as it lies in a batch, in the log and in a MemStore: the same bytes in all three.
 *
 *    0  time              8 bytes, little-endian like the rest
 *    8  value length      4
 *   12  row length        2
 *   14  qualifier length  2
 *   16  family            1   an index into the batch's families
 *   17  verbatim          1
 *   18  row, qualifier, value
 *
 * A delete is told by its time, which is above any version's, so it sorts before what it deletes.
 */
#pragma once

#include "engine/base/coding.h"
#include "engine/batch.h"

enum { RECORD_HEADER = 18 };

#define TIME_FAMILY_DELETED INT64_MAX
#define TIME_CELL_DELETED (INT64_MAX - 1)

static inline int64_t record_time(const char *record)
{
    return (int64_t)load64(record);
}

static inline void record_set_time(char *record, int64_t time)
{
    store64(record, (uint64_t)time);
}

static inline size_t record_family(const char *record)
{
    return (uint8_t)record[16];
}

static inline MutationKind record_kind(const char *record)
{
    int64_t time = record_time(record);
    if (time < TIME_CELL_DELETED)
        return MUTATION_PUT;
    return time == TIME_CELL_DELETED ? MUTATION_DELETE_CELL : MUTATION_DELETE_FAMILY;
}

static inline bool record_verbatim(const char *record)
{
    return record[17] != 0;
}

static inline Slice record_row(const char *record)
{
    return (Slice){record + RECORD_HEADER, load32(record + 12) & 0xffff};
}

static inline Slice record_qualifier(const char *record)
{
    Slice row = record_row(record);
    return (Slice){row.data + row.len, load32(record + 12) >> 16};
}

static inline Slice record_value(const char *record)
{
    Slice qualifier = record_qualifier(record);
    return (Slice){qualifier.data + qualifier.len, load32(record + 8)};
}

static inline size_t record_size(const char *record)
{
    return RECORD_HEADER + record_row(record).len + record_qualifier(record).len +
           record_value(record).len;
}

/* All but the name of the family. */
static inline Cell record_cell(const char *record)
{
    return (Cell){.row = record_row(record),
                  .qualifier = record_qualifier(record),
                  .value = record_value(record),
                  .time = record_time(record),
                  .verbatim = record_verbatim(record)};
}

/* Gives a family the batch's next index. */
int batch_name_family(Batch *batch, Slice name);

/* Checks no limit, since a stored key may be a little longer than a user's. */
static inline void batch_append_record(Batch *batch, size_t family, const Cell *cell)
{
    Buffer *out = &batch->records;
    batch->count++;
    char *at =
        buffer_reserve(out, RECORD_HEADER + cell->row.len + cell->qualifier.len + cell->value.len);
    at = store64(at, (uint64_t)cell->time);
    at = store32(at, (uint32_t)cell->value.len);
    at = store32(at, (uint32_t)(cell->row.len | cell->qualifier.len << 16));
    *at++ = (char)family;
    *at++ = (char)cell->verbatim;
    at = bytes_copy(at, cell->row);
    at = bytes_copy(at, cell->qualifier);
    buffer_commit(out, bytes_copy(at, cell->value));
}
