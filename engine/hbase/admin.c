/* Making, emptying and dropping tables, and changing their settings. */
#include "engine/hbase/admin.h"

#include "engine/base/error.h"

#include <inttypes.h>

int admin_open(Admin *admin, Table *table)
{
    *admin = (Admin){.table = hbase_table_of(table)};
    pthread_mutex_lock(&admin->table->altering);
    return hbase_table_refresh(admin->table, &admin->descriptor);
}

int admin_close(Admin *admin, int result)
{
    HbaseTable *table = admin->table;
    pthread_mutex_lock(&table->cluster->lock);
    descriptor_release(table->descriptor);
    table->descriptor = NULL;
    table->described_at = clock_steady(clock_system());
    pthread_mutex_unlock(&table->cluster->lock);
    pthread_mutex_unlock(&table->altering);
    descriptor_release(admin->descriptor);
    rpc_free(&admin->rpc);
    return result;
}

Buffer *admin_begin(Rpc *rpc, Cluster *cluster, const char *method)
{
    Buffer *out = rpc_begin(rpc, &cluster->gateways, method, RPC_ADMIN);
    thrift_begin_struct(out, 1);
    return out;
}

Buffer *admin_begin_on_table(Admin *admin, const char *method)
{
    Buffer *out = admin_begin(&admin->rpc, admin->table->cluster, method);
    hbase_name_encode(&admin->table->name, out);
    return out;
}

static int run_on_table(Admin *admin, const char *method)
{
    admin_begin_on_table(admin, method);
    return rpc_finish(&admin->rpc, NULL);
}

int admin_check_may_lose_data(const Admin *admin)
{
    const HbaseTable *table = admin->table;
    if (!admin->descriptor->schema.foreign || !table->table.store->traits.guards_foreign)
        return 0;
    return error_set(EPERM,
                     "cellfs did not create the table %s, so its data may be someone else's; "
                     "mount with -o drop_foreign to allow this",
                     QUOTE(slice_of(table->table.name)));
}

int admin_check_own(const Admin *admin, const char *what)
{
    if (!admin->descriptor->schema.foreign)
        return 0;
    return error_set(ENOTSUP, "cellfs changes the %s only of tables that it created", what);
}

/* ---- Tables ---- */

static int create_table(Cluster *cluster, const HbaseName *name, Rpc *rpc)
{
    Buffer *out = admin_begin(rpc, cluster, "createTable");
    thrift_begin_struct(out, 1);
    hbase_name_encode(name, out);

    ThriftList families = thrift_begin_list(out, 2, THRIFT_STRUCT);
    family_encode_marks(out);
    thrift_end_struct(out);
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
        Buffer *out = admin_begin(&rpc, cluster, "createNamespace");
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

int admin_delete_table(Admin *admin)
{
    int result = disable(admin);
    return result < 0 ? result : run_on_table(admin, "deleteTable");
}

int admin_drop(Table *table)
{
    Admin admin;
    int result = admin_open(&admin, table);
    if (result == 0)
        result = admin_check_may_lose_data(&admin);
    if (result == 0)
        result = admin_delete_table(&admin);
    if (result == 0)
        cluster_forget(admin.table->cluster, admin.table);
    return admin_close(&admin, result);
}

static int truncate_table(Admin *admin)
{
    int result = disable(admin);
    if (result < 0)
        return result;
    thrift_put_bool(admin_begin_on_table(admin, "truncateTable"), 2, true); /* keeps the regions */
    return rpc_finish(&admin->rpc, NULL);
}

/* HBase deletes no range but row by row. */
int admin_erase(Table *table, Slice family, KeyRange range)
{
    if (!range.start.len && !range.stop.len) {
        Admin admin;
        int result = admin_open(&admin, table);
        if (result == 0)
            result = admin_check_may_lose_data(&admin);
        if (result == 0 && !family.len)
            result = truncate_table(&admin);
        if (admin_close(&admin, result) < 0 || !family.len)
            return result;
    }
    Column column = {.family = family, .whole_family = true};
    Scan scan = {.range = range, .columns = &column, .column_count = family.len ? 1 : 0};
    return table_delete_matching(table, &scan, &(uint64_t){0});
}

int admin_set_attribute(Admin *admin, Slice key, Slice value)
{
    Buffer *out = admin_begin(&admin->rpc, admin->table->cluster, "modifyTable");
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
        result = admin_check_own(&admin, what);
    if (result == 0)
        result = admin_set_attribute(&admin, key, buffer_slice(value));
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
