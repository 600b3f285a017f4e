/* Which database gets what background work. */
#include "engine/base/error.h"
#include "tsdb/sharing.h"
#include "tsdb/storage/storage.h"
#include "tsdb/worker.h"

/* 1 if the heads were over their limit, else 0. */
static int flush_fullest(Tsdb *tsdb, size_t limit)
{
    if (tsdb->head_bytes <= limit)
        return 0;
    Database *fullest = NULL;
    pthread_mutex_lock(&tsdb->lock);
    for (size_t i = 0; i < tsdb->databases.count; i++)
        if (!fullest || tsdb->databases.items[i]->head_charge > fullest->head_charge)
            fullest = tsdb->databases.items[i];
    if (fullest)
        database_retain(fullest);
    pthread_mutex_unlock(&tsdb->lock);

    int result = 0;
    if (fullest && database_begin_upkeep(fullest) == 0) {
        /* Waiting for the lock has often been waiting for a flush. */
        result = tsdb->head_bytes > limit ? storage_flush(fullest) : 0;
        database_end_maintenance(fullest);
        result = result < 0 ? result : 1;
    }
    database_release(fullest);
    return result;
}

int tsdb_relieve(Tsdb *tsdb, size_t coming)
{
    /* The journal has space to give back, as have the files that work under way is reading. */
    if (store_reserve(tsdb->store, coming) == -ENOSPC)
        flush_fullest(tsdb, 0);
    size_t limit = tsdb_head_limit(tsdb);
    if (tsdb->head_bytes > limit && tsdb->worker)
        worker_wake(tsdb->worker);
    return MIN(flush_fullest(tsdb, 2 * limit), 0);
}

/* The journal is not compressed, so rows do not stay in it for ever. */
static bool has_stale_head(Database *database)
{
    int64_t now = database_now(database);
    pthread_mutex_lock(&database->lock);
    const Head *head = &database->heads[database->filling];
    bool stale = database->heads[!database->filling].entries.count ||
                 (head->entries.count && (now - head->first_write >= NANOS_PER_HOUR ||
                                          now - head->last_write >= NANOS_PER_HOUR / 12));
    pthread_mutex_unlock(&database->lock);
    return stale;
}

static int tend(Database *database)
{
    sharing_volunteer(database);
    if (database_begin_upkeep(database) < 0)
        return 0;
    int result = 0;
    if (has_stale_head(database)) {
        result = storage_flush(database);
        result = result < 0 ? result : 1;
    }
    if (result <= 0) { /* expiry may free the space for which a flush has failed */
        int expired = storage_expire(database, EFFORT_DUE);
        result = expired ? expired : result;
    }
    if (result == 0)
        result = storage_join(database, EFFORT_DUE);
    if (result == 0)
        result = database_renew_catalog(database);
    database_end_maintenance(database);
    return result == 0 ? sharing_rest(database) : result;
}

/* One that does not fit in memory is tried only once, and then left until a user asks for it. */
static int open_for_upkeep(Tsdb *tsdb, Slice name, Database **database)
{
    bool passed_over = false;
    pthread_mutex_lock(&tsdb->lock);
    for (size_t i = 0; i < tsdb->too_large.count; i++)
        passed_over |= slice_is(name, tsdb->too_large.items[i]) && !tsdb_find_loaded(tsdb, name);
    pthread_mutex_unlock(&tsdb->lock);
    int result = passed_over ? -ENOENT : tsdb_open_database(tsdb, name, database);
    if (result == -ENOMEM) {
        pthread_mutex_lock(&tsdb->lock);
        vector_push(&tsdb->too_large, memory_copy(name.data, name.len));
        pthread_mutex_unlock(&tsdb->lock);
    }
    return result;
}

int tsdb_step(Tsdb *tsdb)
{
    Failure failure = {0};
    int result = flush_fullest(tsdb, tsdb_head_limit(tsdb));
    bool worked = result > 0;
    failure_keep(&failure, result);
    NameList names = {0};
    failure_keep(&failure, tsdb_list(tsdb, &names));
    for (size_t i = 0; i < names.count; i++) {
        Database *database = NULL;
        result = open_for_upkeep(tsdb, slice_of(names.items[i]), &database);
        if (result == 0)
            result = tend(database);
        worked |= result > 0;
        failure_keep(&failure, result == -ENOENT ? 0 : result);
        database_release(database);
    }
    name_list_free(&names);
    return failure.result < 0 ? failure_raise(&failure) : worked;
}
