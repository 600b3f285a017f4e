/* What the put.* files share: one Batch for each write, and how columns are named. */
#pragma once

#include "fs/files/bulk.h"
#include "fs/tables/put/repeats.h"
#include "fs/tables/table_view.h"

/* The first member of each format's sink. */
typedef struct Put {
    Sink sink;
    Node *file;
    Table *table;
    TableView view;
    Batch batch;
    Buffer bare_family;    /* once a column has needed it */
    Slice checked_family;  /* the latest that was found declared */
    VECTOR(uint64_t) keys; /* a hash for each record in the batch that could overwrite another */
    Repeats repeats;
    Buffer scratch;
} Put;

/* Makes a sink of `size` bytes that starts with a Put. */
int put_open(Node *file, const SinkOps *ops, size_t size, Sink **sink);

static inline Put *put_of(Sink *sink)
{
    return CONTAINER_OF(sink, Put, sink);
}

int put_commit(Sink *sink);

/* Reports the records that overwrote others. `remedy` says how to keep them apart. */
int put_report_repeats(Put *put, const char *remedy);

void put_close(Sink *sink);

int put_check_family_slowly(Put *put, Slice family);

static inline int put_check_family(Put *put, Slice family)
{
    return family.len && slice_equal(family, put->checked_family)
               ? 0
               : put_check_family_slowly(put, family);
}

/* For CSV and JSON Lines: sets the cell's family and qualifier from "F:Q" or a bare "Q". They
 * point into `name`, or last as long as the sink. */
int put_parse_column(Put *put, Slice name, Cell *cell);

/* Epoch milliseconds or a time in words; TIME_AUTO if `text` is empty. */
int put_parse_time(Put *put, Slice text, int64_t *time);

/* The same for a time that ends its line, and so shows if that was cut. */
static inline int put_parse_final_time(Put *put, Slice text, int64_t *time)
{
    Slice decimals = text;
    Slice whole;
    slice_cut(&decimals, '.', &whole);
    int result = sink_check_cut(&put->sink, whole.len);
    return result < 0 ? result : put_parse_time(put, text, time);
}

/* Joins the values of the key's columns. The key lasts until the next call. */
int put_join_key(Put *put, const Slice *values, size_t count, Slice *key);

/* A record's cells have all been added to the batch. */
void put_note_record(Put *put, Slice key, int64_t time);

#define KEY_REMEDY "use the view key=COLUMN,COLUMN to name columns that tell them apart"
