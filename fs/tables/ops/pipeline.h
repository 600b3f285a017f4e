/*
 * Requests that wait to be carried out together: their reads take one snapshot, and then their
 * writes are one batch. A read that one of those writes could change sends the pipeline on its way
 * first, so each sees every earlier write and no later.
 */
#pragma once

#include "fs/tables/ops/replies.h"

enum { WRITTEN_WORDS = 128 };

typedef struct Pipeline {
    Table *table;
    Replies replies; /* those of the waiting requests are staged */
    size_t read_cost;
    Batch batch;
    uint64_t written[WRITTEN_WORDS]; /* a Bloom filter of the batch's rows */
} Pipeline;

/* A get reads what `base` does of its row. */
void pipeline_init(Pipeline *pipeline, Node *file, Table *table, const Scan *base);
void pipeline_free(Pipeline *pipeline);

int pipeline_get(Pipeline *pipeline, Slice row);

/* Takes the view over, even if it fails. */
int pipeline_scan(Pipeline *pipeline, TableView *view);

/* One request's changes to `row` have been added to `batch`. */
void pipeline_wrote(Pipeline *pipeline, Slice row);

/* Carries out what waits. If the batch cannot be written, all are answered with the error. */
int pipeline_run(Pipeline *pipeline);

/* These reply to a request that was carried out by itself, after pipeline_run(). */
void pipeline_reply(Pipeline *pipeline, Slice text);
void pipeline_reply_error(Pipeline *pipeline, int result);
