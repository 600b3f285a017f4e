/* follow=yes: the cells put after a snapshot, as far as a scan's options admit them. */
#pragma once

#include "engine/table.h"
#include "fs/files/generated.h"
#include "fs/tables/scan/records.h"

typedef struct Follow Follow;

/* Takes the snapshot. `source` is woken at each write, and it and `scan` must outlive this. */
int follow_start(Tree *tree, Table *table, const Scan *scan, Source *source, Follow **follow,
                 Snapshot **snapshot);

/* Replaces `cells` with those put since the last call, as rows, at most `row_limit` of them. */
int follow_take(Follow *follow, uint64_t row_limit, CellList *cells);

void follow_stop(Follow *follow); /* accepts NULL */
