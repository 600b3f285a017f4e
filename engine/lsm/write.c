/* The path of a write: make room, check, stamp, append to the log, add to the MemStores. */
#include "engine/base/error.h"
#include "engine/base/order.h"
#include "engine/lsm/background.h"
#include "engine/lsm/catalog.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/operations.h"
#include "engine/lsm/regions.h"
#include "engine/lsm/space.h"
#include "engine/lsm/stamp.h"

#define LOAD_FILL_TIME_MAX (5 * SECOND)

/* A batch's families, as the log and the MemStores know them. */
typedef struct Route {
    Destination destinations[TABLE_FAMILY_MAX];
    char ids[1 + 8 * TABLE_FAMILY_MAX];
    size_t count;
} Route;

static int find_route(const Shape *shape, const Batch *batch, Route *route)
{
    route->count = batch->families.count;
    route->ids[0] = (char)route->count;
    for (size_t i = 0; i < route->count; i++) {
        Tree *tree = NULL;
        int result = shape_require_tree(shape, batch_family_name(&batch->families.items[i]), &tree);
        if (result < 0)
            return result;
        route->destinations[i] = (Destination){tree->id, tree->family.options.versions};
        store64(route->ids + 1 + 8 * i, tree->id);
    }
    return 0;
}

static bool active_is_full(LsmStore *store, size_t coming)
{
    pthread_mutex_lock(&store->lock);
    bool full = store->active->memstores.count &&
                generation_bytes(store->active) + coming > store->sizes.generation;
    pthread_mutex_unlock(&store->lock);
    return full;
}

/* A load is taken to have ended if the next generation needs twice as long. */
static bool freeze_full(LsmStore *store)
{
    int64_t now = lsm_steady_time(store);
    int64_t filling = now - store->active_since;
    if (filling < LOAD_FILL_TIME_MAX)
        store->loading_until = now + 2 * filling + SECOND;
    return flush_freeze(store);
}

/* On success holds `logging`, with room for `bytes` in the active generation. */
static int begin_logging(LsmStore *store, size_t bytes)
{
    for (;;) {
        pthread_mutex_lock(&store->logging);
        if (!active_is_full(store, bytes) || freeze_full(store))
            return 0;
        pthread_mutex_unlock(&store->logging);
        counter_add(&store->figures.stalls, 1);
        int result = flush_frozen(store);
        if (result < 0)
            return result;
    }
}

int lsm_reserve(Store *base, size_t bytes)
{
    LsmStore *store = lsm_store(base);
    bytes += KIB; /* the framing */
    int result = space_admit(store, bytes);
    if (result == 0)
        result = begin_logging(store, bytes);
    if (result < 0)
        return result;
    result = wal_reserve(store->wal, bytes);
    pthread_mutex_unlock(&store->logging);
    return result;
}

static int log_and_add(LsmStore *store, const Route *route, Slice records)
{
    int result = begin_logging(store, records.len);
    if (result < 0)
        return result;
    result = wal_append(store->wal, (LogPayload){{route->ids, 1 + 8 * route->count}, records});
    if (result == 0) {
        pthread_mutex_lock(&store->lock);
        if (!store->active->memstores.count)
            store->active_since = lsm_steady_time(store);
        size_t had = store->active->pool.chunks.count;
        generation_add(store->active, records, route->destinations, route->count);
        bool grew = store->active->pool.chunks.count > had;
        pthread_mutex_unlock(&store->lock);
        if (grew)
            cache_shrink(store->shelf.cache);
    }
    pthread_mutex_unlock(&store->logging);
    return result;
}

/* The caller holds `writing`. */
static int apply(LsmTable *table, Batch *batch)
{
    Shape *shape = NULL;
    Route route;
    int result = catalog_shape(table, &shape);
    if (result == 0)
        result = find_route(shape, batch, &route);
    if (result == 0)
        result = stamp_batch(table, batch);
    if (result == 0 && batch->count)
        result = log_and_add(table->store, &route, buffer_slice(&batch->records));
    if (result == 0) {
        regions_count_writes(table, shape, batch);
        counter_add(&table->store->figures.mutations, batch->count);
    }
    shape_release(shape);
    return result;
}

static int scan_cell(Table *base, const Cell *cell, uint32_t versions, Column *column,
                     Scanner **scanner)
{
    *column = (Column){.family = cell->family, .qualifier = cell->qualifier};
    Scan scan = {.rows = &cell->row,
                 .row_count = 1,
                 .columns = column,
                 .column_count = 1,
                 .versions = versions};
    Snapshot *snapshot = NULL;
    int result = lsm_snapshot(base, &snapshot);
    if (result == 0)
        result = lsm_scan(snapshot, &scan, scanner);
    snapshot_release(snapshot);
    return result;
}

/* 1 if the check holds, else 0. */
static int run_check(Table *base, const Check *check)
{
    Cell cell = {.row = check->row, .family = check->family, .qualifier = check->qualifier};
    Cell newest = {0};
    Column column;
    Scanner *scanner = NULL;
    int result = scan_cell(base, &cell, 1, &column, &scanner);
    if (result == 0)
        result = scanner_next(scanner, &newest);
    if (result >= 0)
        result = check->absent ? !result : result && slice_equal(newest.value, check->value);
    scanner_close(scanner);
    return result;
}

static bool only_deletes(const Batch *batch)
{
    const char *record = batch->records.data;
    for (size_t i = 0; i < batch->count; i++, record += record_size(record)) {
        if (record_kind(record) == MUTATION_PUT)
            return false;
    }
    return true;
}

/* Outside `writing`, so that the writers of one table can share a sync. */
static int settle(LsmStore *store, int result)
{
    int synced = result >= 0 && store->options.sync ? wal_sync(store->wal) : 0;
    return synced < 0 ? synced : result;
}

int lsm_write(Table *base, const Check *check, Batch *batch)
{
    LsmTable *table = lsm_table(base);
    background_catch_up(table);
    bool admitted = batch->reserved || only_deletes(batch);
    int result = admitted ? 0 : space_admit(table->store, batch->records.len);
    if (result < 0)
        return result;

    pthread_mutex_lock(&table->writing);
    int passed = check ? run_check(base, check) : 1;
    if (passed > 0)
        result = apply(table, batch);
    pthread_mutex_unlock(&table->writing);
    return settle(table->store, result < 0 ? result : passed);
}

/* Fills `batch` with a delete of the cell and puts of the versions that stay, if any go. */
static int plan_rewrite(Table *base, const Cell *cell, const int64_t *sorted_times, size_t count,
                        Batch *batch)
{
    int result = batch_name_family(batch, cell->family);
    if (result < 0)
        return result;
    batch_append_record(
        batch, 0,
        &(Cell){.row = cell->row, .qualifier = cell->qualifier, .time = TIME_CELL_DELETED});

    bool any_go = false;
    Cell version;
    Column column;
    Scanner *scanner = NULL;
    result = scan_cell(base, cell, VERSIONS_ALL, &column, &scanner);
    while (result == 0 && (result = scanner_next(scanner, &version)) > 0) {
        result = 0;
        if (bsearch(&version.time, sorted_times, count, sizeof *sorted_times, int64_order)) {
            any_go = true;
        } else if (batch->records.len > BATCH_BYTES_MAX) {
            result = error_set(EFBIG, "the cell's other versions are past the limit of 1 GiB");
        } else {
            batch_append_record(batch, 0, &version);
        }
    }
    scanner_close(scanner);
    return result < 0 ? result : any_go;
}

int lsm_delete_versions(Table *base, const Cell *cell, const int64_t *times, size_t count)
{
    LsmTable *table = lsm_table(base);
    int64_t *sorted = NEW_ARRAY(int64_t, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = times[i];
    qsort(sorted, count, sizeof *sorted, int64_order);

    Batch batch = {0};
    pthread_mutex_lock(&table->writing);
    int result = plan_rewrite(base, cell, sorted, count, &batch);
    if (result > 0)
        result = apply(table, &batch);
    pthread_mutex_unlock(&table->writing);
    batch_free(&batch);
    free(sorted);
    return settle(table->store, result);
}
