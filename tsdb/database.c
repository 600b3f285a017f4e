/* A database's life, and its upkeep on demand. */
#include "engine/base/error.h"
#include "tsdb/sharing.h"
#include "tsdb/storage/journal.h"
#include "tsdb/storage/storage.h"

int database_open(Tsdb *tsdb, Table *table, Database **database)
{
    Database *opened = NEW(Database);
    *opened = (Database){.references = 1, .tsdb = tsdb, .store = tsdb->store};
    sharing_open(opened, table);
    pthread_mutex_init(&opened->maintenance, NULL);
    pthread_mutex_init(&opened->gate, NULL);
    pthread_mutex_init(&opened->lock, NULL);
    int result = database_load(opened);
    if (result < 0)
        database_release(opened);
    else
        *database = opened;
    return result;
}

Database *database_retain(Database *database)
{
    reference_take(&database->references);
    return database;
}

void database_release(Database *database)
{
    if (!database || !reference_drop(&database->references))
        return;
    database_replace_catalog(database, NULL);
    vector_free(&database->taps);
    table_release(database->table);
    pthread_mutex_destroy(&database->maintenance);
    pthread_mutex_destroy(&database->gate);
    pthread_mutex_destroy(&database->lock);
    free(database);
}

/* The difference wraps where a charge falls, which comes to the same. */
static void recharge(Budget *budget, atomic_size_t *total, size_t before, size_t now)
{
    budget_charge(budget, now - before);
    atomic_fetch_add_explicit(total, now - before, memory_order_relaxed);
}

void database_account(Database *database)
{
    Budget *budget = store_budget(database->store);
    size_t catalog = database->catalog ? catalog_bytes(database->catalog) : 0;
    size_t heads = head_bytes(&database->heads[0]) + head_bytes(&database->heads[1]);
    recharge(budget, &database->tsdb->catalog_bytes, database->catalog_charge, catalog);
    recharge(budget, &database->tsdb->head_bytes, database->head_charge, heads);
    database->catalog_charge = catalog;
    atomic_store_explicit(&database->head_charge, heads, memory_order_relaxed);
}

void database_replace_catalog(Database *database, Catalog *catalog)
{
    head_clear(&database->heads[0], NULL);
    head_clear(&database->heads[1], NULL);
    catalog_release(database->catalog);
    database->catalog = catalog;
    database_account(database);
}

int64_t database_now(Database *database)
{
    return time_multiply(store_expiry_time(database->store), NANOS_PER_MICRO);
}

bool database_is_dropped(Database *database)
{
    sharing_refresh(database);
    return database->dropped;
}

int database_check_writable(Database *database)
{
    if (database->dropped)
        return error_set(ENOENT, "the database has been dropped");
    if (store_traits(database->store).read_only)
        return error_set(EROFS, "the store is mounted read-only");
    return sharing_check_claimed(database);
}

int database_write(Database *database, Batch *batch)
{
    batch->reserved = true;
    return table_write(database->table, batch);
}

int database_erase(Database *database, Slice family, KeyRange range)
{
    return table_erase(database->table, family, range);
}

int database_begin_maintenance(Database *database)
{
    int result = sharing_claim(database);
    return result < 0 ? result : database_begin_upkeep(database);
}

int database_begin_upkeep(Database *database)
{
    pthread_mutex_lock(&database->maintenance);
    int result = database_check_writable(database);
    if (result < 0)
        pthread_mutex_unlock(&database->maintenance);
    return result;
}

void database_end_maintenance(Database *database)
{
    pthread_mutex_unlock(&database->maintenance);
}

/* ---- Upkeep ---- */

/* A store that cannot be told to flush or compact sees to it by itself. */
static int unless_unsupported(int result)
{
    return result == -ENOTSUP ? 0 : result;
}

int database_flush(Database *database)
{
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    result = storage_flush(database);
    database_end_maintenance(database);
    return result < 0 ? result : unless_unsupported(table_flush(database->table));
}

/* Joins every short chunk, and has the table drop what is deleted. Ends the maintenance. */
static int finish_compaction(Database *database, int result)
{
    if (result >= 0)
        result = storage_join(database, EFFORT_THOROUGH);
    if (result >= 0) /* a crash can leave some */
        result = journal_trim(database, 0, database->journal_start);
    if (result >= 0)
        result = database_renew_catalog(database);
    database_end_maintenance(database);
    if (result >= 0)
        result = unless_unsupported(table_flush(database->table));
    return result < 0 ? result : unless_unsupported(table_compact(database->table, COMPACT_MAJOR));
}

int database_compact(Database *database)
{
    int result = database_begin_maintenance(database);
    return result < 0 ? result : finish_compaction(database, storage_flush(database));
}

int database_expire(Database *database)
{
    int result = database_begin_maintenance(database);
    if (result < 0)
        return result;
    result = storage_flush(database);
    if (result == 0)
        result = storage_expire(database, EFFORT_THOROUGH);
    return finish_compaction(database, result);
}

int database_drop(Database *database)
{
    return tsdb_drop_database(database->tsdb, database);
}
