/*
 * Changing one table's shape. Each begin gives a copy to edit, and must be followed by its end,
 * even if it failed. The end commits the copy unless `result` is an error, and returns the outcome.
 */
#pragma once

#include "engine/lsm/catalog.h"

/* Takes the table's `maintenance`, asking a background compaction to give it up. */
void maintenance_begin(LsmTable *table);
void maintenance_end(LsmTable *table);

/* For the holder of `maintenance`. */
int edit_begin(LsmTable *table, Shape **draft);
int edit_end(LsmTable *table, Shape *draft, int result);

/*
 * For a user's command. It takes `maintenance` too, and first syncs the log, since a command must
 * not survive a power cut that earlier writes do not.
 */
int command_begin(LsmTable *table, Shape **draft);
int command_end(LsmTable *table, Shape *draft, int result);
