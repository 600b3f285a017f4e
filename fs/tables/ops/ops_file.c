/*
 * `ops`: requests and replies on one descriptor. It is a bulk file whose records are requests, so
 * each is carried out before the write returns; a read takes the replies so far, or ends the file.
 */
#include "fs/tables/ops/requests.h"
#include "fs/tables/table_files.h"
#include "fs/text/tsv.h"
#include "fs/text/words.h"

/* A write of few requests waits for some of their replies, so that a read that fails can fail it.
 */
enum { PROMPT_REQUESTS_MAX = 1000, PROMPT_BYTES = 64 << 10 };

typedef struct OpsFile {
    Sink sink;
    Ops ops;
    TsvReader reader;
    size_t requests;       /* in this write */
    bool discards_replies; /* nobody can read them */
} OpsFile;

static OpsFile *ops_file_of(Sink *sink)
{
    return CONTAINER_OF(sink, OpsFile, sink);
}

/* A line with no tab is split at spaces, as someone would type it. */
static void split_at_spaces(TsvReader *reader)
{
    Slice rest = reader->fields.items[0];
    reader->fields.count = 0;
    for (Slice word; text_next_word(&rest, &word);)
        vector_push(&reader->fields, word);
}

static int parse_request(Sink *sink, Slice input, size_t *used)
{
    OpsFile *self = ops_file_of(sink);
    Ops *ops = &self->ops;
    TsvReader *reader = &self->reader;
    tsv_read(reader, input, used);
    if (reader->fields.count == 1)
        split_at_spaces(reader);
    if (!reader->fields.count)
        return RECORD_SKIPPED;
    self->requests++;
    int result = request_run(ops, reader->fields.items, reader->fields.count);
    if (result >= 0)
        return RECORD_TAKEN;

    Failure failure = {0};
    failure_keep(&failure, result);
    result = pipeline_run(&ops->pipeline);
    if (result >= 0)
        result = failure_raise(&failure);
    pipeline_reply_error(&ops->pipeline, result);
    return result;
}

static int commit_requests(Sink *sink)
{
    OpsFile *self = ops_file_of(sink);
    Ops *ops = &self->ops;
    Replies *replies = &ops->pipeline.replies;
    Failure failure = {0};
    failure_keep(&failure, pipeline_run(&ops->pipeline));
    uint64_t prompt = self->requests <= PROMPT_REQUESTS_MAX ? PROMPT_BYTES : 0;
    failure_keep(&failure, replies_make(replies, self->discards_replies ? UINT64_MAX : prompt));
    replies_start(replies);
    self->requests = 0;
    if (self->discards_replies)
        spool_rewind(&replies->made, 0);
    return failure_raise(&failure);
}

static ssize_t read_replies(Sink *sink, const ReadRequest *request)
{
    return replies_read(&ops_file_of(sink)->ops.pipeline.replies, request->to, request->len);
}

static void close_ops(Sink *sink)
{
    OpsFile *self = ops_file_of(sink);
    Ops *ops = &self->ops;
    pipeline_free(&ops->pipeline);
    tsv_reader_free(&self->reader);
    table_view_free(&ops->view);
    free(self);
}

static const SinkOps request_ops = {
    .parse = parse_request, .commit = commit_requests, .read = read_replies, .close = close_ops};

static int open_ops(Node *file, int flags, Handle **handle)
{
    if (!flags_write(flags))
        return bulk_open(file, flags, handle);
    OpsFile *self = NEW(OpsFile);
    Ops *ops = &self->ops;
    self->sink = (Sink){&request_ops, &ops->view.view, .record_max = RECORD_BYTES_MAX};
    ops->file = file;
    ops->directory = table_directory_of(file);
    self->discards_replies = !flags_read(flags);
    pipeline_init(&ops->pipeline, file, ops->directory->table, &ops->view.scan);
    int result = table_view_read(&ops->view, file);
    if (result >= 0 && (ops->view.scan.rows || ops->view.scan.limit || ops->view.view.follow))
        result = error_set(EINVAL, "row=, limit= and follow= do not apply to ops");
    if (result >= 0)
        return sink_open_handle(file, &self->sink, handle);
    close_ops(&self->sink);
    return result;
}

const NodeOps ops_file = {.open = open_ops};
