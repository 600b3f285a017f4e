/* The set of databases. */
#include "engine/base/error.h"
#include "tsdb/sharing.h"
#include "tsdb/storage/storage.h"
#include "tsdb/worker.h"

/* The journal is far larger than the chunks that it becomes, so it must not fill a small disk; and
 * those chunks must fit in the eighth that a full one keeps free. */
static size_t head_limit_for_disk(Store *store)
{
    DiskSpace space = {0};
    bool is_known = !store_traits(store).shared && store_space(store, &space) == 0 && space.total;
    return is_known ? MIN(space.total / 32, 256 * MIB) : 256 * MIB;
}

int tsdb_open(Store *store, TsdbMode mode, Tsdb **tsdb)
{
    Tsdb *opened = NEW(Tsdb);
    opened->store = store;
    opened->head_limit_max = head_limit_for_disk(store);
    pthread_mutex_init(&opened->lock, NULL);
    pthread_mutex_init(&opened->ranking, NULL);
    int result = 0;
    if (mode == TSDB_THREADED && !store_traits(store).read_only)
        result = worker_start(opened, &opened->worker);
    if (result < 0)
        tsdb_close(opened);
    else
        *tsdb = opened;
    return result;
}

static int flush_heads(Database *database)
{
    if (!database->head_charge || database_begin_upkeep(database) < 0)
        return 0;
    int result = storage_flush(database);
    database_end_maintenance(database);
    return result;
}

int tsdb_close(Tsdb *tsdb)
{
    worker_stop(tsdb->worker);
    Failure failure = {0};
    for (size_t i = 0; i < tsdb->databases.count; i++) {
        int result = flush_heads(tsdb->databases.items[i]);
        failure_keep(&failure, result == -ENOSPC ? 0 : result); /* the journal has them */
        failure_keep(&failure, sharing_release(tsdb->databases.items[i]));
        database_release(tsdb->databases.items[i]);
    }
    vector_free(&tsdb->databases);
    name_list_free(&tsdb->too_large);
    pthread_mutex_destroy(&tsdb->lock);
    pthread_mutex_destroy(&tsdb->ranking);
    free(tsdb);
    return failure_raise(&failure);
}

/* ---- Databases ---- */

int tsdb_list(Tsdb *tsdb, NameList *names)
{
    return store_list_tables(tsdb->store, SPACE_SERIES, names);
}

int tsdb_create_database(Tsdb *tsdb, Slice name)
{
    Database *database = NULL;
    int result = store_create_table(tsdb->store, SPACE_SERIES, name);
    if (result == 0)
        result = tsdb_open_database(tsdb, name, &database);
    database_release(database);
    return result;
}

Database *tsdb_find_loaded(const Tsdb *tsdb, Slice name)
{
    for (size_t i = 0; i < tsdb->databases.count; i++)
        if (slice_is(name, table_name(tsdb->databases.items[i]->table)))
            return tsdb->databases.items[i];
    return NULL;
}

static int find_or_load(Tsdb *tsdb, Slice name, Database **database)
{
    *database = tsdb_find_loaded(tsdb, name);
    if (*database)
        return 0;
    Table *table;
    int result = store_open_table(tsdb->store, SPACE_SERIES, name, &table);
    if (result == 0)
        result = database_open(tsdb, table, database);
    if (result == 0)
        vector_push(&tsdb->databases, *database);
    return result;
}

int tsdb_open_database(Tsdb *tsdb, Slice name, Database **database)
{
    Database *found = NULL;
    pthread_mutex_lock(&tsdb->lock);
    int result = find_or_load(tsdb, name, &found);
    if (result == 0)
        database_retain(found);
    pthread_mutex_unlock(&tsdb->lock);
    if (result == 0 && (result = sharing_refresh(found)) < 0)
        database_release(found);
    if (result == 0)
        *database = found;
    return result;
}

/* The caller holds `maintenance` and `gate`. */
static void empty_dropped(Database *database)
{
    pthread_mutex_lock(&database->lock);
    database->dropped = true;
    database_replace_catalog(database, catalog_new());
    for (size_t i = 0; i < database->taps.count; i++) {
        database->taps.items[i]->rows.len = 0;
        database->taps.items[i]->wake(database->taps.items[i]);
    }
    pthread_mutex_unlock(&database->lock);
}

/* Under the tsdb's lock. The list's reference goes, which is not the caller's last. */
static void unlist(Tsdb *tsdb, Database *database)
{
    for (size_t i = 0; i < tsdb->databases.count; i++) {
        if (tsdb->databases.items[i] == database) {
            vector_remove(&tsdb->databases, i);
            reference_drop(&database->references);
        }
    }
}

void tsdb_forget_database(Tsdb *tsdb, Database *database)
{
    pthread_mutex_lock(&tsdb->lock);
    unlist(tsdb, database);
    pthread_mutex_unlock(&tsdb->lock);
    empty_dropped(database);
}

int tsdb_drop_database(Tsdb *tsdb, Database *database)
{
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    pthread_mutex_lock(&database->gate);
    pthread_mutex_lock(&tsdb->lock);
    result = table_drop(database->table);
    if (result == 0)
        unlist(tsdb, database);
    pthread_mutex_unlock(&tsdb->lock);
    if (result == 0)
        empty_dropped(database);
    pthread_mutex_unlock(&database->gate);
    database_end_maintenance(database);
    return result;
}

/* ---- Their memory ---- */

size_t tsdb_catalog_load_limit(Tsdb *tsdb)
{
    return MAX(store_budget(tsdb->store)->limit, 8 * MIB);
}

size_t tsdb_catalog_limit(Tsdb *tsdb)
{
    return tsdb_catalog_load_limit(tsdb) / 4 * 3;
}

size_t tsdb_head_limit(Tsdb *tsdb)
{
    size_t budget = store_budget(tsdb->store)->limit;
    size_t spare = budget / 2 - MIN(budget / 2, tsdb->catalog_bytes);
    return MIN(MIN(MAX(spare / 2, budget / 32), budget / 16), tsdb->head_limit_max);
}
