/* Deleting what a scan reads, by the widest kind of delete that takes no more than that. */
#include "engine/table.h"

#define BATCH_TARGET (256 * KIB)

typedef struct Deletion {
    Table *table;
    const Scan *scan;
    Schema schema;
    Batch batch;
    /* The cell whose versions are being gathered. */
    Buffer row;
    Buffer family;
    Buffer qualifier;
    VECTOR(int64_t) times;
} Deletion;

static int delete_columns(Deletion *deletion, Slice row)
{
    const Scan *scan = deletion->scan;
    Batch *batch = &deletion->batch;
    int result = 0;
    for (size_t i = 0; result == 0 && i < scan->column_count; i++) {
        const Column *column = &scan->columns[i];
        result = column->whole_family
                     ? batch_delete_family(batch, row, column->family)
                     : batch_delete_cell(batch, row, column->family, column->qualifier);
    }
    size_t families = scan->column_count ? 0 : deletion->schema.families.count;
    for (size_t i = 0; result == 0 && i < families; i++)
        result = batch_delete_family(batch, row, slice_of(deletion->schema.families.items[i].name));

    if (result == 0 && batch->records.len >= BATCH_TARGET) {
        result = table_write(deletion->table, batch);
        batch_clear(batch);
    }
    return result;
}

static int delete_gathered(Deletion *deletion)
{
    size_t count = deletion->times.count;
    deletion->times.count = 0;
    Cell cell = {.row = buffer_slice(&deletion->row),
                 .family = buffer_slice(&deletion->family),
                 .qualifier = buffer_slice(&deletion->qualifier)};
    return count ? table_delete_versions(deletion->table, &cell, deletion->times.items, count) : 0;
}

static int gather_version(Deletion *deletion, const Cell *cell)
{
    int result = 0;
    if (cell->starts_row || !slice_equal(cell->family, buffer_slice(&deletion->family)) ||
        !slice_equal(cell->qualifier, buffer_slice(&deletion->qualifier))) {
        result = delete_gathered(deletion);
        buffer_assign(&deletion->row, cell->row);
        buffer_assign(&deletion->family, cell->family);
        buffer_assign(&deletion->qualifier, cell->qualifier);
    }
    vector_push(&deletion->times, cell->time);
    return result;
}

int table_delete_matching(Table *table, const Scan *scan, uint64_t *rows)
{
    Scan reading = *scan;
    reading.versions = scan->versions ? scan->versions : VERSIONS_ALL;
    reading.keys_only = !scan->from && !scan->to && reading.versions == VERSIONS_ALL;

    Deletion deletion = {.table = table, .scan = scan};
    Scanner *scanner = NULL;
    *rows = 0;
    int result = table_schema(table, &deletion.schema);
    if (result == 0)
        result = table_scan(table, &reading, &scanner);
    Cell cell;
    while (result == 0 && (result = scanner_next(scanner, &cell)) > 0) {
        *rows += cell.starts_row;
        result = reading.keys_only ? delete_columns(&deletion, cell.row)
                                   : gather_version(&deletion, &cell);
    }
    if (result == 0)
        result =
            reading.keys_only ? table_write(table, &deletion.batch) : delete_gathered(&deletion);

    scanner_close(scanner);
    schema_free(&deletion.schema);
    batch_free(&deletion.batch);
    buffer_free(&deletion.row);
    buffer_free(&deletion.family);
    buffer_free(&deletion.qualifier);
    vector_free(&deletion.times);
    return result;
}
