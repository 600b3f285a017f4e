/* Listing a table's regions, and splitting one that is empty. */
#include "engine/base/error.h"
#include "engine/hbase/admin.h"

/* Reads a THRegionLocation. Replicas are left out. */
static void decode_region(Decoder *in, RegionList *regions)
{
    Decoder location = decoder_of(thrift_skip(in, THRIFT_FIELD(0, THRIFT_STRUCT)));
    KeyRange range = {0};
    uint32_t replica = 0;
    thrift_find(&location, THRIFT_FIELD(2, THRIFT_STRUCT));
    for (ThriftField field; (field = thrift_field(&location));) {
        if (field == THRIFT_FIELD(3, THRIFT_BYTES))
            range.start = thrift_bytes(&location);
        else if (field == THRIFT_FIELD(4, THRIFT_BYTES))
            range.stop = thrift_bytes(&location);
        else if (field == THRIFT_FIELD(7, THRIFT_I32))
            replica = thrift_word(&location);
        else
            thrift_skip(&location, field);
    }
    if (location.failed)
        decoder_fail(in);
    else if (!replica)
        vector_push(regions,
                    (RegionInfo){.start = buffer_of(range.start), .stop = buffer_of(range.stop)});
}

int admin_regions(Table *table, RegionList *regions)
{
    Rpc rpc = {0};
    hbase_table_begin(hbase_table_of(table), &rpc, "getAllRegionLocations", RPC_READ);
    Decoder in;
    int result = hbase_table_finish(hbase_table_of(table), &rpc, &in);
    if (result == 0) {
        for (size_t left = thrift_list(&in, THRIFT_STRUCT); left && !in.failed; left--)
            decode_region(&in, regions);
        result = rpc_check_decoded(&in);
    }
    if (result < 0)
        region_list_free(regions);
    rpc_free(&rpc);
    return result;
}

static int check_empty(Admin *admin)
{
    Scanner *scanner = NULL;
    int result = hbase_scan(admin->table, &(Scan){.keys_only = true, .limit = 1}, &scanner);
    if (result == 0)
        result = scanner_next(scanner, &(Cell){0});
    scanner_close(scanner);
    if (result <= 0)
        return result;
    return error_set(ENOTSUP, "HBase's gateway splits a table only while it is empty; use `split` "
                              "in the HBase shell");
}

/* Appends the argument of createTable: the starts of the regions, old and new. */
static int encode_starts(const RegionList *regions, const Slice *keys, size_t count, Buffer *out)
{
    VECTOR(Slice) starts = {0};
    for (size_t i = 0; i < count; i++)
        vector_push(&starts, keys[i]);
    for (size_t i = 1; i < regions->count; i++)
        vector_push(&starts, buffer_slice(&regions->items[i].start));
    vector_sort(&starts, slice_order);
    ThriftList list = thrift_begin_list(out, 2, THRIFT_BYTES);
    size_t longest = 0;
    for (size_t i = 0; i < starts.count; i++) {
        if (i && slice_equal(starts.items[i], starts.items[i - 1]))
            continue;
        thrift_put_item(out, starts.items[i]);
        thrift_count(&list);
        longest = MAX(longest, starts.items[i].len);
    }
    vector_free(&starts);
    if (list.count >= TABLE_REGION_MAX)
        return error_set(EINVAL, "a table has at most %d regions", TABLE_REGION_MAX);
    /* A region's name holds its table's and its start, and is itself a row key. */
    return longest < KEY_MAX - KIB ? 0 : error_set(ENOTSUP, "a key is too long to start a region");
}

/* Writes are shut out before the last look, so that none can be lost with the old table. */
static int delete_if_empty(Admin *admin)
{
    int result = check_empty(admin);
    if (result == 0)
        result = admin_set_attribute(admin, SLICE("READONLY"), SLICE("true"));
    if (result < 0)
        return result;
    Failure failure = {0};
    failure_keep(&failure, check_empty(admin));
    if (!failure.result)
        failure_keep(&failure, admin_delete_table(admin));
    if (failure.result)
        admin_set_attribute(admin, SLICE("READONLY"), SLICE_EMPTY);
    return failure_raise(&failure);
}

/* The gateway takes split keys only with a new table, so an empty one is made again. */
int admin_split(Table *table, const Slice *keys, size_t count)
{
    if (!count)
        return error_set(ENOTSUP, "HBase's gateway cannot halve regions; use `split` in the HBase "
                                  "shell");
    Admin admin;
    RegionList regions = {0};
    Rpc create = {0};
    int result = admin_open(&admin, table);
    if (result == 0)
        result = admin_check_own(&admin, "regions");
    if (result == 0)
        result = admin_regions(table, &regions);
    if (result == 0) {
        Buffer *out = admin_begin(&create, admin.table->cluster, "createTable");
        buffer_append(out, buffer_slice(&admin.descriptor->encoded));
        result = encode_starts(&regions, keys, count, out);
    }
    if (result == 0)
        result = delete_if_empty(&admin);
    if (result == 0)
        result = rpc_finish(&create, NULL);
    rpc_free(&create);
    region_list_free(&regions);
    return admin_close(&admin, result);
}
