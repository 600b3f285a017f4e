#include "engine/lsm/read/snapshot.h"

#include "engine/lsm/catalog.h"
#include "engine/lsm/operations.h"

static void destroy(Snapshot *base)
{
    LsmSnapshot *snapshot = lsm_snapshot_of(base);
    for (size_t i = 0; i < GENERATIONS; i++)
        generation_release(snapshot->generations[i]);
    shape_release(snapshot->shape);
    free(snapshot);
}

/* The caller holds the store's lock. */
static LsmSnapshot *capture(const LsmTable *table, Shape *shape)
{
    static const SnapshotOps ops = {lsm_scan, lsm_bound, destroy, lsm_bound_columns};
    LsmSnapshot *snapshot =
        memory_alloc(sizeof *snapshot + shape->trees.count * sizeof(TreeSnapshot));
    *snapshot = (LsmSnapshot){
        .snapshot = {.ops = &ops, .references = 1}, .store = table->store, .shape = shape};

    Generation *generations[GENERATIONS] = {table->store->active, table->store->frozen};
    for (size_t i = 0; i < GENERATIONS; i++) {
        bool used = false;
        for (size_t tree = 0; tree < shape->trees.count; tree++) {
            const MemRun *runs = generation_runs(generations[i], shape->trees.items[tree].id);
            snapshot->trees[tree].newest[i] = runs;
            used |= runs != NULL;
        }
        snapshot->generations[i] = used ? generation_retain(generations[i]) : NULL;
    }
    for (size_t tree = 0; tree < shape->trees.count; tree++)
        snapshot->trees[tree].expiry_time =
            lsm_expiry_time_locked(table, &shape->trees.items[tree]);
    return snapshot;
}

int lsm_snapshot(Table *base, Snapshot **snapshot)
{
    LsmStore *store = lsm_table(base)->store;
    Shape *shape = NULL;
    pthread_mutex_lock(&store->lock);
    int result = catalog_shape_locked(lsm_table(base), &shape);
    if (result == 0)
        *snapshot = &capture(lsm_table(base), shape)->snapshot;
    pthread_mutex_unlock(&store->lock);
    return result;
}

bool scan_reads_family(const Scan *scan, Slice family)
{
    for (size_t i = 0; i < scan->column_count; i++) {
        if (slice_equal(scan->columns[i].family, family))
            return true;
    }
    return !scan->column_count;
}
