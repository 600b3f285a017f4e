/* The `journal` family: the rows (ingest/rows.h) of each commit in one cell, whose key is its
 * number in 8 bytes. */
#pragma once

#include "tsdb/state.h"

#define JOURNAL_FAMILY SLICE("journal")

int journal_put(Batch *batch, uint64_t number, Slice rows);

/* Deletes the cells from `start` up to `stop`. */
int journal_trim(Database *database, uint64_t start, uint64_t stop);

/* Adds the cells from `start` on to `head`, whose `journal_end` it sets. */
int journal_replay(Snapshot *snapshot, uint64_t start, Catalog *catalog, Head *head, int64_t now);

/* One cell of that. It is not trusted. */
int journal_replay_cell(Slice rows, Catalog *catalog, Head *head, int64_t now);
