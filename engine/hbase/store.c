/* A cluster as a store: opening it, and finding its tables. */
#include "engine/base/error.h"
#include "engine/base/metrics.h"
#include "engine/hbase/cluster.h"

/* What HBase counts in a cell besides its row, family, qualifier and value. */
enum { CELL_OVERHEAD = 24 };

enum { THRIFT_SERVER_TWO = 2 };

static Cluster *cluster_of(Store *store)
{
    return CONTAINER_OF(store, Cluster, store);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void decode_names(Cluster *cluster, TableSpace space, Decoder *in, NameList *names)
{
    Buffer shown = {0};
    for (size_t left = thrift_list(in, THRIFT_STRUCT); left && !in->failed; left--) {
        HbaseName name = {0};
        for (ThriftField field; (field = thrift_field(in));) {
            if (field == THRIFT_FIELD(1, THRIFT_BYTES))
                name.namespace = thrift_bytes(in);
            else if (field == THRIFT_FIELD(2, THRIFT_BYTES))
                name.qualifier = thrift_bytes(in);
            else
                thrift_skip(in, field);
        }
        if (hbase_name_show(cluster->namespace, space, name.namespace, name.qualifier, &shown))
            vector_push(names, memory_copy(shown.data, shown.len));
    }
    buffer_free(&shown);
}

static int list_tables(Store *store, TableSpace space, NameList *names)
{
    Cluster *cluster = cluster_of(store);
    Rpc rpc = {0};
    Buffer *out = rpc_begin(&rpc, &cluster->gateways, "getTableNamesByPattern", RPC_READ);
    thrift_put_bool(out, 2, false); /* no system tables */
    Decoder in;
    int result = rpc_finish(&rpc, &in);
    size_t before = names->count;
    if (result == 0) {
        decode_names(cluster, space, &in, names);
        result = rpc_check_decoded(&in);
    }
    if (names->count > before)
        qsort(names->items + before, names->count - before, sizeof(char *), compare_names);
    rpc_free(&rpc);
    return result;
}

static int create_table(Store *store, TableSpace space, Slice shown)
{
    Cluster *cluster = cluster_of(store);
    HbaseName name;
    int result = hbase_name_make(cluster->namespace, space, shown, &name);
    if (result < 0)
        return result;
    result = admin_create(cluster, &name);
    buffer_free(&name.whole);
    return result == -EEXIST ? error_set(EEXIST, "%s already exists", QUOTE(shown)) : result;
}

/* Call with the lock held. */
static HbaseTable *retain_known(Cluster *cluster, const HbaseName *name)
{
    for (size_t i = 0; i < cluster->tables.count; i++) {
        HbaseTable *table = cluster->tables.items[i];
        if (slice_equal(buffer_slice(&table->name.whole), buffer_slice(&name->whole)))
            return hbase_table_of(table_retain(&table->table));
    }
    return NULL;
}

/* A name that turns out to be no table's is forgotten again, unless someone still holds it. */
static void release_unknown(Cluster *cluster, HbaseTable *table)
{
    pthread_mutex_lock(&cluster->lock);
    for (size_t i = 0; i < cluster->tables.count; i++) {
        if (cluster->tables.items[i] == table && table->table.references == 2) {
            vector_remove(&cluster->tables, i);
            table->table.references--;
        }
    }
    pthread_mutex_unlock(&cluster->lock);
    table_release(&table->table);
}

static int open_table(Store *store, TableSpace space, Slice shown, Table **opened)
{
    Cluster *cluster = cluster_of(store);
    HbaseName name;
    if (hbase_name_make(cluster->namespace, space, shown, &name) < 0)
        return -ENOENT;
    pthread_mutex_lock(&cluster->lock);
    HbaseTable *table = retain_known(cluster, &name);
    if (table) {
        buffer_free(&name.whole);
    } else {
        table = hbase_table_new(cluster, space, shown, name);
        vector_push(&cluster->tables, hbase_table_of(table_retain(&table->table)));
    }
    pthread_mutex_unlock(&cluster->lock);

    Descriptor *descriptor = NULL;
    int result = hbase_table_describe(table, &descriptor);
    descriptor_release(descriptor);
    if (result < 0)
        release_unknown(cluster, table);
    else
        *opened = &table->table;
    return result;
}

void cluster_forget(Cluster *cluster, HbaseTable *table)
{
    bool known = false;
    pthread_mutex_lock(&cluster->lock);
    table->dropped = true;
    for (size_t i = 0; i < cluster->tables.count && !known; i++) {
        known = cluster->tables.items[i] == table;
        if (known)
            vector_remove(&cluster->tables, i);
    }
    pthread_mutex_unlock(&cluster->lock);
    if (known)
        table_release(&table->table);
}

/* A write that has returned is in the cluster's log, which is HBase's to keep. */
static int sync_store(Store *store)
{
    (void)store;
    return 0;
}

static int greet(Cluster *cluster)
{
    Rpc rpc = {0};
    rpc_begin(&rpc, &cluster->gateways, "getThriftServerType", RPC_READ);
    Decoder in;
    int result = rpc_finish(&rpc, &in);
    if (result == 0 && thrift_word(&in) != THRIFT_SERVER_TWO)
        result = error_set(EPROTO, "that is HBase's older Thrift gateway");
    rpc_free(&rpc);
    return result;
}

int cluster_check_cell(const Cluster *cluster, size_t bytes)
{
    if (bytes + CELL_OVERHEAD <= cluster->options.cell_max)
        return 0;
    return error_set(EFBIG,
                     "a cell and its key are past HBase's limit of %zu bytes; if the cluster "
                     "allows more, mount with -o max_cell=SIZE",
                     cluster->options.cell_max);
}

/* The caller has no way to report a later failure, so look now whether a gateway is there. */
static int reserve(Store *store, size_t bytes)
{
    Cluster *cluster = cluster_of(store);
    int result = cluster_check_cell(cluster, bytes);
    int64_t silence = clock_steady(clock_system()) - cluster->gateways.answered_at;
    return result == 0 && silence > 10 * MILLISECOND ? greet(cluster) : result;
}

static void write_metrics(Store *store, Buffer *out)
{
    static const Metric budget = {"memory_budget_bytes", METRIC_GAUGE, "The memory= option."};
    static const Metric used = {"memory_used_bytes", METRIC_GAUGE, "Memory charged to the budget."};
    metric_write(out, &budget, store->budget.limit);
    metric_write(out, &used, store->budget.charged);
    gateways_metrics(&cluster_of(store)->gateways, out);
}

static int close_store(Store *store)
{
    Cluster *cluster = cluster_of(store);
    for (size_t i = 0; i < cluster->tables.count; i++)
        table_release(&cluster->tables.items[i]->table);
    vector_free(&cluster->tables);
    gateways_deinit(&cluster->gateways);
    disk_close(store->disk);
    expiry_clock_deinit(&store->expiry);
    pthread_mutex_destroy(&cluster->lock);
    free(cluster->address);
    free(cluster);
    return 0;
}

static const StoreOps store_ops = {
    .list_tables = list_tables,
    .create_table = create_table,
    .open_table = open_table,
    .sync = sync_store,
    .reserve = reserve,
    .metrics = write_metrics,
    .close = close_store,
};

static int parse_address(Cluster *cluster)
{
    Slice rest = slice_of(cluster->address);
    Slice hosts = SLICE_EMPTY;
    if (slice_starts_with(rest, SLICE(HBASE_SCHEME))) {
        rest = slice_skip(rest, strlen(HBASE_SCHEME));
        slice_cut(&rest, '/', &hosts);
        cluster->namespace = rest;
    }
    int result = gateways_init(&cluster->gateways, hosts, cluster->options.timeout);
    return result == 0 && cluster->namespace.len ? namespace_check(cluster->namespace) : result;
}

int hbase_open(const HbaseOptions *options, Store **store)
{
    Cluster *cluster = NEW(Cluster);
    cluster->store.ops = &store_ops;
    cluster->store.traits = (StoreTraits){
        .read_only = options->read_only, .shared = true, .guards_foreign = !options->drop_foreign};
    cluster->store.budget.limit = options->memory;
    expiry_clock_init(&cluster->store.expiry, options->clock);
    pthread_mutex_init(&cluster->lock, NULL);
    cluster->options = *options;
    cluster->options.address = cluster->address =
        memory_copy(options->address, strlen(options->address));

    const char *spill = getenv("TMPDIR");
    int result = parse_address(cluster);
    if (result == 0)
        result = disk_open_directory(spill ? spill : "/tmp", DISK_READ, &cluster->store.disk);
    if (result == 0 && (result = greet(cluster)) < 0)
        error_describe("%s; cellfs needs `hbase thrift2` with its default transport: binary, "
                       "unframed and without SASL",
                       error_message());
    if (result < 0)
        close_store(&cluster->store);
    else
        *store = &cluster->store;
    return result;
}
