/* Adding, altering and dropping a table's families. */
#include "engine/base/error.h"
#include "engine/hbase/admin.h"
#include "engine/hbase/marks.h"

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
        Buffer *out = admin_begin_on_table(&admin, "addColumnFamily");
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
        result = admin_check_may_lose_data(&admin);
    if (result == 0) {
        Buffer *out = admin_begin_on_table(&admin, "modifyColumnFamily");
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
    Buffer *out = admin_begin_on_table(admin, "addColumnFamily");
    thrift_begin_struct(out, 2);
    family_encode_marks(out);
    thrift_end_struct(out);
    return rpc_finish(&admin->rpc, NULL);
}

int admin_drop_family(Table *table, Slice name)
{
    Admin admin;
    int result = admin_open(&admin, table);
    if (result == 0)
        result = hbase_table_find_family(admin.table, &admin.descriptor, name, NULL);
    if (result == 0)
        result = admin_check_may_lose_data(&admin);
    if (result == 0)
        result = keep_a_family(&admin);
    if (result == 0) {
        thrift_put_bytes(admin_begin_on_table(&admin, "deleteColumnFamily"), 2, name);
        result = rpc_finish(&admin.rpc, NULL);
    }
    return admin_close(&admin, result);
}
