#include "fs/files/intake.h"

#include "fs/core/tree.h"
#include "fs/text/utf8.h"
#include "fs/text/words.h"

#include <inttypes.h>

/* With bad=skip, so many are logged at once and then one a second; all are counted. */
enum { LOGGED_BURST = 20 };

/* How long to wait for the end of a record that is already known to be bad. */
#define BAD_RECORD_MAX MIB

/* One pass over whole lines. */
typedef struct Pass {
    Slice text;
    size_t at;      /* the start of the next record */
    size_t valid;   /* the end of the lines from there on that are UTF-8 */
    size_t counted; /* newlines before this are in Intake.line */
    uint64_t taken;
} Pass;

static void find_valid_lines(Pass *pass, size_t from)
{
    size_t valid = from + utf8_valid_length(slice_skip(pass->text, from));
    pass->valid = MAX(pass->at, text_whole_lines(slice_head(pass->text, valid)).len);
}

static void count_lines(Intake *intake, Pass *pass)
{
    intake->line += count_newlines(slice_skip(slice_head(pass->text, pass->at), pass->counted));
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

int intake_refuse(Intake *intake, int result)
{
    Tree *tree = intake->file->tree;
    result = error_wrap(result, "line %" PRIu64, intake->line);
    tree->records_refused++;
    if (!intake->sink->view->skip_bad || intake->sink->broken || !is_fault_of_record(result))
        return result;
    int64_t now = clock_steady(store_clock(tree->store));
    if (intake->skipped++ < LOGGED_BURST || now - intake->last_logged >= SECOND) {
        node_report(intake->file);
        intake->last_logged = now;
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
    return error_set(EILSEQ,
                     "it is not UTF-8 text, or has a NUL; name its encoding with a view such as "
                     "encoding=windows-1252 or encoding=utf-16");
}

/* ---- Parsing ---- */

/* As SinkOps.parse(), with the checks that formats share. */
static int parse_record(Sink *sink, Pass *pass, size_t *used)
{
    Slice input = slice_skip(slice_head(pass->text, pass->valid), pass->at);
    while (input.len && *input.data == *UTF8_BOM.data && slice_starts_with(input, UTF8_BOM)) {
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
static int parse_records(Intake *intake, Pass *pass)
{
    while (pass->at < pass->text.len) {
        size_t used = 0;
        int state = parse_record(intake->sink, pass, &used);
        if (state == RECORD_INCOMPLETE)
            break;
        pass->taken += state == RECORD_TAKEN;
        if (state >= 0) {
            pass->at += used;
            continue;
        }
        if (!used)
            text_first_line(slice_skip(pass->text, pass->at), &used);
        count_lines(intake, pass);
        pass->at += used;
        int result = intake_refuse(intake, state);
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
static int store_records(Intake *intake, Slice text, size_t *used)
{
    Sink *sink = intake->sink;
    Pass pass = {.text = text_whole_lines(text)};
    find_valid_lines(&pass, intake->validated);
    Failure failure = {0};
    failure_keep(&failure, parse_records(intake, &pass));
    int result = sink->ops->commit(sink);
    if (result >= 0)
        intake->file->tree->records_stored += pass.taken;
    if (failure.result < 0)
        skip_records(sink, &pass);
    count_lines(intake, &pass);
    *used = pass.at;
    intake->validated = pass.valid - MIN(pass.at, pass.valid);
    return result < 0 ? result : failure_raise(&failure);
}

/* ---- The stream ---- */

void intake_drop_pending(Intake *intake)
{
    Slice lines = text_whole_lines(buffer_slice(&intake->pending));
    if (lines.len)
        measure(intake->sink, lines);
    intake->line += count_newlines(lines);
    intake->pending.len = 0;
    intake->validated = 0;
}

/* Refuses early what could only be found wrong at the end, when no write is left to fail. */
static int check_pending(Intake *intake, size_t added)
{
    Slice pending = buffer_slice(&intake->pending);
    if (pending.len > intake->sink->record_max) {
        int result = intake_refuse(intake, refuse_length(intake->sink));
        if (result < 0)
            return result;
        intake->discarding = !slice_ends_with(pending, SLICE("\n"));
        intake_drop_pending(intake);
    } else if (!intake->sink->ops->takes_bare_cr && intake->line == 1 && pending.len > 1 &&
               added >= pending.len) {
        if (memchr(pending.data, '\r', pending.len - 1) && !memchr(pending.data, '\n', pending.len))
            return error_set(EINVAL,
                             "line 1: lines end in CR alone; convert them with tr '\\r' '\\n'");
    }
    return 0;
}

/* `added` is the end of `text` that is new. */
static int take_text(Intake *intake, Slice text, size_t added)
{
    Buffer *pending = &intake->pending;
    size_t used = 0;
    int result = 0;
    if (added && memchr(text.data + text.len - added, '\n', added))
        result = store_records(intake, text, &used);
    if (pending->len)
        buffer_consume(pending, used);
    else
        buffer_append(pending, slice_skip(text, used));
    if (!pending->len && pending->capacity > 4 * MIB)
        buffer_free(pending);
    tree_charge(intake->file->tree, &intake->charged, pending->capacity);
    return result < 0 ? result : check_pending(intake, added);
}

int intake_feed(Intake *intake, Slice bytes)
{
    if (intake->discarding) {
        Slice dropped;
        intake->discarding = !slice_cut(&bytes, '\n', &dropped);
        intake->line += !intake->discarding;
    }
    if (!intake->pending.len)
        return take_text(intake, bytes, bytes.len);
    buffer_append(&intake->pending, bytes);
    return take_text(intake, buffer_slice(&intake->pending), bytes.len);
}

void intake_free(Intake *intake)
{
    tree_charge(intake->file->tree, &intake->charged, 0);
    buffer_free(&intake->pending);
}
