#include "fs/tables/ops/pipeline.h"

#include "engine/base/hash.h"

enum { SHARED_COST_MAX = 1 << 15 };

void pipeline_init(Pipeline *pipeline, Node *file, Table *table, const Scan *base)
{
    *pipeline = (Pipeline){.table = table};
    replies_init(&pipeline->replies, file, base);
}

void pipeline_free(Pipeline *pipeline)
{
    replies_free(&pipeline->replies);
    batch_free(&pipeline->batch);
}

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
    replies_stage(&pipeline->replies, (Answer){.kind = ANSWER_TEXT}, SLICE("ok\n"));
}

static bool may_have_written(Pipeline *pipeline, Slice row)
{
    uint64_t bits = 0;
    const uint64_t *word = pipeline->batch.count ? filter_word(pipeline, row, &bits) : NULL;
    return word && (*word & bits) == bits;
}

static bool is_shared(const Pipeline *pipeline)
{
    return store_traits(pipeline->replies.file->tree->store).shared;
}

static int add_read(Pipeline *pipeline, Answer answer, Slice row, bool must_wait)
{
    /* Another thread can start on a job's worth while the rest is parsed, if this need not wait. */
    bool is_full =
        pipeline->read_cost >= (is_shared(pipeline) ? SHARED_COST_MAX : pipeline->replies.job_cost);
    int result = must_wait || is_full ? pipeline_run(pipeline) : 0;
    if (result < 0) {
        answer_free(&answer);
        return result;
    }
    replies_stage(&pipeline->replies, answer, row);
    pipeline->read_cost += answer_cost(&answer);
    return 0;
}

int pipeline_get(Pipeline *pipeline, Slice row)
{
    return add_read(pipeline, (Answer){.kind = ANSWER_GET}, row, may_have_written(pipeline, row));
}

int pipeline_scan(Pipeline *pipeline, TableView *view)
{
    const Scan *scan = &view->scan;
    bool must_wait =
        scan->row_count == 1 ? may_have_written(pipeline, *scan->rows) : pipeline->batch.count;
    return add_read(pipeline, (Answer){ANSWER_SCAN, .view = view}, SLICE_EMPTY, must_wait);
}

void pipeline_reply(Pipeline *pipeline, Slice text)
{
    replies_stage(&pipeline->replies, (Answer){.kind = ANSWER_TEXT}, text);
    replies_seal(&pipeline->replies, NULL);
}

void pipeline_reply_error(Pipeline *pipeline, int result)
{
    Buffer reply = {0};
    answer_append_error(&reply, result);
    pipeline_reply(pipeline, buffer_slice(&reply));
    buffer_free(&reply);
}

/* This and the next leave no reply to any of the requests if they fail. */
static int write_then_read(Pipeline *pipeline)
{
    Replies *replies = &pipeline->replies;
    Snapshot *snapshot = NULL;
    int result = pipeline->read_cost ? table_snapshot(pipeline->table, &snapshot) : 0;
    if (result >= 0)
        result = table_write(pipeline->table, &pipeline->batch);
    if (result < 0) {
        snapshot_release(snapshot);
        replies_drop_staged(replies);
        return result;
    }
    replies_seal(replies, snapshot);
    return 0;
}

/* For a store whose snapshots do not hide later writes. */
static int read_then_write(Pipeline *pipeline)
{
    Replies *replies = &pipeline->replies;
    replies_make(replies, UINT64_MAX); /* only texts are owed */
    uint64_t start = spool_end(&replies->made);
    Snapshot *snapshot = NULL;
    int result = table_snapshot(pipeline->table, &snapshot);
    if (result >= 0) {
        replies_seal(replies, snapshot);
        result = replies_make(replies, UINT64_MAX);
    }
    if (result >= 0)
        result = table_write(pipeline->table, &pipeline->batch);
    if (result < 0) {
        replies_drop_staged(replies);
        spool_rewind(&replies->made, start);
    }
    return result;
}

int pipeline_run(Pipeline *pipeline)
{
    size_t requests = replies_staged(&pipeline->replies);
    if (!requests)
        return 0;
    bool reads_first = pipeline->read_cost && is_shared(pipeline);
    int result = reads_first ? read_then_write(pipeline) : write_then_read(pipeline);
    for (size_t i = 0; result < 0 && i < requests; i++)
        pipeline_reply_error(pipeline, result);
    if (pipeline->batch.count)
        memset(pipeline->written, 0, sizeof pipeline->written);
    batch_clear(&pipeline->batch);
    pipeline->read_cost = 0;
    return result;
}
