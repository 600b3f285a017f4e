#include "engine/lsm/memstore/memstore.h"

#include "engine/base/hash.h"
#include "engine/base/references.h"
#include "engine/lsm/memstore/sort.h"
#include "engine/lsm/sorted/bloom.h"
#include "engine/lsm/sorted/sieve.h"

enum {
    /* Sorting this many takes a few milliseconds, which is the longest that a reader waits. */
    RUN_MAX = 1 << 15,
    /* A run is folded into the next unless it is this many times as long. */
    FOLD_RATIO = 2,
    /* A record's place in the tail or a run, and its share of a filter. */
    RECORD_OVERHEAD = 10,
    PREFETCH_DISTANCE = 8,
};

Generation *generation_new(ChunkSupply *supply)
{
    Generation *generation = NEW(Generation);
    generation->references = 1;
    generation->pool = (Pool){.supply = supply};
    return generation;
}

Generation *generation_retain(Generation *generation)
{
    if (generation)
        reference_take(&generation->references);
    return generation;
}

void generation_release(Generation *generation)
{
    if (!generation || !reference_drop(&generation->references))
        return;
    for (size_t i = 0; i < generation->memstores.count; i++) {
        vector_free(&generation->memstores.items[i]->tail);
        free(generation->memstores.items[i]);
    }
    vector_free(&generation->memstores);
    pool_free(&generation->pool);
    free(generation);
}

size_t generation_bytes(const Generation *generation)
{
    return generation->pool.used + generation->unsorted * RECORD_OVERHEAD;
}

/* The family's MemStore, or NULL with `*position` set to where it would go. */
static MemStore *find_memstore(const Generation *generation, uint64_t family, size_t *position)
{
    size_t low = 0;
    for (size_t high = generation->memstores.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        MemStore *memstore = generation->memstores.items[middle];
        if (memstore->family == family)
            return memstore;
        if (memstore->family < family)
            low = middle + 1;
        else
            high = middle;
    }
    *position = low;
    return NULL;
}

/* Makes a run of `records`, which are in the order of their writing. */
static MemRun *make_run(Pool *pool, const char *const *records, size_t count, uint32_t versions)
{
    size_t filter_size = bloom_size(count);
    MemRun *run = pool_alloc(pool, sizeof *run + count * sizeof *records + filter_size);
    char *filter = memset(run->records + count, 0, filter_size);
    *run = (MemRun){.filter = {filter, filter_size}};

    SortItem *order = records_sort(records, count);
    Sieve sieve = {.versions = versions, .keep_tombstones = true};
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(records[order[i + PREFETCH_DISTANCE].index]);
        const char *record = records[order[i].index];
        Entry entry = entry_of_record(record);
        bool admitted = sieve_admit(&sieve, &entry, count - order[i].index);
        if (sieve.new_row)
            bloom_add(filter, filter_size, hash_bytes(entry.row));
        if (!admitted)
            continue;
        run->records[run->count++] = record;
        run->newest = MAX(run->newest, entry.time);
        run->bytes += entry_bytes(&entry);
        run->largest = MAX(run->largest, entry_bytes(&entry));
    }
    sieve_free(&sieve);
    free(order);
    return run;
}

/*
 * Puts the records of the newest runs back ahead of the tail, and returns the newest run that is
 * left. Within a run a tombstone precedes the cells that it spared, so that order will do.
 */
static const MemRun *fold_runs(MemStore *memstore)
{
    size_t total = memstore->tail.count;
    const MemRun *left = memstore->runs;
    for (; left && left->count < FOLD_RATIO * total && left->count + total <= RUN_MAX;
         left = left->older)
        total += left->count;

    vector_reserve(&memstore->tail, total);
    const char **to = memstore->tail.items + total - memstore->tail.count;
    memmove(to, memstore->tail.items, memstore->tail.count * sizeof *to);
    for (const MemRun *run = memstore->runs; run != left; run = run->older) {
        to -= run->count;
        memcpy(to, run->records, run->count * sizeof *to);
    }
    memstore->tail.count = total;
    return left;
}

static void sort_tail(Generation *generation, MemStore *memstore)
{
    if (!memstore->tail.count)
        return;
    generation->unsorted -= memstore->tail.count;
    const MemRun *older = fold_runs(memstore);
    MemRun *run =
        make_run(&generation->pool, memstore->tail.items, memstore->tail.count, memstore->versions);
    run->older = older;
    memstore->runs = run;
    vector_free(&memstore->tail);
}

static MemStore *memstore_for(Generation *generation, Destination destination)
{
    size_t position = 0;
    MemStore *memstore = find_memstore(generation, destination.family, &position);
    if (!memstore) {
        memstore = NEW(MemStore);
        memstore->family = destination.family;
        vector_insert(&generation->memstores, position, memstore);
    }
    memstore->versions = destination.versions;
    return memstore;
}

void generation_add(Generation *generation, Slice records, const Destination *destinations,
                    size_t count)
{
    MemStore *memstores[TABLE_FAMILY_MAX];
    for (size_t i = 0; i < count; i++)
        memstores[i] = destinations[i].versions ? memstore_for(generation, destinations[i]) : NULL;

    char *copy = pool_alloc(&generation->pool, records.len);
    const char *end = bytes_copy(copy, records);
    for (const char *record = copy; record < end; record += record_size(record)) {
        size_t family = record_family(record);
        MemStore *memstore = family < count ? memstores[family] : NULL;
        if (!memstore)
            continue;
        vector_push(&memstore->tail, record);
        generation->unsorted++;
        if (memstore->tail.count == RUN_MAX)
            sort_tail(generation, memstore);
    }
}

const MemRun *generation_runs(Generation *generation, uint64_t family)
{
    size_t position = 0;
    MemStore *memstore = generation ? find_memstore(generation, family, &position) : NULL;
    if (!memstore)
        return NULL;
    sort_tail(generation, memstore);
    return memstore->runs;
}

void generation_freeze(Generation *generation)
{
    for (size_t i = 0; i < generation->memstores.count; i++)
        sort_tail(generation, generation->memstores.items[i]);
}
