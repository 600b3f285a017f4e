/* Finding what a Selector names in the catalog. The caller holds the database's lock. */
#pragma once

#include "tsdb/catalog/catalog.h"

/* These refuse a name that is unknown, and say which are known. */
int select_measurement(const Catalog *catalog, Slice name, Measurement **measurement);
int select_key(const Measurement *measurement, Slice name, TagKey **key);
int select_field(const Measurement *measurement, Slice name, Field **field);

/* Appends the series that pass the selector's filters, by id. With NULL, all of them. */
int select_series(const Catalog *catalog, const Measurement *measurement, const Selector *selector,
                  SeriesList *series);

/* 1 if the series passes the selector's filters, else 0. */
int select_test(const Catalog *catalog, const Series *series, const Selector *selector);
