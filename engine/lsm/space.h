/*
 * Keeping the disk from filling. Getting space back takes space: for the log of the deletes, and
 * for the flush and the compaction that carry them out. So puts are refused while some is left.
 */
#pragma once

#include "engine/lsm/state.h"

/* Counts `bytes` of puts against the free space; -ENOSPC if none can be made for them. */
int space_admit(LsmStore *store, size_t bytes);

/* Sets aside a little room in a file, which a manifest can take if others fill the disk. */
void space_set_aside(LsmStore *store);

/* Frees that room; false if there was none. It is set aside again when puts are next admitted. */
bool space_spend_reserve(LsmStore *store);
