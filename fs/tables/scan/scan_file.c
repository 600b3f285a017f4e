/*
 * scan.tsv, scan.csv, scan.jsonl and count. A scan is a run of cells from the snapshot and then,
 * when following, one more run for each lot of writes.
 */
#include "fs/tables/scan/follow.h"
#include "fs/tables/scan/run.h"
#include "fs/tables/table_directory.h"
#include "fs/tables/table_files.h"
#include "fs/text/number.h"

/* A scan of no more than this takes less time than is worth handing to a thread. */
enum { QUICK_CELLS = 4000, QUICK_BYTES = 1 << 20 };

typedef struct ScanSource {
    Source source;
    TableView view;
    RunPlan plan; /* its snapshot goes when that run has ended */
    Run *run;     /* the one that is being written, if any */
    uint64_t rows;
    Follow *follow;
    CellList followed;
} ScanSource;

static ScanSource *scan_source_of(Source *source)
{
    return CONTAINER_OF(source, ScanSource, source);
}

static void end_run(ScanSource *self)
{
    run_stop(self->run);
    snapshot_release(self->plan.snapshot);
    self->run = NULL;
    self->plan.snapshot = NULL;
}

static void close_scan(Source *source)
{
    ScanSource *self = scan_source_of(source);
    follow_stop(self->follow);
    end_run(self);
    if (self->plan.writer)
        self->plan.format->destroy(self->plan.writer);
    cell_list_free(&self->followed);
    table_view_free(&self->view);
    free(self);
}

static int fill_count(Source *source, Buffer *out)
{
    ScanSource *self = scan_source_of(source);
    self->run = run_start(&self->plan, RUN_COUNT);
    int result = 1;
    while (result > 0)
        result = run_continue(self->run, out, &self->rows);
    if (result < 0)
        return result;
    integer_append(out, (int64_t)self->rows);
    buffer_append_byte(out, '\n');
    return SOURCE_END;
}

/* Finds the columns. If that is a long job, asks how many there can be, so as to stop at that. */
static int survey(const RunPlan *plan)
{
    Run *run = run_start(plan, RUN_SURVEY);
    Buffer nothing = {0};
    uint64_t rows = 0;
    size_t most = SIZE_MAX;
    int result = run_continue(run, &nothing, &rows);
    if (result > 0 && plan->snapshot &&
        snapshot_bound_columns(plan->snapshot, &plan->view->scan, &most) <= 0)
        most = SIZE_MAX;
    while (result > 0 && plan->writer->columns_found < most)
        result = run_continue(run, &nothing, &rows);
    run_stop(run);
    return result;
}

static int begin_run(ScanSource *self, Buffer *out)
{
    const RunPlan *plan = &self->plan;
    int result = plan->writer->surveys ? survey(plan) : 0;
    if (result < 0)
        return result;
    if (plan->format->begin)
        plan->format->begin(plan->writer, out);
    self->source.size_bound = plan->format->bound(plan->writer, plan->bound);
    self->run = run_start(plan, RUN_WRITE);
    return 0;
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
    if (!self->run && !self->plan.snapshot) {
        result = follow_take(self->follow, rows_left(self), &self->followed);
        if (result < 0 || !self->followed.cells.count)
            return result < 0 ? result : SOURCE_IDLE;
    }
    if (!self->run)
        result = begin_run(self, out);
    if (result >= 0)
        result = run_continue(self->run, out, &self->rows);
    if (result != 0)
        return result < 0 ? result : SOURCE_MORE;
    end_run(self);
    return self->follow && rows_left(self) ? SOURCE_MORE : SOURCE_END;
}

static const SourceOps scan_ops = {fill_scan, close_scan};
static const SourceOps count_ops = {fill_count, close_scan};

static int start_scan(ScanSource *self, Node *file)
{
    RunPlan *plan = &self->plan;
    const Scan *scan = &self->view.scan;
    int result = table_view_read(&self->view, file);
    if (result < 0)
        return result;
    self->source.follows = plan->format && self->view.view.follow;
    result = self->source.follows ? follow_start(file->tree, table_of(file), scan, &self->source,
                                                 &self->follow, &plan->snapshot)
                                  : table_snapshot(table_of(file), &plan->snapshot);
    if (result >= 0)
        result = snapshot_bound(plan->snapshot, scan, &plan->bound);
    plan->writer = plan->format ? plan->format->create(&self->view) : NULL;
    self->source.size_bound =
        plan->format ? plan->format->bound(plan->writer, plan->bound) : INTEGER_TEXT_MAX + 1;
    self->source.is_quick = !self->source.follows && !self->view.view.patterns.count &&
                            plan->bound.cells <= QUICK_CELLS && plan->bound.bytes <= QUICK_BYTES;
    return result;
}

/* With no format, it counts. */
static int open_scan(Node *file, const RowFormat *format, Source **source)
{
    ScanSource *self = NEW(ScanSource);
    source_init(&self->source, format ? &scan_ops : &count_ops);
    self->plan = (RunPlan){file->tree, &self->view, .cells = &self->followed, .format = format};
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

static int open_count(Node *file, Source **source)
{
    return open_scan(file, NULL, source);
}

const GeneratedFile scan_tsv_file = GENERATED_FILE(open_tsv);
const GeneratedFile scan_csv_file = GENERATED_FILE(open_csv);
const GeneratedFile scan_jsonl_file = GENERATED_FILE(open_jsonl);
const GeneratedFile count_file = GENERATED_FILE(open_count);
