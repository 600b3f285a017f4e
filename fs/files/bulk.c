#include "fs/files/bulk.h"

#include "engine/base/hash.h"
#include "fs/core/caller.h"
#include "fs/core/tree.h"
#include "fs/files/text_file.h"
#include "fs/files/transcoder.h"
#include "fs/text/utf8.h"
#include "fs/text/words.h"

#include <inttypes.h>

/* With bad=skip, so many are logged at once and then one a second; all are counted. */
enum { LOGGED_BURST = 20 };

/* How long to wait for the end of a record that is already known to be bad. */
#define BAD_RECORD_MAX MIB

typedef struct Import {
    Handle handle;
    Node *file;
    Sink *sink;
    Transcoder transcoder;

    Buffer pending;   /* the start of a record that is not yet whole */
    size_t validated; /* how much of that is known to be UTF-8 */
    size_t charged;
    bool discarding; /* the rest of a line that was too long */
    uint64_t line;   /* the number of the line that `pending` starts on */
    pid_t writer;    /* the process that wrote last */
    bool writer_killed;
    bool has_failed;   /* a write did, and that should stay the latest word in `errors` */
    Failure broken;    /* what every write now fails with */
    uint64_t rejected; /* a hash of the last write, if it failed and began within a record */

    uint64_t skipped;
    int64_t last_logged;
} Import;

/* One pass over whole lines. */
typedef struct Pass {
    Slice text;
    size_t at;      /* the start of the next record */
    size_t valid;   /* the end of the lines from there on that are UTF-8 */
    size_t counted; /* newlines before this are in Import.line */
    uint64_t taken;
} Pass;

static Import *import_of(Handle *handle)
{
    return CONTAINER_OF(handle, Import, handle);
}

static void find_valid_lines(Pass *pass, size_t from)
{
    size_t valid = from + utf8_valid_length(slice_skip(pass->text, from));
    pass->valid = MAX(pass->at, text_whole_lines(slice_head(pass->text, valid)).len);
}

static void count_lines(Import *import, Pass *pass)
{
    import->line += count_newlines(slice_skip(slice_head(pass->text, pass->at), pass->counted));
    pass->counted = pass->at;
}

/* The length of the first record, or 0 if it is incomplete. */
static size_t measure(Sink *sink, Slice text)
{
    if (sink->ops->measure)
        return sink->ops->measure(sink, text);
    size_t len;
    text_first_line(text, &len);
    return len;
}

/* ---- Bad records ---- */

static bool is_fault_of_record(int result)
{
    return result != -EIO && result != -ENOSPC && result != -EDQUOT && result != -EROFS &&
           result != -EINTR && result != -ESTALE && result != -ETIMEDOUT && result != -ENOBUFS;
}

/* Puts the line in the message. Returns 0 if the record is to be skipped, else `result`. */
static int refuse_record(Import *import, int result)
{
    Tree *tree = import->file->tree;
    result = error_wrap(result, "line %" PRIu64, import->line);
    tree->records_refused++;
    if (!import->sink->view->skip_bad || import->sink->broken || !is_fault_of_record(result))
        return result;
    int64_t now = clock_steady(store_clock(tree->store));
    if (import->skipped++ < LOGGED_BURST || now - import->last_logged >= SECOND) {
        node_report(import->file);
        import->last_logged = now;
    }
    return 0;
}

static int refuse_length(const Sink *sink)
{
    return error_set(EFBIG,
                     "the record is longer than the limit of %zu MiB; look for an open quote",
                     sink->record_max / MIB);
}

static int refuse_encoding(void)
{
    return error_set(EILSEQ, "it is not UTF-8 text; name its encoding with a view such as "
                             "encoding=windows-1252 or encoding=utf-16");
}

/* ---- Parsing ---- */

/* As SinkOps.parse(), with the checks that formats share. */
static int parse_record(Sink *sink, Pass *pass, size_t *used)
{
    Slice input = slice_skip(slice_head(pass->text, pass->valid), pass->at);
    if (input.len && *input.data == *UTF8_BOM.data && slice_starts_with(input, UTF8_BOM)) {
        pass->at += UTF8_BOM.len;
        input = slice_skip(input, UTF8_BOM.len);
    }
    if (input.len > sink->record_max && (*used = measure(sink, input)) > sink->record_max)
        return refuse_length(sink);
    *used = 0;
    int state = input.len ? sink->ops->parse(sink, input, used) : RECORD_INCOMPLETE;
    if (state != RECORD_INCOMPLETE)
        return state;
    Slice rest = slice_skip(pass->text, pass->at);
    bool is_text = pass->valid == pass->text.len;
    if (!is_text && (*used = measure(sink, rest)))
        return refuse_encoding();
    if (rest.len <= (is_text ? sink->record_max : BAD_RECORD_MAX) && !sink->unterminated)
        return RECORD_INCOMPLETE;
    /* Where the record ends is unknown. Only bad=skip guesses, that it is one line. */
    measure(sink, rest); /* which lets the sink forget it */
    *used = 0;
    sink->broken |= !sink->view->skip_bad;
    if (!is_text)
        return refuse_encoding();
    if (sink->unterminated)
        return error_set(EINVAL, "the input ends inside quotes; close them");
    return refuse_length(sink);
}

/* Stops at an incomplete record, or just after one that fails the write. */
static int parse_records(Import *import, Pass *pass)
{
    while (pass->at < pass->text.len) {
        size_t used = 0;
        int state = parse_record(import->sink, pass, &used);
        if (state == RECORD_INCOMPLETE)
            break;
        pass->taken += state == RECORD_TAKEN;
        if (state >= 0) {
            pass->at += used;
            continue;
        }
        if (!used)
            text_first_line(slice_skip(pass->text, pass->at), &used);
        count_lines(import, pass);
        pass->at += used;
        int result = refuse_record(import, state);
        if (result < 0)
            return result;
        if (pass->at > pass->valid)
            find_valid_lines(pass, pass->at);
    }
    return 0;
}

/* Moves past the records that a failed write leaves out. */
static void skip_records(Sink *sink, Pass *pass)
{
    for (size_t len = 1; len && pass->at < pass->text.len; pass->at += len)
        len = measure(sink, slice_skip(pass->text, pass->at));
}

/* Stores the whole records in `text`, and sets `*used` to their length. */
static int import_records(Import *import, Slice text, size_t *used)
{
    Sink *sink = import->sink;
    Pass pass = {.text = text_whole_lines(text)};
    find_valid_lines(&pass, import->validated);
    Failure failure = {0};
    failure_keep(&failure, parse_records(import, &pass));
    int result = sink->ops->commit(sink);
    if (result >= 0)
        import->file->tree->records_stored += pass.taken;
    if (failure.result < 0)
        skip_records(sink, &pass);
    count_lines(import, &pass);
    *used = pass.at;
    import->validated = pass.valid - MIN(pass.at, pass.valid);
    return result < 0 ? result : failure_raise(&failure);
}

/* ---- Writes ---- */

static void drop_pending(Import *import)
{
    Slice lines = text_whole_lines(buffer_slice(&import->pending));
    if (lines.len)
        measure(import->sink, lines);
    import->line += count_newlines(lines);
    import->pending.len = 0;
    import->validated = 0;
}

/* Refuses early what could only be found wrong at the end, when no write is left to fail. */
static int check_pending(Import *import, size_t added)
{
    Slice pending = buffer_slice(&import->pending);
    if (pending.len > import->sink->record_max) {
        int result = refuse_record(import, refuse_length(import->sink));
        if (result < 0)
            return result;
        import->discarding = !slice_ends_with(pending, SLICE("\n"));
        drop_pending(import);
    } else if (import->line == 1 && pending.len > 1 && added >= pending.len) {
        if (memchr(pending.data, '\r', pending.len - 1) && !memchr(pending.data, '\n', pending.len))
            return error_set(EINVAL,
                             "line 1: lines end in CR alone; convert them with tr '\\r' '\\n'");
    }
    return 0;
}

/* `added` is the end of `text` that is new. */
static int import_text(Import *import, Slice text, size_t added)
{
    Buffer *pending = &import->pending;
    size_t used = 0;
    int result = 0;
    if (added && memchr(text.data + text.len - added, '\n', added))
        result = import_records(import, text, &used);
    if (pending->len)
        buffer_consume(pending, used);
    else
        buffer_append(pending, slice_skip(text, used));
    if (!pending->len && pending->capacity > 4 * MIB)
        buffer_free(pending);
    tree_charge(import->file->tree, &import->charged, pending->capacity);
    return result < 0 ? result : check_pending(import, added);
}

static int import_utf8(Import *import, Slice bytes)
{
    if (import->discarding) {
        Slice dropped;
        import->discarding = !slice_cut(&bytes, '\n', &dropped);
        import->line += !import->discarding;
    }
    if (!import->pending.len)
        return import_text(import, bytes, bytes.len);
    buffer_append(&import->pending, bytes);
    return import_text(import, buffer_slice(&import->pending), bytes.len);
}

static int import_encoded(Import *import, Slice bytes)
{
    Buffer text = {0};
    Failure failure = {0};
    failure_keep(&failure, transcoder_feed(&import->transcoder, bytes, &text));
    int result = import_utf8(import, buffer_slice(&text));
    buffer_free(&text);
    if (result < 0 || !failure.result)
        return result;
    import->sink->broken = true;
    return refuse_record(import, failure_raise(&failure));
}

static bool is_between_records(const Import *import)
{
    return !import->pending.len && !import->transcoder.rest.len && !import->discarding;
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
        import->transcoder.converter ? import_encoded(import, bytes) : import_utf8(import, bytes);
    import->has_failed |= result < 0;
    import->rejected = result < 0 && !began_between ? hash_start(bytes) : 0;
    if (result < 0 && (import->sink->broken || !is_between_records(import)))
        failure_keep(&import->broken, result);
    return result;
}

/* ---- The end ---- */

static void drop_killed_writers_record(Import *import)
{
    error_describe("line %" PRIu64 ": the writer was killed part-way through this record, which "
                   "was not stored",
                   import->line);
    node_report(import->file);
    import->file->tree->records_refused++;
    import->transcoder.rest.len = 0;
    drop_pending(import);
}

static int flush_records(Handle *handle)
{
    Import *import = import_of(handle);
    if (!import->pending.len || import->broken.result < 0 || !caller_is_dying())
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
        return refuse_record(import, error_set(EILSEQ, "the input ends inside a character"));
    if (!import->pending.len)
        return 0;
    if (import->writer_killed) {
        drop_killed_writers_record(import);
        return 0;
    }
    import->sink->unterminated = true;
    return import_utf8(import, SLICE("\n"));
}

static int settle_records(Handle *handle)
{
    Import *import = import_of(handle);
    Sink *sink = import->sink;
    if (import->broken.result >= 0 && import_last_record(import) < 0) {
        node_report(import->file);
        import->has_failed = true;
    }
    if (import->skipped) {
        error_describe("%" PRIu64 " bad record%s skipped", import->skipped,
                       import->skipped == 1 ? " was" : "s were");
        node_report(import->file);
    }
    return !import->has_failed && sink->ops->finish ? sink->ops->finish(sink) : 0;
}

static ssize_t read_replies(Handle *handle, const ReadRequest *request)
{
    Sink *sink = import_of(handle)->sink;
    return sink->ops->read ? sink->ops->read(sink, request) : 0;
}

static void close_import(Handle *handle)
{
    Import *import = import_of(handle);
    import->sink->ops->close(import->sink);
    transcoder_close(&import->transcoder);
    tree_charge(import->file->tree, &import->charged, 0);
    buffer_free(&import->pending);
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
    import->file = file;
    import->sink = sink;
    import->line = 1;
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
        *handle = text_handle_new(&(Buffer){0});
        return 0;
    }
    Sink *sink;
    int result = CONTAINER_OF(file->ops, const BulkFile, ops)->open_sink(file, &sink);
    return result < 0 ? result : sink_open_handle(file, sink, handle);
}
