/* Stores on the test server, whose address is in CELLFS_HBASE. Any failure fails the test. */
#pragma once

#include "engine/hbase/hbase.h"
#include "engine/table.h"
#include "tests/unit/unit.h"

/* Every store of one process shows the same namespace, which is that process's own. */
HbaseOptions test_options(void);
Store *test_store(const HbaseOptions *options);

/* A new table with these families, separated by commas. */
Table *test_table(Store *store, const char *name, const char *families);
