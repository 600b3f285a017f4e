/* Giving times to the puts that have none. */
#pragma once

#include "engine/lsm/state.h"

/* Replaces each TIME_AUTO with a time that makes that put its cell's newest. Needs `writing`. */
int stamp_batch(LsmTable *table, Batch *batch);
