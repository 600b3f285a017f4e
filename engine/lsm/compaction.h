/* Merging runs. The caller of each of these holds the table's `maintenance`. */
#pragma once

#include "engine/lsm/policy.h"
#include "engine/lsm/state.h"

/* Compacts the stack that most needs it. 1 if one did, else 0. */
int compact_neediest(LsmTable *table, Urge urge);

/* Compacts each stack of a family, or of all if `family` is empty. */
int compact_table(LsmTable *table, Slice family, CompactionKind kind);
