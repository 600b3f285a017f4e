#include "tests/hbase/stores.h"

#include <inttypes.h>
#include <stdio.h>

HbaseOptions test_options(void)
{
    static char address[200];
    const char *server = getenv("CELLFS_HBASE");
    if (!server)
        fail_test("CELLFS_HBASE is not set; use ./run test hbase");
    if (!*address)
        snprintf(address, sizeof address, "%s/test%" PRId64, server, clock_wall(clock_system()));
    return (HbaseOptions){.address = address,
                          .clock = clock_system(),
                          .memory = 512 * MIB,
                          .timeout = 3 * MINUTE,
                          .cell_max = HBASE_CELL_MAX_DEFAULT};
}

Store *test_store(const HbaseOptions *options)
{
    Store *store = NULL;
    assert_ok(hbase_open(options, &store));
    return store;
}

Table *test_table(Store *store, const char *name, const char *families)
{
    Table *table = NULL;
    assert_ok(store_create_table(store, SPACE_TABLES, slice_of(name)));
    assert_ok(store_open_table(store, SPACE_TABLES, slice_of(name), &table));
    for (Slice rest = slice_of(families); rest.len;) {
        Slice family;
        slice_cut(&rest, ',', &family);
        assert_ok(table_add_family(table, family, &FAMILY_DEFAULTS));
    }
    return table;
}
