/* Opening and closing the store, and its operations other than those on one table. */
#include "engine/base/error.h"
#include "engine/lsm/background.h"
#include "engine/lsm/catalog.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/operations.h"
#include "engine/lsm/recovery.h"
#include "engine/lsm/space.h"
#include "engine/lsm/sstable/block.h"

static size_t clamp(uint64_t value, size_t least, size_t most)
{
    return (size_t)MIN(MAX(value, least), most);
}

static Sizes choose_sizes(size_t memory, DiskSpace space)
{
    /* A compaction needs room for a few files, which a very small disk must have too. */
    uint64_t file = space.total ? MIN(memory / 16, space.total / 128) : memory / 16;
    return (Sizes){
        .generation = clamp(memory / 8, 0, 512 * MIB),
        .pool_chunk = clamp(memory / 128, 4 * KIB, 4 * MIB),
        .file = clamp(file, 4 * KIB, 64 * MIB),
        .block = clamp(memory / 256, 256, BLOCK_SIZE),
        .section = clamp(memory / 64, 0, 512 * KIB),
    };
}

static int lsm_list_tables(Store *base, TableSpace space, NameList *names)
{
    TableList tables = catalog_tables(lsm_store(base));
    for (size_t i = 0; i < tables.count; i++) {
        const Table *table = &tables.items[i]->table;
        if (table->space == space)
            vector_push(names, memory_copy(table->name, strlen(table->name)));
    }
    table_list_free(&tables);
    return 0;
}

static int lsm_create_table(Store *base, TableSpace space, Slice name)
{
    return catalog_add(lsm_store(base), space, name, shape_new());
}

static int lsm_open_table(Store *base, TableSpace space, Slice name, Table **table)
{
    LsmStore *store = lsm_store(base);
    pthread_mutex_lock(&store->lock);
    LsmTable *found = catalog_find(store, space, name);
    if (found)
        *table = table_retain(&found->table);
    pthread_mutex_unlock(&store->lock);
    return found ? 0 : error_set(ENOENT, "there is no %s", QUOTE(name));
}

static int lsm_sync(Store *base)
{
    return wal_sync(lsm_store(base)->wal);
}

static void store_free(LsmStore *store)
{
    background_stop(store);
    store->shelf.keep_files = true;
    table_list_free(&store->tables);
    generation_release(store->active);
    generation_release(store->frozen);
    if (store->wal)
        wal_free(store->wal);
    chunk_supply_deinit(&store->chunks);
    cache_free(store->shelf.cache);
    expiry_clock_deinit(&store->store.expiry);
    pthread_cond_destroy(&store->changed);
    pthread_mutex_destroy(&store->lock);
    pthread_mutex_destroy(&store->logging);
    pthread_mutex_destroy(&store->cataloguing);
    pthread_mutex_destroy(&store->flushing);
    free(store);
}

/* Leaves no log, so that the next opening has nothing to replay, and records the time. */
static int empty_log(LsmStore *store)
{
    int result = flush_all(store);
    if (result < 0)
        return result;
    LogPosition end = wal_rotate(store->wal);
    result = catalog_commit(store, NULL, 0, &end);
    if (result == 0)
        wal_retire(store->wal, end.segment);
    return result;
}

static int lsm_close(Store *base)
{
    LsmStore *store = lsm_store(base);
    background_stop(store);
    int result = 0;
    if (!store->options.read_only) {
        space_spend_reserve(store);
        if (empty_log(store) < 0) /* on a full disk, say; the log will do */
            result = wal_sync(store->wal);
    }
    store_free(store);
    return result;
}

static const StoreOps store_ops = {
    .list_tables = lsm_list_tables,
    .create_table = lsm_create_table,
    .open_table = lsm_open_table,
    .sync = lsm_sync,
    .reserve = lsm_reserve,
    .metrics = lsm_metrics,
    .backup = lsm_backup,
    .close = lsm_close,
};

static LsmStore *store_new(const LsmOptions *options, DiskSpace space)
{
    LsmStore *store = NEW(LsmStore);
    store->store = (Store){.ops = &store_ops,
                           .traits.read_only = options->read_only,
                           .budget.limit = options->memory,
                           .disk = options->disk};
    expiry_clock_init(&store->store.expiry, options->clock);
    store->options = *options;
    store->sizes = choose_sizes(options->memory, space);
    store->shelf = (Shelf){.disk = options->disk,
                           .cache = cache_new(&store->store.budget),
                           .memo_bytes = options->memory / 16,
                           .keep_files = true};
    chunk_supply_init(&store->chunks, &store->store.budget, store->sizes.pool_chunk,
                      store->sizes.generation);
    store->active = generation_new(&store->chunks);
    pthread_mutex_init(&store->flushing, NULL);
    pthread_mutex_init(&store->cataloguing, NULL);
    pthread_mutex_init(&store->logging, NULL);
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->changed, NULL);
    return store;
}

static int start_writing(LsmStore *store)
{
    store->shelf.keep_files = false;
    space_set_aside(store);
    if (generation_bytes(store->active) > store->sizes.generation)
        flush_freeze(store); /* the log held more than one generation */
    return store->options.stepped ? 0 : background_start(store);
}

int lsm_open_inspected(const LsmOptions *options, Inspector *inspector, Store **store)
{
    if (options->memory < LSM_MEMORY_MIN)
        return error_set(EINVAL, "the memory budget is at least %dK", LSM_MEMORY_MIN >> 10);
    DiskSpace space = {0};
    int result = disk_lock(options->disk);
    if (result == 0)
        result = disk_space(options->disk, &space);
    if (result < 0)
        return result;

    LsmStore *opened = store_new(options, space);
    result = recover(opened, inspector);
    if (result == 0 && !options->read_only)
        result = start_writing(opened);
    if (result < 0)
        store_free(opened);
    else
        *store = &opened->store;
    return result;
}

int lsm_open(const LsmOptions *options, Store **store)
{
    return lsm_open_inspected(options, NULL, store);
}
