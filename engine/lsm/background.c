#include "engine/lsm/background.h"

#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "engine/base/log.h"
#include "engine/base/wait.h"
#include "engine/lsm/compaction.h"
#include "engine/lsm/edit.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/split.h"

#include <signal.h>
#include <sys/resource.h>

#define RETRY_DELAY (30 * SECOND)
#define TICK MINUTE

/* A generation is flushed at this age even if it is small, so that deletes come to free space. */
#define GENERATION_AGE_MAX HOUR

static bool is_resting(const LsmTable *table)
{
    return table->retry_at && lsm_steady_time(table->store) < table->retry_at;
}

/* The dead steps that take about as long as the least flush and compaction. */
static uint64_t dead_steps_min(const LsmStore *store)
{
    return store->sizes.generation / 128;
}

void background_note_dead_steps(LsmStore *store, const Tree *tree, uint64_t steps)
{
    uint64_t before = atomic_fetch_add(&tree->usage->dead_steps, steps);
    if (before / dead_steps_min(store) == (before + steps) / dead_steps_min(store))
        return;
    pthread_mutex_lock(&store->lock);
    lsm_announce(store);
    pthread_mutex_unlock(&store->lock);
}

/* Whether dead entries have cost readers more than rewriting all of the family would. */
static bool is_worth_clearing(const LsmStore *store, const Tree *tree)
{
    enum { STEPS_A_REWRITE = 4 };
    uint64_t steps = tree->usage->dead_steps;
    uint64_t cost = dead_steps_min(store);
    for (size_t level = 0; cost <= steps && level < tree->levels.count; level++) {
        Extent extent = {0};
        run_measure(tree->levels.items[level], (KeyRange){0}, &extent);
        cost += STEPS_A_REWRITE * MAX(extent.cells, extent.bytes / 64);
    }
    return cost <= steps;
}

/* 1 if a family needed it, else 0. */
static int clear_dead_entries(LsmTable *table)
{
    Shape *shape = NULL;
    if (catalog_shape(table, &shape) < 0)
        return 0; /* dropped */
    Family family = {0};
    for (size_t i = 0; !*family.name && i < shape->trees.count; i++) {
        const Tree *tree = &shape->trees.items[i];
        if (is_worth_clearing(table->store, tree)) {
            family = tree->family;
            tree->usage->dead_steps = 0;
        }
    }
    shape_release(shape);
    if (!*family.name)
        return 0;
    int result = flush_family(table, slice_of(family.name));
    if (result == 0)
        result = compact_table(table, slice_of(family.name), COMPACT_MAJOR);
    return result < 0 ? result : 1;
}

/* The caller holds `maintenance`. A table whose work fails is rested, so that others get theirs. */
static int maintain_table(LsmTable *table, Urge urge)
{
    if (urge == URGE_ROUTINE && lsm_is_loading(table->store))
        urge = URGE_LOADING;
    int result = split_oversized(table);
    if (result == 0)
        result = compact_neediest(table, urge);
    if (result == 0)
        result = clear_dead_entries(table);
    if (result < 0 && result != -EINTR) {
        log_error("compacting %s: %s", QUOTE(slice_of(table->table.name)), error_message());
        table->retry_at = lsm_steady_time(table->store) + RETRY_DELAY;
    }
    return result;
}

/* Leaves the table to any command that wants it, now or in the middle of the work. */
static int maintain_politely(LsmTable *table)
{
    if (is_resting(table) || table->waiting || pthread_mutex_trylock(&table->maintenance) != 0)
        return 0;
    table->yield = false;
    const atomic_bool *watched = cancel_watch(&table->yield);
    int result = table->waiting || table->store->stopping ? 0 : maintain_table(table, URGE_ROUTINE);
    cancel_watch(watched);
    pthread_mutex_unlock(&table->maintenance);
    return result == -EINTR ? 1 : result;
}

static int maintain_now(LsmTable *table, Urge urge)
{
    maintenance_begin(table);
    int result = maintain_table(table, urge);
    maintenance_end(table);
    return result;
}

int background_maintain(LsmStore *store, Urge urge)
{
    if (wal_check(store->wal) < 0)
        return 0;
    TableList tables = catalog_tables(store);
    Failure failure = {0};
    bool worked = false;
    for (size_t i = 0; i < tables.count; i++) {
        LsmTable *table = tables.items[i];
        int result = urge == URGE_ROUTINE ? maintain_politely(table) : maintain_now(table, urge);
        failure_keep(&failure, result);
        worked |= result > 0;
    }
    table_list_free(&tables);
    return worked ? 1 : failure_raise(&failure);
}

static bool is_too_deep(LsmTable *table)
{
    pthread_mutex_lock(&table->store->lock);
    bool deep = table->shape && shape_depth(table->shape) >= DEPTH_STALL;
    pthread_mutex_unlock(&table->store->lock);
    return deep && !is_resting(table);
}

void background_catch_up(LsmTable *table)
{
    if (!is_too_deep(table))
        return;
    counter_add(&table->store->figures.stalls, 1);
    pthread_mutex_lock(&table->maintenance);
    while (is_too_deep(table) && maintain_table(table, URGE_ROUTINE) > 0)
        continue;
    maintenance_end(table);
}

static int flush_step(LsmStore *store)
{
    pthread_mutex_lock(&store->lock);
    int64_t age = lsm_steady_time(store) - store->active_since;
    pthread_mutex_unlock(&store->lock);
    if (age >= TICK)
        chunk_supply_trim(&store->chunks);
    if (age >= GENERATION_AGE_MAX) {
        pthread_mutex_lock(&store->logging);
        flush_freeze(store);
        pthread_mutex_unlock(&store->logging);
    }
    return flush_frozen(store);
}

int lsm_step(Store *store)
{
    int result = flush_step(lsm_store(store));
    return result ? result : background_maintain(lsm_store(store), URGE_ROUTINE);
}

/* Waits until something has changed since `*seen`, or `patience` has passed. False when stopping.
 */
static bool await_change(LsmStore *store, uint64_t *seen, int64_t patience)
{
    pthread_mutex_lock(&store->lock);
    if (store->change_count == *seen && !store->stopping)
        wait_at_most(&store->changed, &store->lock, patience);
    *seen = store->change_count;
    pthread_mutex_unlock(&store->lock);
    return !store->stopping;
}

/* So that a request need not wait for a core. On Linux this affects only the calling thread. */
static void give_way(void)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);
}

static void *run_flusher(void *argument)
{
    LsmStore *store = argument;
    give_way();
    for (uint64_t seen = UINT64_MAX; await_change(store, &seen, TICK);) {
        int result = flush_step(store);
        if (result < 0 && result != -EROFS)
            log_error("flushing: %s", error_message());
    }
    return NULL;
}

static void *run_compactor(void *argument)
{
    LsmStore *store = argument;
    give_way();
    bool is_deferring = false;
    for (uint64_t seen = UINT64_MAX; await_change(store, &seen, is_deferring ? SECOND : TICK);) {
        is_deferring = lsm_is_loading(store);
        while (!store->stopping && background_maintain(store, URGE_ROUTINE) > 0)
            continue;
        cache_shrink(store->shelf.cache);
    }
    return NULL;
}

static void *run_syncer(void *argument)
{
    LsmStore *store = argument;
    wal_keep_synced(store->wal);
    return NULL;
}

int background_start(LsmStore *store)
{
    static const struct {
        const char *name;
        void *(*run)(void *store);
    } jobs[] = {{"cellfs-sync", run_syncer},
                {"cellfs-flush", run_flusher},
                {"cellfs-compact", run_compactor}};

    /* Signals are for the threads of whoever opened the store. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int result = 0;
    for (size_t i = 0; result == 0 && i < COUNT_OF(jobs); i++) {
        pthread_t thread;
        errno = pthread_create(&thread, NULL, jobs[i].run, store);
        if (errno) {
            result = error_from_errno("starting a thread");
        } else {
            pthread_setname_np(thread, jobs[i].name);
            vector_push(&store->threads, thread);
        }
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return result;
}

void background_stop(LsmStore *store)
{
    pthread_mutex_lock(&store->lock);
    store->stopping = true;
    for (size_t i = 0; i < store->tables.count; i++)
        store->tables.items[i]->yield = true;
    lsm_announce(store);
    pthread_mutex_unlock(&store->lock);
    if (store->wal)
        wal_stop_syncing(store->wal);
    for (size_t i = 0; i < store->threads.count; i++)
        pthread_join(store->threads.items[i], NULL);
    vector_free(&store->threads);
}
