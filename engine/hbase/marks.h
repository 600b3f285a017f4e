/*
 * Marks: how a table that cellfs created remembers Cell.verbatim, while its values stay plain for
 * other clients. They lie in a family that the mount does not show, and which also lets a table
 * exist before it has a family of its own. The mark of a version of F:Q is a version of the
 * qualifier "F:Q" there, with the same row and time:
 *
 *   0  hash of the value; zero to cancel an earlier mark   8 bytes
 *   8  a stamp, so that a new mark differs from the old    8
 *
 * The hash keeps a mark from applying to what another client puts in that version's place.
 */
#pragma once

#include "engine/hbase/results.h"

#define MARKS_FAMILY SLICE("_cellfs")

enum { MARK_SIZE = 16, MARK_VERSIONS = 100 };

/* False where the cell would read the same as a file either way. */
bool mark_is_needed(const Cell *cell);

/* Appends the qualifier of the marks of a column. */
void mark_qualifier(Slice family, Slice qualifier, Buffer *out);

/* The cell that `mark` is about, without its value. */
Cell mark_subject(const Cell *mark);

void mark_value(const Cell *cell, uint64_t stamp, char value[MARK_SIZE]);

/* Sets `verbatim` in those of a row's cells that are marked. */
void marks_apply(Cells marks, Cells cells);
