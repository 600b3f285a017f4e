/*
 * Requests that wait to be carried out together: their reads from one snapshot, shared between two
 * threads if they are many, and then their writes as one batch. A read that one of those writes
 * could change sends the pipeline on its way first, so each sees every earlier write and no later.
 */
#pragma once

#include "engine/base/arena.h"
#include "fs/tables/ops/spool.h"
#include "fs/tables/table_view.h"

typedef enum QueuedKind { QUEUED_WRITE, QUEUED_GET, QUEUED_SCAN } QueuedKind;

typedef struct Queued {
    QueuedKind kind;
    Slice row;       /* for a get */
    TableView *view; /* for a scan; owned */
} Queued;

enum { WRITTEN_WORDS = 128 };

typedef struct Pipeline {
    Table *table;
    const Scan *base; /* what a get reads of its row */
    Spool replies;
    Spool helper_replies;

    VECTOR(Queued) queue;
    size_t read_cost;
    Arena keys;
    Batch batch;
    uint64_t written[WRITTEN_WORDS]; /* a Bloom filter of the batch's rows */
} Pipeline;

void pipeline_init(Pipeline *pipeline, Tree *tree, Table *table, const Scan *base);
void pipeline_free(Pipeline *pipeline);

int pipeline_get(Pipeline *pipeline, Slice row);

/* Takes the view over, even if it fails. */
int pipeline_scan(Pipeline *pipeline, TableView *view);

/* One request's changes to `row` have been added to `batch`. */
void pipeline_wrote(Pipeline *pipeline, Slice row);

/* Carries out what waits, and replies to each. If any fails, all are answered with the error, and
 * nothing is written. */
int pipeline_run(Pipeline *pipeline);

/* The reply "error", with this thread's latest message. */
void pipeline_reply_error(Pipeline *pipeline, int result);
