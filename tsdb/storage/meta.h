/*
 * The `meta` family: the settings and the catalog. meta.c has the layout of each kind of row. These
 * add to a batch; the caller holds the database's lock.
 */
#pragma once

#include "engine/table.h"
#include "tsdb/catalog/catalog.h"

#define META_FAMILY SLICE("meta")

/* Series have their times and `fields` stored together, in pages of this many ids. */
enum { SERIES_PAGE = 256 };

int meta_put_settings(Batch *batch, const Settings *settings, uint64_t journal_start);
int meta_put_measurement(Batch *batch, const Measurement *measurement);
int meta_delete_measurement(Batch *batch, const Measurement *measurement);
int meta_put_series(Batch *batch, const Catalog *catalog, const Series *series, Buffer *scratch);
int meta_delete_series(Batch *batch, uint32_t id);
int meta_put_series_page(Batch *batch, const Catalog *catalog, uint32_t page);

/* Deletes an extent that has no rows. */
int meta_put_extent(Batch *batch, const Measurement *measurement, const Extent *extent);

typedef struct Meta {
    Settings settings;
    uint64_t journal_start;
    Catalog *catalog;
    bool has_settings;
} Meta;

/* Takes in one row. They must come in key order, and are not trusted. */
int meta_read(Meta *meta, Slice key, Slice value);
