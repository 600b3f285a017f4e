/* The cells that a scan wants of a range of rows, in order, across its families. */
#pragma once

#include "engine/lsm/read/family_reader.h"

/* A condition reads its column by itself, so that no row is held in memory until it is decided. */
typedef struct Test {
    const Condition *condition;
    FamilyReader reader;
} Test;

typedef struct RowReader {
    LsmSnapshot *snapshot; /* retained */
    const Pattern *match;
    bool keys_only;
    uint64_t rows_left; /* the owner may set this */

    VECTOR(FamilyReader) families;
    VECTOR(Test) tests;
    VECTOR(FamilyReader *) pending; /* those that have cells in the current row, last first */
    FamilyReader *current;          /* the one that gave the latest cell */

    Buffer stop;
    LocalCounter region_reads; /* of the region that it is in */
    bool counts_each_seek;
    Slice region_stop;
    size_t rows_seen;
} RowReader;

/* Ignores the scan's rows, range, limit and direction. Free the reader even after a failure. */
int row_reader_init(RowReader *reader, LsmSnapshot *snapshot, const Scan *scan);
void row_reader_free(RowReader *reader);

/* Each of these replaces what was left to read. */
int row_reader_seek(RowReader *reader, KeyRange range);
int row_reader_look_up(RowReader *reader, Slice row);

/* Finds which of the rows may exist. It ends the reading of what was left. */
int row_reader_screen(RowReader *reader, const Slice *rows, size_t count, Screen *screen);

/* Counts a lookup that a screen made needless. */
void row_reader_count(RowReader *reader, Slice row);

/* As scanner_next(). */
int row_reader_next(RowReader *reader, Cell *cell);

/* Sets `key` as CursorOps.step_back does, over all the sources; empty if none has such a key. */
int row_reader_step_back(RowReader *reader, Slice stop, Buffer *key);
