/* Stores on the test server, whose address is in CELLFS_HBASE. Any failure fails the test. */
#pragma once

#include "engine/hbase/hbase.h"
#include "engine/table.h"
#include "tests/unit/unit.h"

/* Every store of one process shows the same namespace, which is that process's own. */
HbaseOptions fixture_options(void);
Store *fixture_open(const HbaseOptions *options);

/* A new table with these families, separated by commas. */
Table *fixture_table(Store *store, const char *name, const char *families);
