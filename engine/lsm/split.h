/* Splitting regions that have grown too large. */
#pragma once

#include "engine/lsm/state.h"

/* Splits one region that is past the table's split_size; 0 if none is. Needs `maintenance`. */
int split_oversized(LsmTable *table);
