/*
 * The versions of cells whose names have just gone, in case a program is only replacing the file.
 *
 * vim saves by renaming a file away and making it again, so a renamed cell's history returns to
 * whoever makes that name within a minute. tar unlinks a file and at once creates it with O_EXCL,
 * so a removed cell's history returns only to that same process, doing just that.
 */
#pragma once

#include "engine/table.h"
#include "fs/core/tree.h"

#include <glib.h>

typedef struct History {
    GList link;
    Table *table;   /* retained */
    Batch versions; /* puts, newest first */
    int64_t expiry;
    size_t charged;
} History;

typedef struct Histories {
    Tree *tree;
    pthread_mutex_t lock;
    GQueue renamed; /* oldest first */
    size_t renamed_bytes;
    History *removed; /* only the latest */
    pid_t remover;
} Histories;

void histories_init(Histories *histories, Tree *tree);
void histories_free(Histories *histories);

/* The table was emptied or dropped. */
void histories_forget(Histories *histories, const Table *table);

/* Sets `*history` to the cell's versions, or to NULL if it has none. -E2BIG if they are too many
 * bytes to hold. */
int history_read(Tree *tree, Table *table, const Cell *place, History **history);
void history_free(Tree *tree, History *history); /* accepts NULL */

/* Puts the versions back unless the cell has any, and frees them. 1 if it did, else 0. */
int history_restore(Tree *tree, History *history); /* accepts NULL */

/* These take the history over, and accept NULL. */
void histories_keep_renamed(Histories *histories, History *history);
void histories_keep_removed(Histories *histories, History *history, pid_t remover);

/* The history that returns to a cell that is being made, or NULL. `exclusive_creator` is the
 * process, if it used O_EXCL, or else 0. */
History *histories_take(Histories *histories, const Table *table, const Cell *place,
                        pid_t exclusive_creator);
