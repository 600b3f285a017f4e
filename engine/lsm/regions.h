/* Keeping count of where a table's writes go. */
#pragma once

#include "engine/lsm/state.h"

/* Counts the batch's mutations against their regions. The caller holds `writing`. */
void regions_count_writes(LsmTable *table, const Shape *shape, const Batch *batch);
