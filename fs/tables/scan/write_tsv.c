/* scan.tsv: ROW, F:Q, VALUE and TIME, one cell a line. */
#include "fs/tables/scan/row_writer.h"
#include "fs/text/tsv.h"

enum { LINE_OVERHEAD = 5 + VERSION_NAME_MAX };

typedef struct TsvWriter {
    RowWriter writer;
    VersionNamer namer;
} TsvWriter;

void tsv_append_cell(Buffer *out, const Cell *cell, VersionNamer *namer)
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
    to = version_namer_format(namer, to, cell->time);
    *to++ = '\n';
    buffer_commit(out, to);
}

static RowWriter *create(const TableView *view)
{
    (void)view;
    return &NEW(TsvWriter)->writer;
}

static void write_cell(RowWriter *writer, const Cell *cell, Buffer *out)
{
    tsv_append_cell(out, cell, &CONTAINER_OF(writer, TsvWriter, writer)->namer);
}

static uint64_t bound(const RowWriter *writer, ScanBound cells)
{
    (void)writer;
    return cells.bytes * TSV_EXPANSION + cells.cells * LINE_OVERHEAD;
}

static void destroy(RowWriter *writer)
{
    free(CONTAINER_OF(writer, TsvWriter, writer));
}

const RowFormat tsv_row_format = {
    .create = create, .write = write_cell, .bound = bound, .destroy = destroy};
