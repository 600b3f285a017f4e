#include "engine/lsm/recovery.h"

#include "engine/base/error.h"
#include "engine/base/order.h"
#include "engine/lsm/catalog.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/wal/reader.h"

/* A family that the log may name. */
typedef struct Known {
    Destination destination;
    LsmTable *table;
} Known;

typedef VECTOR(Known) KnownList;

static bool is_listed(const NameList *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) == 0)
            return true;
    }
    return false;
}

static int check_new(const LsmStore *store)
{
    if (store->options.read_only)
        return error_set(ENOENT, "this is not a cellfs store: it has no " MANIFEST_NAME);
    int result = directory_check_vacant(store->options.disk);
    return result < 0 ? error_wrap(result, "there is no " MANIFEST_NAME) : 0;
}

static int read_manifest(LsmStore *store, Inspector *inspector, Manifest *manifest)
{
    int result = disk_read_whole(store->options.disk, MANIFEST_NAME, &manifest->contents);
    if (result < 0)
        return result;
    result = manifest_decode(manifest, MANIFEST_WHOLE, &store->shelf);
    if (result == -EIO && inspector && !manifest->tables.count) {
        Failure first = {0};
        failure_keep(&first, result);
        result = manifest_decode(manifest, MANIFEST_EITHER_COPY, &store->shelf);
        if (result == 0)
            inspector->damaged(inspector, first.message);
    }
    return result;
}

static void adopt_manifest(LsmStore *store, const Manifest *manifest)
{
    store->flushed = manifest->flushed;
    store->shelf.next_number = manifest->next_number;
    expiry_clock_resume(&store->store.expiry, manifest->expiry);
    for (size_t i = 0; i < manifest->tables.count; i++) {
        const ManifestTable *listed = &manifest->tables.items[i];
        LsmTable *table = lsm_table_new(store, listed->space, listed->name, listed->shape);
        table->shape = shape_retain(listed->shape);
        vector_push(&store->tables, table);
    }
}

static int compare_known(const void *a, const void *b)
{
    return uint64_order(&((const Known *)a)->destination.family,
                        &((const Known *)b)->destination.family);
}

static KnownList list_families(const LsmStore *store)
{
    KnownList known = {0};
    vector_reserve(&known, 1);
    for (size_t i = 0; i < store->tables.count; i++) {
        LsmTable *table = store->tables.items[i];
        for (size_t k = 0; k < table->shape->trees.count; k++) {
            const Tree *tree = &table->shape->trees.items[k];
            vector_push(&known, (Known){{tree->id, tree->family.options.versions}, table});
        }
    }
    vector_sort(&known, compare_known);
    return known;
}

static void replay_batch(LsmStore *store, const KnownList *known, LogPayload payload)
{
    Destination destinations[TABLE_FAMILY_MAX] = {0};
    size_t count = payload.families.len / 8;
    LsmTable *table = NULL;
    for (size_t i = 0; i < count; i++) {
        Known wanted = {.destination.family = load64(payload.families.data + 1 + 8 * i)};
        const Known *found =
            bsearch(&wanted, known->items, known->count, sizeof wanted, compare_known);
        if (found) {
            destinations[i] = found->destination;
            table = found->table;
        }
    }
    if (!table)
        return;
    generation_add(store->active, payload.records, destinations, count);
    const char *end = payload.records.data + payload.records.len;
    for (const char *record = payload.records.data; record < end; record += record_size(record)) {
        if (record_kind(record) == MUTATION_PUT)
            table->newest_time = MAX(table->newest_time, record_time(record));
    }
}

static int replay(LsmStore *store, const NameList *names, Inspector *inspector)
{
    KnownList known = list_families(store);
    LogReader *reader = log_reader_new(store->options.disk, names, store->flushed);
    LogPayload payload;
    int result = 0;
    while ((result = log_reader_next(reader, &payload)) > 0 || (result == -EBADMSG && inspector)) {
        if (result > 0)
            replay_batch(store, &known, payload);
        else
            inspector->damaged(inspector, error_message());
    }
    if (result == 0 && !store->options.read_only)
        result = log_reader_sync(reader);
    store->wal = wal_new(store->options.disk, store->flushed.segment, log_reader_end(reader),
                         store->sizes.file / 8);
    store->active_since = lsm_steady_time(store);
    log_reader_free(reader);
    vector_free(&known);
    return result;
}

static bool is_leftover(const char *name, const Manifest *manifest, const SstableList *sstables)
{
    uint64_t number = 0;
    if (file_name_parse(name, SSTABLE_SUFFIX, &number))
        return !sstable_list_find(sstables, number);
    if (file_name_parse(name, LOG_SUFFIX, &number))
        return number < manifest->flushed.segment;
    return strcmp(name, MANIFEST_DRAFT_NAME) == 0 ||
           slice_starts_with(slice_of(name), SLICE(TEMPORARY_PREFIX));
}

/* Removes what a crash left half made or half removed. */
static int sweep(LsmStore *store, const NameList *names, const Manifest *manifest)
{
    /* If only the process died, the manifest that was read need not be durable yet. */
    int result = disk_sync(store->options.disk);
    SstableList sstables = manifest_sstables(manifest);
    for (size_t i = 0; result == 0 && i < names->count; i++) {
        if (is_leftover(names->items[i], manifest, &sstables))
            result = disk_remove(store->options.disk, names->items[i]);
    }
    vector_free(&sstables);
    return result;
}

int recover(LsmStore *store, Inspector *inspector)
{
    NameList names = {0};
    Manifest manifest = {
        .flushed = {1, 1}, .next_number = 1, .expiry = expiry_clock_read(&store->store.expiry)};
    int result = disk_list(store->options.disk, &names);
    bool exists = is_listed(&names, MANIFEST_NAME);
    if (result == 0)
        result = exists ? read_manifest(store, inspector, &manifest) : check_new(store);
    if (result == 0) {
        adopt_manifest(store, &manifest);
        result = replay(store, &names, inspector);
    }
    if (result == 0 && !store->options.read_only)
        result = exists ? sweep(store, &names, &manifest) : catalog_commit(store, NULL, 0, NULL);
    manifest_free(&manifest);
    name_list_free(&names);
    return result;
}
