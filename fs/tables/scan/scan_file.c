/*
 * scan.tsv, scan.csv, scan.jsonl and count. A scan is a run of cells from the snapshot and then,
 * when following, one more run for each lot of writes.
 */
#include "fs/tables/scan/follow.h"
#include "fs/tables/scan/row_writer.h"
#include "fs/tables/table_directory.h"
#include "fs/tables/table_files.h"
#include "fs/text/number.h"

typedef struct ScanSource {
    Source source;
    TableView view;
    Snapshot *snapshot; /* until its run has begun */
    Scanner *scanner;   /* of the run under way, if one is */
    ScanBound bound;
    uint64_t rows;

    const RowFormat *format;
    RowWriter *writer;
    Follow *follow;
    CellList followed;
} ScanSource;

static ScanSource *scan_source_of(Source *source)
{
    return CONTAINER_OF(source, ScanSource, source);
}

static void close_scan(Source *source)
{
    ScanSource *self = scan_source_of(source);
    follow_stop(self->follow);
    scanner_close(self->scanner);
    snapshot_release(self->snapshot);
    if (self->writer)
        self->format->destroy(self->writer);
    cell_list_free(&self->followed);
    table_view_free(&self->view);
    free(self);
}

/* ---- scan.* ---- */

static int open_run(ScanSource *self, Scanner **scanner)
{
    int result = 0;
    if (self->snapshot)
        result = snapshot_scan(self->snapshot, &self->view.scan, scanner);
    else
        *scanner = cell_list_scan(&self->followed);
    if (result >= 0 && self->format->has_records && self->view.scan.versions > 1)
        *scanner = scanner_group_by_time(*scanner);
    return result;
}

static int survey_run(ScanSource *self)
{
    Scanner *scanner = NULL;
    int result = open_run(self, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;)
        result = self->format->survey(self->writer, &cell);
    scanner_close(scanner);
    return result;
}

static int begin_run(ScanSource *self, Buffer *out)
{
    int result = self->writer->surveys ? survey_run(self) : 0;
    if (result >= 0)
        result = open_run(self, &self->scanner);
    if (result >= 0 && self->format->begin)
        self->format->begin(self->writer, out);
    self->source.size_bound = self->format->bound(self->writer, self->bound);
    snapshot_release(self->snapshot);
    self->snapshot = NULL;
    return result;
}

static uint64_t rows_left(const ScanSource *self)
{
    uint64_t limit = self->view.scan.limit;
    return limit ? limit - MIN(self->rows, limit) : UINT64_MAX;
}

static int fill_scan(Source *source, Buffer *out)
{
    ScanSource *self = scan_source_of(source);
    int result = 0;
    if (!self->scanner && !self->snapshot) {
        result = follow_take(self->follow, rows_left(self), &self->followed);
        if (result < 0 || !self->followed.cells.count)
            return result < 0 ? result : SOURCE_IDLE;
    }
    if (!self->scanner && (result = begin_run(self, out)) < 0)
        return result;

    Cell cell;
    while (out->len < SOURCE_CHUNK && (result = scanner_next(self->scanner, &cell)) > 0) {
        self->rows += cell.starts_row;
        self->format->write(self->writer, &cell, out);
    }
    if (result < 0 || out->len >= SOURCE_CHUNK)
        return result < 0 ? result : SOURCE_MORE;
    if (self->format->end)
        self->format->end(self->writer, out);
    scanner_close(self->scanner);
    self->scanner = NULL;
    return self->follow && rows_left(self) ? SOURCE_MORE : SOURCE_END;
}

static const SourceOps scan_ops = {fill_scan, close_scan};

static int start_scan(ScanSource *self, Node *file)
{
    const Scan *scan = &self->view.scan;
    int result = table_view_read(&self->view, file);
    if (result < 0)
        return result;
    self->source.follows = self->view.view.follow;
    result = self->source.follows ? follow_start(file->tree, table_of(file), scan, &self->source,
                                                 &self->follow, &self->snapshot)
                                  : table_snapshot(table_of(file), &self->snapshot);
    if (result >= 0)
        result = snapshot_bound(self->snapshot, scan, &self->bound);
    self->writer = self->format->create(&self->view);
    self->source.size_bound = self->format->bound(self->writer, self->bound);
    return result;
}

static int open_scan(Node *file, const RowFormat *format, Source **source)
{
    ScanSource *self = NEW(ScanSource);
    source_init(&self->source, &scan_ops);
    self->format = format;
    int result = start_scan(self, file);
    if (result < 0)
        close_scan(&self->source);
    else
        *source = &self->source;
    return result;
}

static int open_tsv(Node *file, Source **source)
{
    return open_scan(file, &tsv_row_format, source);
}

static int open_csv(Node *file, Source **source)
{
    return open_scan(file, &csv_row_format, source);
}

static int open_jsonl(Node *file, Source **source)
{
    return open_scan(file, &jsonl_row_format, source);
}

const GeneratedFile scan_tsv_file = GENERATED_FILE(open_tsv);
const GeneratedFile scan_csv_file = GENERATED_FILE(open_csv);
const GeneratedFile scan_jsonl_file = GENERATED_FILE(open_jsonl);

/* ---- count ---- */

static int fill_count(Source *source, Buffer *out)
{
    ScanSource *self = scan_source_of(source);
    int result;
    for (Cell cell; (result = scanner_next(self->scanner, &cell)) > 0;)
        self->rows++;
    if (result < 0)
        return result;
    integer_append(out, (int64_t)self->rows);
    buffer_append_byte(out, '\n');
    return SOURCE_END;
}

static const SourceOps count_ops = {fill_count, close_scan};

static int open_count(Node *file, Source **source)
{
    ScanSource *self = NEW(ScanSource);
    source_init(&self->source, &count_ops);
    self->source.size_bound = INTEGER_TEXT_MAX + 1;
    int result = table_view_read(&self->view, file);
    self->view.scan.keys_only = true;
    if (result >= 0)
        result = table_scan(table_of(file), &self->view.scan, &self->scanner);
    if (result < 0)
        close_scan(&self->source);
    else
        *source = &self->source;
    return result;
}

const GeneratedFile count_file = GENERATED_FILE(open_count);
