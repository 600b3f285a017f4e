#include "fs/files/bulk.h"

#include "engine/base/hash.h"
#include "fs/core/caller.h"
#include "fs/core/tree.h"
#include "fs/files/intake.h"
#include "fs/files/text_file.h"
#include "fs/files/transcoder.h"
#include "fs/text/line_ends.h"
#include "fs/text/words.h"

#include <inttypes.h>

typedef struct Import {
    Handle handle;
    Intake intake;
    Transcoder transcoder;
    LineEnds line_ends;
    pid_t writer; /* the process that wrote last */
    bool writer_killed;
    bool has_failed;   /* a write did, and that should stay the latest word in `errors` */
    Failure broken;    /* what every write now fails with */
    uint64_t rejected; /* a hash of the last write, if it failed and began within a record */
} Import;

static Import *import_of(Handle *handle)
{
    return CONTAINER_OF(handle, Import, handle);
}

/* ---- Writes ---- */

static int import_text(Import *import, Slice text)
{
    if (import->intake.sink->ops->takes_bare_cr)
        text = line_ends_convert(&import->line_ends, text);
    return intake_feed(&import->intake, text);
}

static int import_encoded(Import *import, Slice bytes)
{
    Buffer text = {0};
    Failure failure = {0};
    failure_keep(&failure, transcoder_feed(&import->transcoder, bytes, &text));
    int result = import_text(import, buffer_slice(&text));
    buffer_free(&text);
    if (result < 0 || !failure.result)
        return result;
    import->intake.sink->broken = true;
    return intake_refuse(&import->intake, failure_raise(&failure));
}

static bool is_between_records(const Import *import)
{
    return !import->intake.pending.len && !import->transcoder.rest.len &&
           !import->intake.discarding;
}

static uint64_t hash_start(Slice bytes)
{
    size_t len;
    return hash_bytes(text_first_line(bytes, &len)) | 1;
}

static int write_records(Handle *handle, uint64_t offset, Slice bytes)
{
    (void)offset;
    Import *import = import_of(handle);
    /* A library that retries a failed write would start with the end of a record. */
    if (import->rejected && import->rejected == hash_start(bytes))
        failure_keep(&import->broken, error_set(EINVAL, "a failed write was repeated"));
    if (import->broken.result < 0) {
        error_clear(); /* it was logged when it happened */
        return import->broken.result;
    }
    import->writer = caller_current()->pid;
    import->writer_killed = false;
    bool began_between = is_between_records(import);
    int result =
        import->transcoder.converter ? import_encoded(import, bytes) : import_text(import, bytes);
    import->has_failed |= result < 0;
    import->rejected = result < 0 && !began_between ? hash_start(bytes) : 0;
    if (result < 0 && (import->intake.sink->broken || !is_between_records(import)))
        failure_keep(&import->broken, result);
    return result;
}

/* ---- The end ---- */

static void drop_killed_writers_record(Import *import)
{
    error_describe("line %" PRIu64 ": the writer was killed part-way through this record, which "
                   "was not stored",
                   import->intake.line);
    node_report(import->intake.file);
    import->intake.file->tree->records_refused++;
    import->transcoder.rest.len = 0;
    intake_drop_pending(&import->intake);
}

static int flush_records(Handle *handle)
{
    Import *import = import_of(handle);
    if (!import->intake.pending.len || import->broken.result < 0 || !caller_is_dying())
        return 0;
    /* Another process may only share the descriptor, with the writer still at work. */
    import->writer_killed = true;
    if (caller_current()->pid == import->writer)
        drop_killed_writers_record(import);
    return 0;
}

static int import_last_record(Import *import)
{
    if (import->transcoder.rest.len)
        return intake_refuse(&import->intake,
                             error_set(EILSEQ, "the input ends inside a character"));
    if (!import->intake.pending.len)
        return 0;
    if (import->writer_killed) {
        drop_killed_writers_record(import);
        return 0;
    }
    import->intake.sink->unterminated = true;
    return intake_feed(&import->intake, SLICE("\n"));
}

static int settle_records(Handle *handle)
{
    Import *import = import_of(handle);
    Sink *sink = import->intake.sink;
    if (import->broken.result >= 0 && import_last_record(import) < 0) {
        node_report(import->intake.file);
        import->has_failed = true;
    }
    if (import->intake.skipped) {
        error_describe("%" PRIu64 " bad record%s skipped", import->intake.skipped,
                       import->intake.skipped == 1 ? " was" : "s were");
        node_report(import->intake.file);
    }
    return !import->has_failed && sink->ops->finish ? sink->ops->finish(sink) : 0;
}

static ssize_t read_replies(Handle *handle, const ReadRequest *request)
{
    Sink *sink = import_of(handle)->intake.sink;
    return sink->ops->read ? sink->ops->read(sink, request) : 0;
}

static void close_import(Handle *handle)
{
    Import *import = import_of(handle);
    import->intake.sink->ops->close(import->intake.sink);
    transcoder_close(&import->transcoder);
    line_ends_free(&import->line_ends);
    intake_free(&import->intake);
    free(import);
}

static const HandleOps import_ops = {
    .read = read_replies,
    .write = write_records,
    .flush = flush_records,
    .settle = settle_records,
    .close = close_import,
};

int sink_open_handle(Node *file, Sink *sink, Handle **handle)
{
    Import *import = NEW(Import);
    import->handle = (Handle){&import_ops, .is_stream = sink->ops->read != NULL};
    import->intake = (Intake){file, sink, .line = 1};
    Slice encoding = sink->view->encoding;
    int result = encoding.len ? transcoder_open(&import->transcoder, encoding.data) : 0;
    if (result < 0)
        close_import(&import->handle);
    else
        *handle = &import->handle;
    return result;
}

int bulk_open(Node *file, int flags, Handle **handle)
{
    if (!flags_write(flags)) {
        *handle = text_handle_new(file, &(Buffer){0});
        return 0;
    }
    Sink *sink;
    int result = CONTAINER_OF(file->ops, const BulkFile, ops)->open_sink(file, &sink);
    return result < 0 ? result : sink_open_handle(file, sink, handle);
}
