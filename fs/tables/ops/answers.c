#include "fs/tables/ops/answers.h"

#include "fs/tables/scan/row_writer.h"
#include "fs/text/tsv.h"

typedef struct Answerer {
    const Scan *base;
    Spool *out;
    VersionNamer namer;
    Failure failure;

    /* The gets that share a snapshot are one multi-get. */
    SliceList rows;
    Scanner *gets;
    Cell ahead; /* its next cell, if `state` is 1 */
    int state;
    Failure get_failure;
} Answerer;

void answer_free(Answer *answer)
{
    if (answer->view)
        table_view_free(answer->view);
    free(answer->view);
    if (answer->owns_snapshot)
        snapshot_release(answer->snapshot);
}

void answer_append_error(Buffer *out, int result)
{
    buffer_append(out, SLICE("error "));
    tsv_append(out, slice_of(*error_message() ? error_message() : strerror(-result)));
    buffer_append_byte(out, '\n');
}

static void advance_gets(Answerer *self)
{
    self->state = scanner_next(self->gets, &self->ahead);
    if (self->state < 0)
        failure_keep(&self->get_failure, self->state);
}

/* Starts the multi-get of the answers from `first` on that share its snapshot. Returns their end.
 */
static const Answer *start_gets(Answerer *self, const Answer *first, const Answer *end,
                                const char *bytes)
{
    const Answer *answer = first;
    self->rows.count = 0;
    for (; answer < end && answer->snapshot == first->snapshot; bytes += answer++->len) {
        if (answer->kind == ANSWER_GET)
            vector_push(&self->rows, (Slice){bytes, answer->len});
    }
    Scan scan = *self->base;
    scan.rows = self->rows.items;
    scan.row_count = self->rows.count;
    self->get_failure.result = 0;
    self->state = scan.row_count ? snapshot_scan(first->snapshot, &scan, &self->gets) : 0;
    failure_keep(&self->get_failure, self->state);
    if (self->gets)
        advance_gets(self);
    return answer;
}

static int write_get(Answerer *self, Slice row)
{
    int result = 0;
    for (bool more = self->state > 0 && slice_equal(self->ahead.row, row); more;) {
        if (result >= 0) {
            tsv_append_cell(&self->out->tail, &self->ahead, &self->namer);
            result = spool_settle(self->out);
        }
        advance_gets(self);
        more = self->state > 0 && !self->ahead.starts_row;
    }
    return self->state < 0 ? failure_raise(&self->get_failure) : result;
}

static int write_scan(Answerer *self, const Answer *answer)
{
    Scanner *scanner = NULL;
    int result = snapshot_scan(answer->snapshot, &answer->view->scan, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;) {
        tsv_append_cell(&self->out->tail, &cell, &self->namer);
        result = spool_settle(self->out);
    }
    scanner_close(scanner);
    return result;
}

static void write_answer(Answerer *self, const Answer *answer, Slice bytes)
{
    if (answer->kind == ANSWER_TEXT) {
        buffer_append(&self->out->tail, bytes);
        return;
    }
    uint64_t start = spool_end(self->out);
    int result = answer->kind == ANSWER_GET ? write_get(self, bytes) : write_scan(self, answer);
    if (result >= 0) {
        buffer_append(&self->out->tail, SLICE("ok\n"));
        return;
    }
    failure_keep(&self->failure, result);
    spool_rewind(self->out, start);
    answer_append_error(&self->out->tail, result);
}

int answer_list_write(const AnswerList *list, const Scan *base, Spool *out)
{
    Answerer self = {.base = base, .out = out};
    const char *bytes = list->bytes.len ? list->bytes.data : "";
    const Answer *end = list->answers.items + list->answers.count;
    for (const Answer *answer = list->answers.items; answer < end;) {
        const Answer *stop = start_gets(&self, answer, end, bytes);
        for (; answer < stop; bytes += answer++->len)
            write_answer(&self, answer, (Slice){bytes, answer->len});
        scanner_close(self.gets);
        self.gets = NULL;
    }
    vector_free(&self.rows);
    return failure_raise(&self.failure);
}
