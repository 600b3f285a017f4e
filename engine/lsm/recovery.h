/* Bringing a store's state back from its directory. */
#pragma once

#include "engine/lsm/state.h"

/*
 * Loads the manifest, or writes the first, and replays the log. With `damage`, what is damaged is
 * reported there and passed over; without, it is an error.
 */
int recover(LsmStore *store, DamageReport *damage);

/* An open store that has recovered in that way. */
int lsm_open_reporting(const LsmOptions *options, DamageReport *damage, Store **store);
