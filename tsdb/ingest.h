/*
 * Writing points. An Ingest is one import, such as an open file: it takes points one by one and
 * stores them at each ingest_commit().
 *
 * From its first call until that commit it holds the database, so the two belong to one thread,
 * which must do nothing slow and use the database in no other way in between.
 */
#pragma once

#include "tsdb/database.h"

typedef struct Ingest Ingest;

typedef struct PointField {
    Slice name;
    ValueType type;
    Value value;
    Slice text; /* for a string, in place of `value` */
} PointField;

typedef struct Point {
    Slice measurement;
    Tag *tags; /* in any order, which ingest_add() changes; no value is empty */
    size_t tag_count;
    const PointField *fields;
    size_t field_count;
    bool timed; /* if not, it gets the time of the write */
    int64_t time;
} Point;

/* Imports with the same `dialect` must mean the same series by the same spelling; see below. */
int ingest_open(Database *database, Slice dialect, Ingest **ingest);

/*
 * Saves parsing the name of a series again. `spelling` is the text that the next point's
 * measurement and tags come from. If this returns true, that point need not have them.
 */
bool ingest_recall(Ingest *ingest, Slice spelling);

/* Takes all of the point or, if it fails, none. */
int ingest_add(Ingest *ingest, Point *point);

/* Stores the points taken since the last commit, or on failure forgets them. */
int ingest_commit(Ingest *ingest);

/* How many points have overwritten others of this import. It remembers a bounded number, the
 * latest and a sample of the rest, and sets `*at_least` if there were more. */
uint64_t ingest_overwrites(const Ingest *ingest, bool *at_least);

/* After a commit. Accepts NULL. */
void ingest_close(Ingest *ingest);
