/* A table in the cluster: its descriptor, and the operations that it offers. */
#include "engine/base/error.h"
#include "engine/hbase/cluster.h"

/* Another mount's change to a schema shows within this time. */
#define DESCRIPTOR_LIFE (500 * MILLISECOND)

static int no_such_table(const HbaseTable *table)
{
    return error_set(ENOENT, "there is no table %s", QUOTE(slice_of(table->table.name)));
}

static int fetch_descriptor(HbaseTable *table, Descriptor **descriptor)
{
    Rpc rpc = {0};
    Buffer *out = rpc_begin(&rpc, &table->cluster->gateways, "getTableDescriptors", RPC_READ);
    ThriftList names = thrift_begin_list(out, 1, THRIFT_STRUCT);
    hbase_name_encode(&table->name, out);
    thrift_count(&names);
    Decoder in;
    int result = rpc_finish(&rpc, &in);
    if (result == 0 && thrift_list(&in, THRIFT_STRUCT))
        result = descriptor_decode(&in, descriptor);
    else if (result == 0)
        result = in.failed ? rpc_check_decoded(&in) : no_such_table(table);
    rpc_free(&rpc);
    return result;
}

int hbase_table_refresh(HbaseTable *table, Descriptor **descriptor)
{
    int64_t asked_at = clock_steady(clock_system());
    Descriptor *fetched = NULL;
    int result = table->dropped ? no_such_table(table) : fetch_descriptor(table, &fetched);
    if (result < 0 && result != -ENOENT)
        return result;

    pthread_mutex_lock(&table->cluster->lock);
    if (asked_at >= table->described_at) {
        descriptor_release(table->descriptor);
        table->descriptor = fetched ? descriptor_retain(fetched) : NULL;
        table->described_at = asked_at;
        if (fetched)
            table->table.layout = fetched->schema.layout;
    }
    pthread_mutex_unlock(&table->cluster->lock);
    *descriptor = fetched;
    return result;
}

int hbase_table_describe(HbaseTable *table, Descriptor **descriptor)
{
    int64_t now = clock_steady(clock_system());
    pthread_mutex_lock(&table->cluster->lock);
    bool fresh =
        table->descriptor && now - table->described_at < DESCRIPTOR_LIFE && !table->dropped;
    if (fresh)
        *descriptor = descriptor_retain(table->descriptor);
    pthread_mutex_unlock(&table->cluster->lock);
    return fresh ? 0 : hbase_table_refresh(table, descriptor);
}

int hbase_table_find_family(HbaseTable *table, Descriptor **descriptor, Slice name,
                            const Family **family)
{
    if (!schema_find_family(&(*descriptor)->schema, name)) {
        Descriptor *newer = NULL;
        int result = hbase_table_refresh(table, &newer);
        if (result < 0)
            return result;
        descriptor_release(*descriptor);
        *descriptor = newer;
    }
    const Family *found = schema_find_family(&(*descriptor)->schema, name);
    if (!found)
        return error_set(ENOENT, "the table has no family %s; declare it with mkdir families/NAME",
                         QUOTE(name));
    if (family)
        *family = found;
    return 0;
}

Buffer *hbase_table_begin(HbaseTable *table, Rpc *rpc, const char *method, RpcKind kind)
{
    Buffer *out = rpc_begin(rpc, &table->cluster->gateways, method, kind);
    thrift_put_bytes(out, 1, buffer_slice(&table->name.whole));
    return out;
}

/* Of a table that has gone, the gateway says only its name. */
int hbase_table_finish(HbaseTable *table, Rpc *rpc, Decoder *value)
{
    int result = rpc_finish(rpc, value);
    if (result != -EIO || !rpc->answered)
        return result;
    Failure refusal = {0};
    failure_keep(&refusal, result);
    Descriptor *descriptor = NULL;
    result = hbase_table_refresh(table, &descriptor);
    descriptor_release(descriptor);
    return result == -ENOENT ? result : failure_raise(&refusal);
}

static int read_schema(Table *table, Schema *schema)
{
    Descriptor *descriptor = NULL;
    int result = hbase_table_describe(hbase_table_of(table), &descriptor);
    if (!descriptor)
        return result;
    const Schema *known = &descriptor->schema;
    *schema = (Schema){.layout = known->layout, .split_size = known->split_size};
    schema->foreign = known->foreign;
    for (size_t i = 0; i < known->families.count; i++)
        vector_push(&schema->families, known->families.items[i]);
    descriptor_release(descriptor);
    return 0;
}

/* ---- HBase has no snapshots: this one only remembers its table. ---- */

typedef struct LiveSnapshot {
    Snapshot snapshot;
    HbaseTable *table;
} LiveSnapshot;

static int scan_snapshot(Snapshot *snapshot, const Scan *scan, Scanner **scanner)
{
    return hbase_scan(CONTAINER_OF(snapshot, LiveSnapshot, snapshot)->table, scan, scanner);
}

/* The gateway tells no sizes. */
static int bound_snapshot(Snapshot *snapshot, const Scan *scan, ScanBound *bound)
{
    (void)snapshot, (void)scan;
    *bound = (ScanBound){.cells = UINT64_C(1) << 36, .bytes = UINT64_C(1) << 44};
    return 0;
}

static void destroy_snapshot(Snapshot *snapshot)
{
    LiveSnapshot *live = CONTAINER_OF(snapshot, LiveSnapshot, snapshot);
    table_release(&live->table->table);
    free(live);
}

static int take_snapshot(Table *table, Snapshot **snapshot)
{
    static const SnapshotOps ops = {
        .scan = scan_snapshot, .bound = bound_snapshot, .destroy = destroy_snapshot};
    Descriptor *descriptor = NULL; /* brings the key layout up to date */
    int result = hbase_table_describe(hbase_table_of(table), &descriptor);
    descriptor_release(descriptor);
    if (result < 0)
        return result;
    LiveSnapshot *live = NEW(LiveSnapshot);
    live->snapshot.ops = &ops;
    live->snapshot.references = 1;
    live->table = hbase_table_of(table_retain(table));
    *snapshot = &live->snapshot;
    return 0;
}

/* ---- What the gateway has no call for ---- */

static int use_shell(Table *table, const char *what, const char *command)
{
    return error_set(ENOTSUP, "HBase's gateway cannot %s; use `%s` in the HBase shell on %s", what,
                     command, QUOTE(buffer_slice(&hbase_table_of(table)->name.whole)));
}

static int refuse_files(Table *table, FileList *files)
{
    (void)files;
    return use_shell(table, "list a table's files", "list_regions");
}

static int refuse_flush(Table *table)
{
    return use_shell(table, "flush", "flush");
}

static int refuse_compact(Table *table, CompactionKind kind)
{
    return use_shell(table, "compact", kind == COMPACT_MAJOR ? "major_compact" : "compact");
}

static int refuse_merge(Table *table, Slice key)
{
    (void)key;
    return use_shell(table, "merge regions", "merge_region");
}

static int refuse_clone(Table *table, Slice name)
{
    (void)name;
    return use_shell(table, "clone a table", "snapshot");
}

static void destroy_table(Table *table)
{
    HbaseTable *own = hbase_table_of(table);
    descriptor_release(own->descriptor);
    buffer_free(&own->name.whole);
    pthread_mutex_destroy(&own->altering);
    table_deinit(table);
    free(own);
}

static const TableOps table_ops = {
    .schema = read_schema,
    .add_family = admin_add_family,
    .alter_family = admin_alter_family,
    .drop_family = admin_drop_family,
    .set_layout = admin_set_layout,
    .set_split_size = admin_set_split_size,
    .write = hbase_write,
    .delete_versions = hbase_delete_versions,
    .erase = admin_erase,
    .snapshot = take_snapshot,
    .regions = admin_regions,
    .files = refuse_files,
    .flush = refuse_flush,
    .compact = refuse_compact,
    .split = admin_split,
    .merge = refuse_merge,
    .clone = refuse_clone,
    .drop = admin_drop,
    .destroy = destroy_table,
};

HbaseTable *hbase_table_new(Cluster *cluster, TableSpace space, Slice shown, HbaseName name)
{
    HbaseTable *table = NEW(HbaseTable);
    table_init(&table->table, &table_ops, &cluster->store, space, shown, (KeyLayout){0});
    table->cluster = cluster;
    table->name = name;
    pthread_mutex_init(&table->altering, NULL);
    return table;
}
