/* Making, changing and dropping tables. Only a user's command ever leads here. */
#include "engine/base/error.h"
#include "engine/hbase/cluster.h"
#include "engine/hbase/marks.h"

#include <glib.h>
#include <inttypes.h>

/* A change to one table, made in the light of its present descriptor. */
typedef struct Admin {
    HbaseTable *table;
    Descriptor *descriptor;
    Rpc rpc;
} Admin;

static int admin_open(Admin *admin, Table *table)
{
    *admin = (Admin){.table = hbase_table_of(table)};
    return hbase_table_refresh(admin->table, &admin->descriptor);
}

/* Sees that the next look at the schema asks HBase. Returns `result`. */
static int admin_close(Admin *admin, int result)
{
    HbaseTable *table = admin->table;
    pthread_mutex_lock(&table->cluster->lock);
    descriptor_release(table->descriptor);
    table->descriptor = NULL;
    table->described_at = clock_steady(clock_system());
    pthread_mutex_unlock(&table->cluster->lock);
    descriptor_release(admin->descriptor);
    rpc_free(&admin->rpc);
    return result;
}

/* Begins a call whose first argument is a struct. */
static Buffer *begin(Rpc *rpc, Cluster *cluster, const char *method)
{
    Buffer *out = rpc_begin(rpc, &cluster->gateways, method, RPC_ADMIN);
    thrift_begin_struct(out, 1);
    return out;
}

static Buffer *begin_on_table(Admin *admin, const char *method)
{
    Buffer *out = begin(&admin->rpc, admin->table->cluster, method);
    hbase_name_encode(&admin->table->name, out);
    return out;
}

static int run_on_table(Admin *admin, const char *method)
{
    begin_on_table(admin, method);
    return rpc_finish(&admin->rpc, NULL);
}

static int check_may_lose_data(const Admin *admin)
{
    const HbaseTable *table = admin->table;
    if (!admin->descriptor->schema.foreign || !table->table.store->traits.guards_foreign)
        return 0;
    return error_set(EPERM,
                     "cellfs did not create the table %s, so its data may be someone else's; "
                     "mount with -o drop_foreign to allow this",
                     QUOTE(slice_of(table->table.name)));
}

static int check_own(const Admin *admin, const char *what)
{
    if (!admin->descriptor->schema.foreign)
        return 0;
    return error_set(ENOTSUP, "cellfs changes the %s only of tables that it created", what);
}

/* ---- Tables ---- */

/* Appends a whole TColumnFamilyDescriptor. */
static void encode_marks_family(Buffer *out)
{
    Family marks = {.options.versions = MARK_VERSIONS};
    bytes_copy(marks.name, MARKS_FAMILY);
    family_encode_new(&marks, out);
    thrift_end_struct(out);
}

static int create_table(Cluster *cluster, const HbaseName *name, Rpc *rpc)
{
    Buffer *out = begin(rpc, cluster, "createTable");
    thrift_begin_struct(out, 1);
    hbase_name_encode(name, out);

    ThriftList families = thrift_begin_list(out, 2, THRIFT_STRUCT);
    encode_marks_family(out);
    thrift_count(&families);

    ThriftList attributes = thrift_begin_map(out, 3);
    thrift_put_pair(&attributes, SLICE(ATTRIBUTE_FORMAT), SLICE(DESCRIPTOR_FORMAT));
    thrift_end_struct(out);
    return rpc_finish(rpc, NULL);
}

int admin_create(Cluster *cluster, const HbaseName *name)
{
    Rpc rpc = {0};
    int result = create_table(cluster, name, &rpc);
    if (result == -ENOENT) {
        Buffer *out = begin(&rpc, cluster, "createNamespace");
        thrift_put_bytes(out, 1, name->namespace);
        thrift_end_struct(out);
        result = rpc_finish(&rpc, NULL);
        if (result == 0 || result == -EEXIST)
            result = create_table(cluster, name, &rpc);
    }
    rpc_free(&rpc);
    return result;
}

static int disable(Admin *admin)
{
    int result = run_on_table(admin, "disableTable");
    return result == -EAGAIN ? 0 : result; /* it was disabled already */
}

static int delete_table(Admin *admin)
{
    int result = disable(admin);
    return result < 0 ? result : run_on_table(admin, "deleteTable");
}

int admin_drop(Table *table)
{
    Admin admin;
    int result = admin_open(&admin, table);
    if (result == 0)
        result = check_may_lose_data(&admin);
    if (result == 0)
        result = delete_table(&admin);
    if (result == 0)
        cluster_forget(admin.table->cluster, admin.table);
    return admin_close(&admin, result);
}

static int truncate_table(Admin *admin)
{
    int result = disable(admin);
    if (result < 0)
        return result;
    thrift_put_bool(begin_on_table(admin, "truncateTable"), 2, true); /* keeps the regions */
    return rpc_finish(&admin->rpc, NULL);
}

int admin_erase(Table *table, Slice family, KeyRange range)
{
    Admin admin;
    int result = admin_open(&admin, table);
    bool every_row = !range.start.len && !range.stop.len;
    if (result == 0 && every_row)
        result = check_may_lose_data(&admin);
    if (result == 0 && every_row && !family.len) {
        result = truncate_table(&admin);
    } else if (result == 0) { /* HBase deletes no range but row by row */
        Column column = {.family = family, .whole_family = true};
        Scan scan = {.range = range, .columns = &column, .column_count = family.len ? 1 : 0};
        result = table_delete_matching(table, &scan, &(uint64_t){0});
    }
    return admin_close(&admin, result);
}

/* An empty value removes it. */
static int set_attribute(Admin *admin, Slice key, Slice value)
{
    Buffer *out = begin(&admin->rpc, admin->table->cluster, "modifyTable");
    descriptor_encode_with(admin->descriptor, key, value, out);
    thrift_end_struct(out);
    return rpc_finish(&admin->rpc, NULL);
}

/* Frees `value`. */
static int change_setting(Table *table, const char *what, Slice key, Buffer *value)
{
    Admin admin;
    int result = admin_open(&admin, table);
    if (result == 0)
        result = check_own(&admin, what);
    if (result == 0)
        result = set_attribute(&admin, key, buffer_slice(value));
    buffer_free(value);
    return admin_close(&admin, result);
}

int admin_set_layout(Table *table, KeyLayout layout)
{
    Buffer value = {0};
    layout_attribute(layout, &value);
    return change_setting(table, "key layout", SLICE(ATTRIBUTE_LAYOUT), &value);
}

int admin_set_split_size(Table *table, uint64_t bytes)
{
    Buffer value = {0};
    buffer_printf(&value, "%" PRIu64, MIN(bytes, (uint64_t)INT64_MAX));
    return change_setting(table, "split size", SLICE(ATTRIBUTE_SPLIT_SIZE), &value);
}

/* ---- Families ---- */

static int check_new_family(const Admin *admin, Slice name)
{
    const Schema *schema = &admin->descriptor->schema;
    if (schema_find_family(schema, name))
        return error_set(EEXIST, "the family %s already exists", QUOTE(name));
    if (schema->families.count >= TABLE_FAMILY_MAX)
        return error_set(ENOSPC, "a table has at most %d families", TABLE_FAMILY_MAX);
    if (name.data[0] == '.' || memchr(name.data, '\\', name.len) || name.len > INT8_MAX ||
        slice_is(name, "recovered.edits") || slice_equal(name, MARKS_FAMILY))
        return error_set(ENOTSUP,
                         "HBase cannot name a family %s; use up to 127 bytes, with no \\ and no "
                         "leading dot",
                         QUOTE(name));
    return 0;
}

int admin_add_family(Table *table, const Family *family)
{
    Admin admin;
    int result = admin_open(&admin, table);
    if (result == 0)
        result = check_new_family(&admin, slice_of(family->name));
    if (result == 0) {
        Buffer *out = begin_on_table(&admin, "addColumnFamily");
        thrift_begin_struct(out, 2);
        result = family_encode_new(family, out);
        thrift_end_struct(out);
    }
    if (result == 0)
        result = rpc_finish(&admin.rpc, NULL);
    return admin_close(&admin, result);
}

static bool keeps_less(const FamilyOptions *old, const FamilyOptions *options)
{
    return options->versions < old->versions || options->min_versions < old->min_versions ||
           (options->ttl && (!old->ttl || options->ttl < old->ttl));
}

int admin_alter_family(Table *table, const Family *family)
{
    Admin admin;
    const Family *old = NULL;
    int result = admin_open(&admin, table);
    if (result == 0)
        result =
            hbase_table_find_family(admin.table, &admin.descriptor, slice_of(family->name), &old);
    if (result == 0 && keeps_less(&old->options, &family->options))
        result = check_may_lose_data(&admin);
    if (result == 0) {
        Buffer *out = begin_on_table(&admin, "modifyColumnFamily");
        thrift_begin_struct(out, 2);
        result = family_encode_altered(admin.descriptor, old, &family->options, out);
        thrift_end_struct(out);
    }
    if (result == 0)
        result = rpc_finish(&admin.rpc, NULL);
    return admin_close(&admin, result);
}

/* HBase has no table without a family, so the last one leaves that of the marks in its place. */
static int keep_a_family(Admin *admin)
{
    if (admin->descriptor->has_marks || admin->descriptor->schema.families.count > 1)
        return 0;
    Buffer *out = begin_on_table(admin, "addColumnFamily");
    thrift_begin_struct(out, 2);
    encode_marks_family(out);
    return rpc_finish(&admin->rpc, NULL);
}

int admin_drop_family(Table *table, Slice name)
{
    Admin admin;
    int result = admin_open(&admin, table);
    if (result == 0)
        result = hbase_table_find_family(admin.table, &admin.descriptor, name, NULL);
    if (result == 0)
        result = check_may_lose_data(&admin);
    if (result == 0)
        result = keep_a_family(&admin);
    if (result == 0) {
        thrift_put_bytes(begin_on_table(&admin, "deleteColumnFamily"), 2, name);
        result = rpc_finish(&admin.rpc, NULL);
    }
    return admin_close(&admin, result);
}

/* ---- Regions ---- */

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
        result = set_attribute(admin, SLICE("READONLY"), SLICE("true"));
    if (result < 0)
        return result;
    Failure failure = {0};
    failure_keep(&failure, check_empty(admin));
    if (!failure.result)
        return delete_table(admin);
    set_attribute(admin, SLICE("READONLY"), SLICE_EMPTY);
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
        result = check_own(&admin, "regions");
    if (result == 0)
        result = admin_regions(table, &regions);
    if (result == 0) {
        Buffer *out = begin(&create, admin.table->cluster, "createTable");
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
