/* An import from the inside. import.c takes and commits its points; naming.c finds, or makes, what
 * they name. */
#pragma once

#include "engine/base/error.h"
#include "tsdb/ingest/history.h"
#include "tsdb/state.h"

/* A measurement that this commit changes, and how to take that back. */
typedef struct Unsaved {
    Measurement *measurement;
    size_t fields_before;
    size_t series_before;
} Unsaved;

struct Ingest {
    Database *database;
    uint64_t dialect;
    History history;
    uint64_t overwrites;
    size_t charged; /* on the budget */

    /* The time for points that have none. */
    int64_t stamp;
    bool stamp_is_fresh;   /* it was taken during this commit */
    bool stamp_is_checked; /* it has been found good for this commit */
    int64_t stamped_at;    /* these two by the steady clock */
    int64_t stamp_used_at;
    int64_t nudges;

    /* From the first point to the commit. */
    bool holding;
    Failure refusal; /* of every point */
    Failure no_room; /* for new series; finding its cause takes a pass over the catalog */
    Catalog *catalog;
    int64_t now;
    int64_t oldest_accepted;
    Buffer rows;
    VECTOR(RowEffect) effects;
    VECTOR(Unsaved) unsaved;
    Batch batch;

    /* The next point's. */
    bool has_spelling;
    Spelling spelling;
    Series *recalled;
};

/* What a point names. */
typedef struct Subject {
    Measurement *measurement;
    Series *series; /* NULL if it is new */
} Subject;

/* Checks the point's names and sorts its tags. Either part of `subject` may be left NULL. */
int naming_find_subject(Ingest *ingest, Point *point, Subject *subject);

/* Makes what is missing of `subject`, and leaves the point's fields in `field_order`. If it fails
 * it has changed nothing. */
int naming_admit(Ingest *ingest, const Point *point, Subject *subject);

/* Adds what was made since the last commit to the batch. */
int naming_save(Ingest *ingest);

/* Ends the commit, and unless it was stored takes back what was made. */
void naming_finish(Ingest *ingest, bool stored);
