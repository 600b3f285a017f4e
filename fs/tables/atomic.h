/*
 * Changes that depend on a cell's value. Each reads it, and writes only if it is still the same,
 * or tries again; so they are atomic on any back end, among any number of mounts.
 */
#pragma once

#include "engine/table.h"

/* In each, `place` gives the row, family and qualifier. */

/* Adds to a counter, which starts at 0, and sets `*count` to the sum. */
int cell_increment(Store *store, Table *table, const Cell *place, int64_t amount, int64_t *count);

/* Adds bytes to the end of the cell's file. If the newest version has the time `*time`, it is
 * replaced; else a new one is made, and `*time` becomes its time. */
int cell_append(Table *table, const Cell *place, Slice bytes, int64_t *time);

/* Moves the value to another column of the row, where it has the time `*time`. */
int cell_move(Table *table, const Cell *place, const Cell *target, int64_t *time);

/* A check that the cell is as table_get() found it. */
static inline Check check_unchanged(const Cell *cell, bool found)
{
    return (Check){cell->row, cell->family, cell->qualifier, .absent = !found,
                   .value = cell->value};
}
