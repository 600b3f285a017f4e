/* The catalog: which tables there are and in what shape, in memory and in the manifest alike. */
#pragma once

#include "engine/lsm/manifest.h"
#include "engine/lsm/state.h"

/* A table that is not yet in the catalog. */
LsmTable *lsm_table_new(LsmStore *store, TableSpace space, Slice name, const Shape *shape);

/* A reference to the table's current shape; -ENOENT once it is dropped. */
int catalog_shape(LsmTable *table, Shape **shape);
int catalog_shape_locked(LsmTable *table, Shape **shape); /* for the holder of `lock` */

/* The table of that name, or NULL. The caller holds `cataloguing` or `lock`. */
LsmTable *catalog_find(const LsmStore *store, TableSpace space, Slice name);

/* References to all tables. */
TableList catalog_tables(LsmStore *store);
void table_list_free(TableList *tables);

/* The catalog as a manifest. The caller holds `cataloguing`, which keeps the names valid. */
Manifest catalog_manifest(LsmStore *store);

typedef struct Change {
    LsmTable *table; /* is added to the catalog if it is not there */
    Shape *shape;    /* an edited copy, or NULL to drop the table */
} Change;

/*
 * Makes the changes durable, then visible; the caller holds `cataloguing`. The shapes are taken
 * over even on failure. With `flushed`, the changes hold the frozen generation, whose reference
 * passes to the caller.
 */
int catalog_commit(LsmStore *store, const Change *changes, size_t count,
                   const LogPosition *flushed);

/* Adds a table. `shape` is taken over. */
int catalog_add(LsmStore *store, TableSpace space, Slice name, Shape *shape);
