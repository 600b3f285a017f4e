/* The set of databases, and which of them gets what background work. */
#include "engine/base/error.h"
#include "engine/base/metrics.h"
#include "tsdb/sharing.h"
#include "tsdb/storage/storage.h"
#include "tsdb/worker.h"

typedef VECTOR(Database *) DatabaseList;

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

static Database *find_loaded(const Tsdb *tsdb, Slice name)
{
    for (size_t i = 0; i < tsdb->databases.count; i++)
        if (slice_is(name, table_name(tsdb->databases.items[i]->table)))
            return tsdb->databases.items[i];
    return NULL;
}

static int find_or_load(Tsdb *tsdb, Slice name, Database **database)
{
    *database = find_loaded(tsdb, name);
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
    head_clear(&database->heads[0], NULL);
    head_clear(&database->heads[1], NULL);
    catalog_release(database->catalog);
    database->catalog = catalog_new();
    database_account(database);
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

/* ---- Background work ---- */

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

/* A catalog holds the memory of removed series until it is loaded afresh. */
static int renew_catalog(Database *database)
{
    enum { WORTH_RELOADING = 4096 };
    pthread_mutex_lock(&database->gate);
    const Catalog *catalog = database->catalog;
    size_t removed = catalog->series_removed + 16 * catalog->removed.count;
    bool is_tight = database->tsdb->catalog_bytes > tsdb_catalog_limit(database->tsdb) / 2;
    bool is_due = removed > MAX(catalog->series_count / (is_tight ? 8 : 1), WORTH_RELOADING);
    int result = is_due ? database_load(database) : 0;
    pthread_mutex_unlock(&database->gate);
    return result;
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
        result = renew_catalog(database);
    database_end_maintenance(database);
    return result == 0 ? sharing_rest(database) : result;
}

/* One that does not fit in memory is tried only once, and then left until a user asks for it. */
static int open_for_upkeep(Tsdb *tsdb, Slice name, Database **database)
{
    bool passed_over = false;
    pthread_mutex_lock(&tsdb->lock);
    for (size_t i = 0; i < tsdb->too_large.count; i++)
        passed_over |= slice_is(name, tsdb->too_large.items[i]) && !find_loaded(tsdb, name);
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

/* ---- Figures ---- */

static void write_series_counts(Tsdb *tsdb, Buffer *out)
{
    static const Metric metric = {"series", METRIC_GAUGE, "Series in a database."};
    DatabaseList databases = {0};
    pthread_mutex_lock(&tsdb->lock);
    for (size_t i = 0; i < tsdb->databases.count; i++)
        vector_push(&databases, database_retain(tsdb->databases.items[i]));
    pthread_mutex_unlock(&tsdb->lock);

    metric_describe(out, &metric);
    for (size_t i = 0; i < databases.count; i++) {
        Database *database = databases.items[i];
        MetricLabel label = {"database", slice_of(table_name(database->table))};
        pthread_mutex_lock(&database->lock);
        metric_sample(out, &metric, &label, 1, database->catalog->series_count);
        pthread_mutex_unlock(&database->lock);
        database_release(database);
    }
    vector_free(&databases);
}

void tsdb_metrics(Tsdb *tsdb, Buffer *out)
{
    const Figures *figures = &tsdb->figures;
    const struct {
        Metric metric;
        uint64_t value;
    } samples[] = {
        {{"series_points_written_total", METRIC_COUNTER, "Points ingested."},
         figures->points_written},
        {{"series_flushes_total", METRIC_COUNTER, "Times that new points were put into chunks."},
         figures->flushes},
        {{"series_chunks_written_total", METRIC_COUNTER, "Chunks written, or written again."},
         figures->chunks_written},
        {{"series_chunks_read_total", METRIC_COUNTER, "Chunks that finished queries have read."},
         figures->chunks_read},
        {{"series_queries_total", METRIC_COUNTER, "Time-series queries opened."}, figures->queries},
        {{"series_index_bytes", METRIC_GAUGE, "Memory that holds series and their tags."},
         tsdb->catalog_bytes},
        {{"series_unflushed_bytes", METRIC_GAUGE, "Memory that holds points not yet in chunks."},
         tsdb->head_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        metric_write(out, &samples[i].metric, samples[i].value);
    write_series_counts(tsdb, out);
}
