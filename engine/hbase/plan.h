/*
 * A batch, restated so that HBase does with it what the embedded engine would.
 *
 * HBase orders a row's changes by their times, not by their places in a request, and its times are
 * whole milliseconds. So a plan drops the puts that the batch goes on to delete, dates every
 * change, and where that cannot give the right order, leaves a change for a later round. A row's
 * changes within one round are atomic, and nearly every batch has only one round.
 */
#pragma once

#include "engine/base/arena.h"
#include "engine/hbase/edits.h"
#include "engine/hbase/query.h"

/* In place of a time: the region server picks it. */
#define TIME_OF_SERVER INT64_C(-2)

/*
 * With NEW_VERSION_BEHAVIOR, HBase mishandles the empty qualifier: a family's delete misses it, and
 * a delete of its own makes scans and flushes throw, unless one such delete comes first in the row.
 * With this time it does, and as a delete there affects only earlier writes, it hides nothing else.
 */
#define TIME_FIRST_IN_ROW (INT64_MAX - 1)

typedef struct Change {
    MutationKind kind;
    Cell cell;     /* its time is in milliseconds */
    bool of_marks; /* it is not the cell that changes, but its mark */
    uint32_t round;
} Change;

typedef struct Changes {
    const Change *items;
    size_t count;
} Changes;

typedef struct Plan {
    HbaseTable *table;
    Descriptor *descriptor;
    Batch *batch;
    VECTOR(Edit) edits;     /* in edit_order() */
    VECTOR(Change) changes; /* by round, then row */
    Arena names;            /* the qualifiers of changes that are not the batch's */
    bool with_marks;
    bool marks_all;   /* even puts that need no mark get one */
    int64_t now;      /* milliseconds, like the next three */
    int64_t earliest; /* for a put with TIME_AUTO */
    int64_t latest_put;
    int64_t latest_delete;
    bool careful;       /* rows are read before their puts are dated */
    size_t assigned_at; /* the position of the put whose time the batch reports */
    size_t final_at;    /* that of the batch's last mutation */
    LastPut last_put;   /* from the batch before */
    LastPut final_put;  /* for the batch after */
} Plan;

/* A bulk load is dated without reading its rows. */
static inline bool plan_is_bulk(const Plan *plan)
{
    return plan->batch->count > 256;
}

/* Checks the batch's families and sizes. Call plan_deinit() even if it fails. */
int plan_init(Plan *plan, HbaseTable *table, Batch *batch);
void plan_deinit(Plan *plan);

/* Looks at the rows as far as it must, then makes the changes and fills in the batch's times. */
int plan_make(Plan *plan);

/* Once the changes are made: leaves the next plan what it must know of them. */
void plan_note_written(const Plan *plan);

/* Tells the batch what time one of its puts has. */
void plan_fill_in_time(Plan *plan, const Edit *edit, int64_t milliseconds);
