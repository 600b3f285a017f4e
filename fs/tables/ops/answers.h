/* Turning a stretch of requests to `ops` into their replies, on any thread. */
#pragma once

#include "fs/tables/ops/spool.h"
#include "fs/tables/table_view.h"

typedef enum AnswerKind { ANSWER_TEXT, ANSWER_GET, ANSWER_SCAN } AnswerKind;

/* What it takes to reply to one request. */
typedef struct Answer {
    AnswerKind kind;
    uint32_t len;       /* of the whole reply for a text, or of the row for a get */
    TableView *view;    /* for a scan; owned */
    Snapshot *snapshot; /* what a get or a scan reads */
    bool owns_snapshot; /* no later answer reads it */
} Answer;

/* All zeroes is an empty list. */
typedef struct AnswerList {
    VECTOR(Answer) answers;
    Buffer bytes; /* their texts and rows, end to end */
} AnswerList;

/* About how much work it is, in gets. */
static inline size_t answer_cost(const Answer *answer)
{
    enum { SCAN_COST = 8 };
    if (answer->kind != ANSWER_SCAN)
        return 1;
    return answer->view->scan.row_count ? answer->view->scan.row_count : SCAN_COST;
}

void answer_free(Answer *answer);

/*
 * Appends the replies; a get reads what `base` does of its row. One that fails is replied to with
 * the error, and the first such is returned.
 */
int answer_list_write(const AnswerList *list, const Scan *base, Spool *out);

/* Appends the reply "error", with this thread's latest message. */
void answer_append_error(Buffer *out, int result);
