/*
 * Keeping `rm -r` out of a table that another client made.
 *
 * It arrives as one unlink after another, and carries on when one fails, so refusing the last
 * rmdir would save nothing. But first it lists the table's rows. A process that has done so is a
 * sweeper, and may remove nothing from that table; any other may remove the cells that it names.
 */
#pragma once

#include "fs/core/node.h"

#include <glib.h>
#include <pthread.h>

typedef struct Sweepers {
    pthread_mutex_t lock;
    GHashTable *processes; /* their ids */
    unsigned prune_at;
} Sweepers;

void sweepers_init(Sweepers *sweepers);
void sweepers_free(Sweepers *sweepers);

/* The caller is about to list `rows`, which is a table's rows/ or versions/. */
int sweepers_note_listing(Node *rows);

/* -EPERM if the caller may not remove this cell or version. */
int sweepers_check_removal(Node *file);
