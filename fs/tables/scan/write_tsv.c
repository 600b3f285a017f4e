/* scan.tsv: ROW, F:Q, VALUE and TIME, one cell a line. */
#include "fs/tables/cell_text.h"
#include "fs/tables/scan/row_writer.h"
#include "fs/text/tsv.h"

enum { LINE_OVERHEAD = 5 + VERSION_NAME_MAX };

void tsv_append_cell(Buffer *out, const Cell *cell)
{
    size_t len = cell->row.len + cell->family.len + cell->qualifier.len + cell->value.len;
    char *to = tsv_escape(buffer_reserve(out, len * TSV_EXPANSION + LINE_OVERHEAD), cell->row);
    *to++ = '\t';
    to = tsv_escape(to, cell->family);
    *to++ = ':';
    to = tsv_escape(to, cell->qualifier);
    *to++ = '\t';
    to = tsv_escape(to, cell->value);
    *to++ = '\t';
    to = version_name_format(to, cell->time);
    *to++ = '\n';
    buffer_commit(out, to);
}

static RowWriter *create(const TableView *view)
{
    (void)view;
    return NEW(RowWriter);
}

static void write_cell(RowWriter *writer, const Cell *cell, Buffer *out)
{
    (void)writer;
    tsv_append_cell(out, cell);
}

static uint64_t bound(const RowWriter *writer, ScanBound cells)
{
    (void)writer;
    return cells.bytes * TSV_EXPANSION + cells.cells * LINE_OVERHEAD;
}

static void destroy(RowWriter *writer)
{
    free(writer);
}

const RowFormat tsv_row_format = {
    .create = create, .write = write_cell, .bound = bound, .destroy = destroy};
