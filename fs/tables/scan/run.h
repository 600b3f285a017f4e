/*
 * One pass of a format over a scan's cells. A large one is cut into pieces by key, which as many
 * threads as there are cores work on, while their output is taken in order.
 */
#pragma once

#include "fs/core/tree.h"
#include "fs/tables/scan/records.h"
#include "fs/tables/scan/row_writer.h"

typedef enum RunKind { RUN_COUNT, RUN_SURVEY, RUN_WRITE } RunKind;

/* All that it points to must outlive the run. */
typedef struct RunPlan {
    Tree *tree;
    const TableView *view;
    Snapshot *snapshot; /* either this, with its bound, */
    ScanBound bound;
    const CellList *cells; /* or these */
    const RowFormat *format;
    RowWriter *writer; /* is told what a survey finds, and tells the writing what that was */
} RunPlan;

typedef struct Run Run;

Run *run_start(const RunPlan *plan, RunKind kind);

/* Appends some output, if it is that kind, and adds to `*rows`. 1 if there is more, else 0. */
int run_continue(Run *run, Buffer *out, uint64_t *rows);

void run_stop(Run *run); /* accepts NULL */
