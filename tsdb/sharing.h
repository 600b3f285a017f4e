/*
 * A database in a store that other mounts use too. Its table is then a leased one (engine/leased/):
 * a mount claims it before any change, and otherwise catches up with the writer as it reads.
 *
 * On a store of one's own these do nothing. Unless it says otherwise, call each with no lock held.
 */
#pragma once

#include "tsdb/state.h"

/* Takes `table` over, and sets the database's own. */
void sharing_open(Database *database, Table *table);

/* Brings the database to within half a second of its writer. -ENOENT if another has dropped it. */
int sharing_refresh(Database *database);

/* Makes this mount the writer, for a user's sake. -EBUSY names the one in the way. */
int sharing_claim(Database *database);

/* Likewise for background work, if no other mount is looking after it. */
void sharing_volunteer(Database *database);

/* After background work. */
int sharing_rest(Database *database);

/* Lets another mount write at once. */
int sharing_release(Database *database);

/* With any locks held: -EBUSY unless this mount is the writer. */
int sharing_check_claimed(Database *database);

/* For database_load(): what to load from, and, under the lock, that it has been loaded. */
int sharing_snapshot(Database *database, Snapshot **snapshot);
void sharing_adopt(Database *database);
