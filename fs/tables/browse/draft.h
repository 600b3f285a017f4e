/*
 * A cell or a version that is open for writing.
 *
 * Writes gather in memory. A flush that follows new data publishes them, the first time as a new
 * version and afterwards in place of that one. A flush that follows only a truncation does not,
 * since the shell sends one before every `echo`; that waits for the last close.
 */
#pragma once

#include "fs/tables/table_directory.h"

typedef struct DraftOptions {
    int flags;       /* of open(2) */
    bool is_new;     /* there was no such file */
    int64_t time;    /* a version's own, or TIME_AUTO for a cell */
    Buffer contents; /* to start from; taken over */
} DraftOptions;

int draft_open(TableDirectory *directory, const Cell *place, DraftOptions *options,
               Handle **handle);

/* The cell has been removed: what is still written to it goes nowhere. False if none is open. */
bool drafts_abandon(TableDirectory *directory, const Cell *place);

/* Renames a cell, with the drafts that are open on it. */
int drafts_move_cell(TableDirectory *directory, const Cell *place, const Cell *target);
