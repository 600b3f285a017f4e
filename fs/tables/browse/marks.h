/*
 * Names under rows/ and versions/ that exist without data: directories made by mkdir, and cells
 * that are open and not yet written. They are kept in memory only. Any thread may call these.
 */
#pragma once

#include "engine/scan.h"
#include "fs/core/caller.h"
#include "fs/tables/browse/key_path.h"

#include <glib.h>

typedef struct Marks {
    pthread_mutex_t lock;
    Event removed;
    GTree *paths; /* a set of KeyPaths, each directly before those below it */
} Marks;

void marks_init(Marks *marks);
void marks_free(Marks *marks);

void marks_add(Marks *marks, const KeyPath *path);
void marks_remove(Marks *marks, const KeyPath *path);

/* A cell now holds data. Its directories stay marked too, unless there are very many marks. */
void marks_settle(Marks *marks, const KeyPath *cell);

/* Removes the marks in every row whose key the scan admits. */
void marks_remove_rows(Marks *marks, const Scan *scan);
void marks_remove_row(Marks *marks, Slice row);
void marks_remove_family(Marks *marks, Slice family);

/* Whether the path, or one below it, is marked. */
bool marks_reach(Marks *marks, const KeyPath *path);

/* Sets `key` to the first child of `path` that a mark reaches, or unless `first`, to the first
 * after `key`. False if there is none. */
bool marks_next_child(Marks *marks, const KeyPath *path, bool first, Buffer *key);

/* Waits for the path's mark to go; false if it has not by the deadline. */
bool marks_await_removal(Marks *marks, const KeyPath *path, int64_t deadline);
