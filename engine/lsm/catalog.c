#include "engine/lsm/catalog.h"

#include "engine/base/error.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/operations.h"
#include "engine/lsm/space.h"

LsmTable *lsm_table_new(LsmStore *store, TableSpace space, Slice name, const Shape *shape)
{
    LsmTable *table = NEW(LsmTable);
    table_init(&table->table, &lsm_table_ops, &store->store, space, name, shape->layout);
    table->store = store;
    pthread_mutex_init(&table->writing, NULL);
    pthread_mutex_init(&table->maintenance, NULL);
    for (PartWalk walk = {.shape = shape}; part_walk_next(&walk);)
        table->newest_time = MAX(table->newest_time, walk.part->sstable->facts.newest);
    return table;
}

void lsm_destroy_table(Table *base)
{
    LsmTable *table = lsm_table(base);
    shape_release(table->shape);
    pthread_mutex_destroy(&table->writing);
    pthread_mutex_destroy(&table->maintenance);
    table_deinit(base);
    free(table);
}

int catalog_shape_locked(LsmTable *table, Shape **shape)
{
    *shape = table->shape ? shape_retain(table->shape) : NULL;
    if (*shape)
        return 0;
    return error_set(ENOENT, "the table %s has been dropped", QUOTE(slice_of(table->table.name)));
}

int catalog_shape(LsmTable *table, Shape **shape)
{
    pthread_mutex_lock(&table->store->lock);
    int result = catalog_shape_locked(table, shape);
    pthread_mutex_unlock(&table->store->lock);
    return result;
}

/* The table of that name, or NULL; either way `*position` is where it belongs. */
static LsmTable *find_table(const TableList *tables, TableSpace space, Slice name, size_t *position)
{
    size_t low = 0;
    for (size_t high = tables->count; low < high;) {
        *position = low + (high - low) / 2;
        LsmTable *table = tables->items[*position];
        int order = (int)table->table.space - (int)space;
        if (!order)
            order = slice_compare(slice_of(table->table.name), name);
        if (!order)
            return table;
        if (order < 0)
            low = *position + 1;
        else
            high = *position;
    }
    *position = low;
    return NULL;
}

LsmTable *catalog_find(const LsmStore *store, TableSpace space, Slice name)
{
    size_t position = 0;
    return find_table(&store->tables, space, name, &position);
}

static TableList copy_tables(const TableList *tables)
{
    TableList copy = {0};
    for (size_t i = 0; i < tables->count; i++)
        vector_push(&copy, lsm_table(table_retain(&tables->items[i]->table)));
    return copy;
}

TableList catalog_tables(LsmStore *store)
{
    pthread_mutex_lock(&store->lock);
    TableList tables = copy_tables(&store->tables);
    pthread_mutex_unlock(&store->lock);
    return tables;
}

void table_list_free(TableList *tables)
{
    for (size_t i = 0; i < tables->count; i++)
        table_release(&tables->items[i]->table);
    vector_free(tables);
}

static ManifestTable manifest_table(const LsmTable *table, Shape *shape)
{
    return (ManifestTable){table->table.space, slice_of(table->table.name), shape_retain(shape)};
}

Manifest catalog_manifest(LsmStore *store)
{
    Manifest manifest = {.flushed = store->flushed,
                         .next_number = store->shelf.next_number,
                         .expiry = expiry_clock_read(&store->store.expiry)};
    for (size_t i = 0; i < store->tables.count; i++) {
        const LsmTable *table = store->tables.items[i];
        vector_push(&manifest.tables, manifest_table(table, table->shape));
    }
    return manifest;
}

/* Applies a change to a list of tables and to the manifest that matches it. */
static void apply_change(const Change *change, TableList *tables, Manifest *manifest)
{
    Table *table = &change->table->table;
    size_t position = 0;
    if (find_table(tables, table->space, slice_of(table->name), &position)) {
        table_release(table);
        vector_remove(tables, position);
        shape_release(manifest->tables.items[position].shape);
        vector_remove(&manifest->tables, position);
    }
    if (change->shape) {
        shape_finish(change->shape);
        vector_insert(tables, position, lsm_table(table_retain(table)));
        vector_insert(&manifest->tables, position, manifest_table(change->table, change->shape));
    }
}

static int write_manifest(LsmStore *store, const Manifest *manifest)
{
    Disk *disk = store->options.disk;
    Buffer contents = {0};
    manifest_encode(manifest, &contents);
    int result = disk_write_whole(disk, MANIFEST_DRAFT_NAME, buffer_slice(&contents));
    if (result == -ENOSPC && space_spend_reserve(store))
        result = disk_write_whole(disk, MANIFEST_DRAFT_NAME, buffer_slice(&contents));
    buffer_free(&contents);
    if (result == 0) /* the names of new SSTables must be durable before a manifest has them */
        result = disk_sync(disk);
    if (result < 0)
        return result;

    result = directory_adopt_manifest(disk);
    if (result < 0) {
        /* Either manifest may be the one that survives, so the files of both must. */
        store->shelf.keep_files = true;
        wal_fail(store->wal, result);
    }
    return result;
}

int catalog_commit(LsmStore *store, const Change *changes, size_t count, const LogPosition *flushed)
{
    /* Until the end this holds the old shapes, so that no file is removed under `lock`. */
    Manifest old = catalog_manifest(store);
    Manifest next = catalog_manifest(store);
    TableList tables = copy_tables(&store->tables);
    for (size_t i = 0; i < count; i++)
        apply_change(&changes[i], &tables, &next);
    if (flushed)
        next.flushed = *flushed;

    int result = wal_check(store->wal);
    if (result == 0)
        result = write_manifest(store, &next);
    if (result == 0) {
        store->flushed = next.flushed;
        pthread_mutex_lock(&store->lock);
        for (size_t i = 0; i < count; i++) {
            shape_release(changes[i].table->shape);
            changes[i].table->shape = changes[i].shape;
        }
        TableList previous = store->tables;
        store->tables = tables;
        tables = previous;
        if (flushed)
            store->frozen = NULL;
        lsm_announce(store);
        pthread_mutex_unlock(&store->lock);
    }

    Failure failure = {0};
    failure_keep(&failure, result);
    for (size_t i = 0; result < 0 && i < count; i++)
        shape_release(changes[i].shape);
    table_list_free(&tables);
    manifest_free(&next);
    manifest_free(&old);
    return failure_raise(&failure);
}

int catalog_add(LsmStore *store, TableSpace space, Slice name, Shape *shape)
{
    LsmTable *table = lsm_table_new(store, space, name, shape);
    int result = wal_sync(store->wal);
    pthread_mutex_lock(&store->cataloguing);
    if (result == 0 && catalog_find(store, space, name))
        result = error_set(EEXIST, "%s exists already", QUOTE(name));
    if (result == 0)
        result = catalog_commit(store, &(Change){table, shape}, 1, NULL);
    else
        shape_release(shape);
    pthread_mutex_unlock(&store->cataloguing);
    table_release(&table->table);
    return result;
}
