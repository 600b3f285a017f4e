/* Bringing a store's state back from its directory. */
#pragma once

#include "engine/lsm/repair.h"
#include "engine/lsm/state.h"

/*
 * Loads the manifest, or writes the first, and replays the log. With `inspector`, what is damaged
 * is reported to it and passed over; without, it is an error.
 */
int recover(LsmStore *store, Inspector *inspector);

/* An open store that has recovered in that way. */
int lsm_open_inspected(const LsmOptions *options, Inspector *inspector, Store **store);
