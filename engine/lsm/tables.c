/* Operations on a table as a whole, and the list of all its operations. */
#include "engine/lsm/compaction.h"
#include "engine/lsm/edit.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/operations.h"

static int lsm_set_layout(Table *base, KeyLayout layout)
{
    Shape *draft = NULL;
    int result = command_begin(lsm_table(base), &draft);
    if (result == 0)
        draft->layout = layout;
    return command_end(lsm_table(base), draft, result);
}

static int lsm_set_split_size(Table *base, uint64_t bytes)
{
    Shape *draft = NULL;
    int result = command_begin(lsm_table(base), &draft);
    if (result == 0)
        draft->split_size = bytes;
    return command_end(lsm_table(base), draft, result);
}

static int lsm_flush(Table *base)
{
    return flush_all(lsm_table(base)->store);
}

static int lsm_compact(Table *base, CompactionKind kind)
{
    LsmTable *table = lsm_table(base);
    maintenance_begin(table);
    int result = flush_all(table->store);
    if (result == 0)
        result = compact_table(table, SLICE_EMPTY, kind);
    maintenance_end(table);
    return result;
}

static int lsm_clone(Table *base, Slice name)
{
    LsmTable *table = lsm_table(base);
    LsmStore *store = table->store;
    Shape *shape = NULL;
    pthread_mutex_lock(&table->writing);
    int result = flush_all(store);
    if (result == 0)
        result = catalog_shape(table, &shape);
    if (result == 0) {
        Shape *clone = shape_copy(shape);
        shape_reset_usage(clone);
        for (size_t i = 0; i < clone->trees.count; i++)
            clone->trees.items[i].id = store->shelf.next_number++;
        result = catalog_add(store, base->space, name, clone);
    }
    pthread_mutex_unlock(&table->writing);
    shape_release(shape);
    return result;
}

static int lsm_drop(Table *base)
{
    Shape *draft = NULL;
    int result = command_begin(lsm_table(base), &draft);
    shape_release(draft);
    return command_end(lsm_table(base), NULL, result);
}

const TableOps lsm_table_ops = {
    .schema = lsm_schema,
    .add_family = lsm_add_family,
    .alter_family = lsm_alter_family,
    .drop_family = lsm_drop_family,
    .set_layout = lsm_set_layout,
    .set_split_size = lsm_set_split_size,
    .write = lsm_write,
    .delete_versions = lsm_delete_versions,
    .erase = lsm_erase,
    .snapshot = lsm_snapshot,
    .regions = lsm_regions,
    .files = lsm_files,
    .flush = lsm_flush,
    .compact = lsm_compact,
    .split = lsm_split,
    .merge = lsm_merge,
    .clone = lsm_clone,
    .drop = lsm_drop,
    .destroy = lsm_destroy_table,
};
