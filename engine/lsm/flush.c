#include "engine/lsm/flush.h"

#include "engine/base/error.h"
#include "engine/base/log.h"
#include "engine/base/order.h"
#include "engine/lsm/catalog.h"

#include <unistd.h>

/* A lookup holds a generation for microseconds; one that is held this long has a paused reader. */
#define READER_GRACE (2 * MILLISECOND)

/* What one MemStore became. The regions share its files. */
typedef struct Flushed {
    uint64_t family;
    Run *run;
} Flushed;

typedef VECTOR(Flushed) FlushedList;

bool flush_freeze(LsmStore *store)
{
    pthread_mutex_lock(&store->lock);
    bool possible = !store->frozen && store->active->memstores.count;
    pthread_mutex_unlock(&store->lock);
    if (!possible)
        return false;

    LogPosition end = wal_rotate(store->wal);
    pthread_mutex_lock(&store->lock);
    generation_freeze(store->active);
    store->frozen = store->active;
    store->frozen_end = end;
    store->active = generation_new(&store->chunks);
    lsm_announce(store);
    pthread_mutex_unlock(&store->lock);
    return true;
}

/* Whether the newest run on disk has rows among these, so that compaction must rewrite both. */
static bool overlaps_disk(const Tree *tree, const MemRun *newest)
{
    if (!tree->levels.count || !newest->count)
        return false;
    const Run *top = tree->levels.items[tree->levels.count - 1];
    size_t index = run_find(top, record_row(newest->records[0]));
    return index < top->parts.count &&
           slice_compare(top->parts.items[index].range.start,
                         record_row(newest->records[newest->count - 1])) <= 0;
}

static int write_tree(LsmTable *table, const Tree *tree, const MemRun *runs, FlushedList *flushed)
{
    LsmStore *store = table->store;
    /* Only a flush adds data to the disk, so a tree with none there stays so until this ends. */
    RunWriter writer = lsm_run_writer(store, &tree->family.options, lsm_expiry_time(table, tree),
                                      tree->levels.count > 0);
    if (writer.style.compression == COMPRESSION_DEFAULT && lsm_is_loading(store) &&
        overlaps_disk(tree, runs))
        writer.style.compression = COMPRESSION_LIGHT;
    for (; runs; runs = runs->older)
        merge_add(&writer.merge, mem_cursor_new(runs));
    Run *run = run_new();
    vector_push(flushed, (Flushed){tree->id, run});
    int result = run_writer_write(&writer, (KeyRange){0}, UINT64_MAX, run, NULL);
    counter_add(&store->figures.flushed_bytes, run->disk);
    run_writer_free(&writer);
    return result;
}

static int write_table(LsmTable *table, Generation *generation, FlushedList *flushed)
{
    Shape *shape = NULL;
    if (catalog_shape(table, &shape) < 0)
        return 0; /* dropped */
    int result = 0;
    for (size_t i = 0; result == 0 && i < shape->trees.count; i++) {
        const MemRun *runs = generation_runs(generation, shape->trees.items[i].id);
        if (runs)
            result = write_tree(table, &shape->trees.items[i], runs, flushed);
    }
    shape_release(shape);
    return result;
}

static int compare_flushed(const void *a, const void *b)
{
    return uint64_order(&((const Flushed *)a)->family, &((const Flushed *)b)->family);
}

/* Sets `*draft` to `shape` with its new runs, or leaves it NULL if it has none. */
static int add_runs(const Shape *shape, const FlushedList *flushed, Shape **draft)
{
    int result = 0;
    for (size_t i = 0; result == 0 && flushed->count && i < shape->trees.count; i++) {
        const Flushed *found =
            bsearch(&(Flushed){.family = shape->trees.items[i].id}, flushed->items, flushed->count,
                    sizeof(Flushed), compare_flushed);
        if (found && !*draft)
            *draft = shape_copy(shape);
        for (size_t region = 0; found && result == 0 && region < shape->regions.count; region++) {
            result = stack_push_range(&(*draft)->trees.items[i].stacks.items[region], found->run,
                                      shape_region_range(shape, region));
        }
    }
    return result;
}

/* The tables may have been split or dropped since their files were written. */
static int install(LsmStore *store, const FlushedList *flushed, LogPosition end)
{
    VECTOR(Change) changes = {0};
    int result = 0;
    pthread_mutex_lock(&store->cataloguing);
    for (size_t i = 0; result == 0 && i < store->tables.count; i++) {
        Change change = {.table = store->tables.items[i]};
        result = add_runs(change.table->shape, flushed, &change.shape);
        if (change.shape)
            vector_push(&changes, change);
    }
    for (size_t i = 0; result < 0 && i < changes.count; i++)
        shape_release(changes.items[i].shape);
    if (result == 0)
        result = catalog_commit(store, changes.items, changes.count, &end);
    pthread_mutex_unlock(&store->cataloguing);
    vector_free(&changes);
    return result;
}

static int write_generation(LsmStore *store, Generation *generation, LogPosition end)
{
    FlushedList flushed = {0};
    TableList tables = catalog_tables(store);
    int result = wal_check(store->wal);
    for (size_t i = 0; result == 0 && i < tables.count; i++)
        result = write_table(tables.items[i], generation, &flushed);
    table_list_free(&tables);

    vector_sort(&flushed, compare_flushed);
    if (result == 0)
        result = install(store, &flushed, end);
    for (size_t i = 0; i < flushed.count; i++)
        run_release(flushed.items[i].run);
    vector_free(&flushed);
    return result;
}

/* Readers may keep a generation as long as they like, but not in memory that writers need. */
static void retire_generation(LsmStore *store, Generation *generation)
{
    if (generation->references > 1 && !store->options.stepped)
        usleep(READER_GRACE);
    if (generation->references > 1 && pool_page_out(&generation->pool, store->options.disk) < 0)
        log_error("%s; a paused reader's data stays in memory", error_message());
    generation_release(generation);
}

int flush_frozen(LsmStore *store)
{
    pthread_mutex_lock(&store->flushing);
    pthread_mutex_lock(&store->lock);
    Generation *generation = store->frozen;
    LogPosition end = store->frozen_end;
    pthread_mutex_unlock(&store->lock);

    int result = generation ? write_generation(store, generation, end) : 0;
    if (generation && result == 0) {
        counter_add(&store->figures.flushes, 1);
        retire_generation(store, generation);
        wal_retire(store->wal, end.segment);
        result = 1;
    }
    pthread_mutex_unlock(&store->flushing);
    return result;
}

int flush_all(LsmStore *store)
{
    int result = flush_frozen(store);
    if (result < 0)
        return result;
    /* If this cannot freeze, a writer just has, which serves as well. */
    pthread_mutex_lock(&store->logging);
    flush_freeze(store);
    pthread_mutex_unlock(&store->logging);
    result = flush_frozen(store);
    chunk_supply_trim(&store->chunks); /* this often ends a load, and the cache can use the room */
    return MIN(result, 0);
}

int flush_family(LsmTable *table, Slice family)
{
    LsmStore *store = table->store;
    bool in_memory = false;
    pthread_mutex_lock(&store->lock);
    for (size_t i = 0; table->shape && i < table->shape->trees.count; i++) {
        const Tree *tree = &table->shape->trees.items[i];
        if (!family.len || slice_is(family, tree->family.name)) {
            in_memory |= generation_runs(store->active, tree->id) ||
                         generation_runs(store->frozen, tree->id);
        }
    }
    pthread_mutex_unlock(&store->lock);
    return in_memory ? flush_all(store) : 0;
}

size_t flush_pending_bytes(LsmStore *store)
{
    pthread_mutex_lock(&store->lock);
    size_t bytes = generation_bytes(store->active);
    if (store->frozen)
        bytes += generation_bytes(store->frozen);
    pthread_mutex_unlock(&store->lock);
    return bytes;
}
