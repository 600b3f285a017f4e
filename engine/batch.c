#include "engine/batch.h"

#include "engine/base/error.h"
#include "engine/record.h"

static int refuse_cell(const Cell *cell)
{
    if (!cell->row.len)
        return error_set(EINVAL, "the row key is empty");
    if (cell->row.len > KEY_MAX)
        return error_set(ENAMETOOLONG, "a row key of %zu bytes is past the limit of %d",
                         cell->row.len, KEY_MAX);
    if (cell->qualifier.len > KEY_MAX)
        return error_set(ENAMETOOLONG, "a qualifier of %zu bytes is past the limit of %d",
                         cell->qualifier.len, KEY_MAX);
    if (cell->value.len > VALUE_MAX)
        return error_set(EFBIG, "a cell of %zu bytes is past the limit of 64 MiB", cell->value.len);
    return error_set(EFBIG, "one atomic write is past the limit of 1 GiB");
}

int batch_name_family(Batch *batch, Slice name)
{
    if (name.len > SCHEMA_NAME_MAX)
        return error_set(ENAMETOOLONG, "a family name is past the limit of %d bytes",
                         SCHEMA_NAME_MAX);
    if (batch->families.count == TABLE_FAMILY_MAX)
        return error_set(E2BIG, "a write names more than %d families", TABLE_FAMILY_MAX);
    BatchFamily family = {.len = (uint8_t)name.len};
    bytes_copy(family.name, name);
    vector_push(&batch->families, family);
    return 0;
}

static inline int append(Batch *batch, const Cell *cell)
{
    if (!cell->row.len || cell->row.len > KEY_MAX || cell->qualifier.len > KEY_MAX ||
        cell->value.len > VALUE_MAX || batch->records.len > BATCH_BYTES_MAX)
        return refuse_cell(cell);

    size_t family = 0;
    while (family < batch->families.count &&
           !slice_equal(batch_family_name(&batch->families.items[family]), cell->family))
        family++;
    if (family == batch->families.count) {
        int result = batch_name_family(batch, cell->family);
        if (result < 0)
            return result;
    }
    batch_append_record(batch, family, cell);
    return 0;
}

int batch_put(Batch *batch, const Cell *cell)
{
    if (cell->time < TIME_AUTO || cell->time > TIME_MAX)
        return error_set(ERANGE, "a version's time must lie between 1970 and the year 9999");
    return append(batch, cell);
}

int batch_delete_cell(Batch *batch, Slice row, Slice family, Slice qualifier)
{
    Cell mark = {.row = row, .family = family, .qualifier = qualifier, .time = TIME_CELL_DELETED};
    return append(batch, &mark);
}

int batch_delete_family(Batch *batch, Slice row, Slice family)
{
    return append(batch, &(Cell){.row = row, .family = family, .time = TIME_FAMILY_DELETED});
}

int batch_add(Batch *batch, const Mutation *mutation)
{
    const Cell *cell = &mutation->cell;
    if (mutation->kind == MUTATION_PUT)
        return batch_put(batch, cell);
    if (mutation->kind == MUTATION_DELETE_CELL)
        return batch_delete_cell(batch, cell->row, cell->family, cell->qualifier);
    return batch_delete_family(batch, cell->row, cell->family);
}

void batch_rewind(Batch *batch, BatchMark mark)
{
    batch->records.len = mark.bytes;
    batch->count = mark.count;
    batch->families.count = mark.families;
}

bool batch_next(const Batch *batch, size_t *position, Mutation *mutation)
{
    if (*position >= batch->records.len)
        return false;
    const char *record = batch->records.data + *position;
    *mutation = (Mutation){record_kind(record), record_cell(record)};
    mutation->cell.family = batch_family_name(&batch->families.items[record_family(record)]);
    *position += record_size(record);
    return true;
}

void batch_clear(Batch *batch)
{
    batch_rewind(batch, (BatchMark){0});
}

void batch_free(Batch *batch)
{
    buffer_free(&batch->records);
    vector_free(&batch->families);
    batch->count = 0;
}
