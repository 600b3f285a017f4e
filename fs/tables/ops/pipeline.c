#include "fs/tables/ops/pipeline.h"

#include "engine/base/hash.h"
#include "engine/base/wait.h"
#include "fs/tables/scan/row_writer.h"
#include "fs/text/tsv.h"

enum {
    SCAN_COST = 8,         /* in gets */
    SHARED_COST_MIN = 128, /* below this, waking a second thread is not worth it */
    QUEUE_COST_MAX = 1 << 16,
};

void pipeline_init(Pipeline *pipeline, Tree *tree, Table *table, const Scan *base)
{
    *pipeline = (Pipeline){table, base, .replies.tree = tree, .helper_replies.tree = tree};
}

static void free_view(TableView *view)
{
    if (view)
        table_view_free(view);
    free(view);
}

static void clear(Pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->queue.count; i++)
        free_view(pipeline->queue.items[i].view);
    pipeline->queue.count = 0;
    pipeline->read_cost = 0;
    arena_reset(&pipeline->keys);
    if (pipeline->batch.count)
        memset(pipeline->written, 0, sizeof pipeline->written);
    batch_clear(&pipeline->batch);
}

void pipeline_free(Pipeline *pipeline)
{
    clear(pipeline);
    vector_free(&pipeline->queue);
    arena_free(&pipeline->keys);
    batch_free(&pipeline->batch);
    spool_free(&pipeline->replies);
    spool_free(&pipeline->helper_replies);
}

/* ---- Queuing ---- */

static uint64_t *filter_word(Pipeline *pipeline, Slice row, uint64_t *bits)
{
    uint64_t hash = hash_bytes(row);
    *bits = UINT64_C(1) << (hash & 63) | UINT64_C(1) << (hash >> 6 & 63);
    return &pipeline->written[(hash >> 12) % WRITTEN_WORDS];
}

void pipeline_wrote(Pipeline *pipeline, Slice row)
{
    uint64_t bits;
    uint64_t *word = filter_word(pipeline, row, &bits);
    *word |= bits;
    vector_push(&pipeline->queue, (Queued){.kind = QUEUED_WRITE});
}

static bool may_have_written(Pipeline *pipeline, Slice row)
{
    uint64_t bits = 0;
    const uint64_t *word = pipeline->batch.count ? filter_word(pipeline, row, &bits) : NULL;
    return word && (*word & bits) == bits;
}

int pipeline_get(Pipeline *pipeline, Slice row)
{
    int result = may_have_written(pipeline, row) ? pipeline_run(pipeline) : 0;
    if (result < 0)
        return result;
    vector_push(&pipeline->queue, (Queued){QUEUED_GET, .row = arena_copy(&pipeline->keys, row)});
    pipeline->read_cost++;
    return 0;
}

int pipeline_scan(Pipeline *pipeline, TableView *view)
{
    const Scan *scan = &view->scan;
    bool must_wait =
        scan->row_count == 1 ? may_have_written(pipeline, *scan->rows) : pipeline->batch.count;
    int result = must_wait || pipeline->read_cost > QUEUE_COST_MAX ? pipeline_run(pipeline) : 0;
    if (result < 0) {
        free_view(view);
        return result;
    }
    vector_push(&pipeline->queue, (Queued){QUEUED_SCAN, .view = view});
    pipeline->read_cost += scan->row_count ? scan->row_count : SCAN_COST;
    return 0;
}

/* ---- Reading ---- */

/* One thread's part of the queue. All of its gets are one multi-get. */
typedef struct Share {
    Task task;
    Snapshot *snapshot;
    const Scan *base;
    const Queued *queue;
    size_t count;
    Spool *replies;
    VersionNamer namer;

    Scanner *gets;
    Cell ahead; /* the next cell of the gets, if `has_ahead` */
    bool has_ahead;

    Failure failure;
    sem_t done;
} Share;

static int advance_gets(Share *share)
{
    int result = scanner_next(share->gets, &share->ahead);
    share->has_ahead = result > 0;
    return result;
}

static int answer_get(Share *share, Slice row)
{
    if (!share->gets || !share->has_ahead || !slice_equal(share->ahead.row, row))
        return 0;
    int result;
    do {
        tsv_append_cell(&share->replies->tail, &share->ahead, &share->namer);
        result = spool_settle(share->replies);
    } while (result >= 0 && (result = advance_gets(share)) > 0 && !share->ahead.starts_row);
    return result;
}

static int answer_scan(Share *share, const Scan *scan)
{
    Scanner *scanner = NULL;
    int result = snapshot_scan(share->snapshot, scan, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;) {
        tsv_append_cell(&share->replies->tail, &cell, &share->namer);
        result = spool_settle(share->replies);
    }
    scanner_close(scanner);
    return result;
}

static int answer_share(Share *share)
{
    SliceList rows = {0};
    for (size_t i = 0; i < share->count; i++) {
        if (share->queue[i].kind == QUEUED_GET)
            vector_push(&rows, share->queue[i].row);
    }
    Scan gets = *share->base;
    gets.rows = rows.items;
    gets.row_count = rows.count;
    int result = rows.count ? snapshot_scan(share->snapshot, &gets, &share->gets) : 0;
    if (share->gets)
        result = advance_gets(share);
    for (const Queued *queued = share->queue; queued < share->queue + share->count && result >= 0;
         queued++) {
        if (queued->kind == QUEUED_GET)
            result = answer_get(share, queued->row);
        else if (queued->kind == QUEUED_SCAN)
            result = answer_scan(share, &queued->view->scan);
        buffer_append(&share->replies->tail, SLICE("ok\n"));
    }
    scanner_close(share->gets);
    vector_free(&rows);
    return result < 0 ? result : spool_settle(share->replies);
}

static void help(Task *task)
{
    Share *share = CONTAINER_OF(task, Share, task);
    failure_keep(&share->failure, answer_share(share));
    sem_post(&share->done);
}

static int answer_in_halves(Pipeline *pipeline, Share *first)
{
    Share second = *first;
    second.task.run = help;
    second.count /= 2;
    second.queue += first->count - second.count;
    second.replies = &pipeline->helper_replies;
    sem_init(&second.done, 0, 0);
    if (task_start(&pipeline->replies.tree->tasks, &second.task) < 0)
        return answer_share(first);
    first->count -= second.count;
    int result = answer_share(first);
    wait_for_post(&second.done);
    sem_destroy(&second.done);
    if (result >= 0)
        result = failure_raise(&second.failure);
    if (result >= 0)
        result = spool_drain(second.replies, first->replies);
    second.replies->read = 0;
    spool_rewind(second.replies, 0);
    return result;
}

static int answer_all(Pipeline *pipeline)
{
    Share share = {.base = pipeline->base,
                   .queue = pipeline->queue.items,
                   .count = pipeline->queue.count,
                   .replies = &pipeline->replies};
    int result = pipeline->read_cost ? table_snapshot(pipeline->table, &share.snapshot) : 0;
    if (result >= 0)
        result = pipeline->read_cost >= SHARED_COST_MIN ? answer_in_halves(pipeline, &share)
                                                        : answer_share(&share);
    snapshot_release(share.snapshot);
    return result;
}

void pipeline_reply_error(Pipeline *pipeline, int result)
{
    Buffer *out = &pipeline->replies.tail;
    buffer_append(out, SLICE("error "));
    tsv_append(out, slice_of(*error_message() ? error_message() : strerror(-result)));
    buffer_append_byte(out, '\n');
}

int pipeline_run(Pipeline *pipeline)
{
    if (!pipeline->queue.count)
        return 0;
    uint64_t start = spool_end(&pipeline->replies);
    /* The reads come first, since not every store has snapshots to hide the writes from them. */
    int result = answer_all(pipeline);
    if (result >= 0)
        result = table_write(pipeline->table, &pipeline->batch);
    if (result < 0) {
        spool_rewind(&pipeline->replies, start);
        for (size_t i = 0; i < pipeline->queue.count; i++)
            pipeline_reply_error(pipeline, result);
    }
    clear(pipeline);
    return result;
}
