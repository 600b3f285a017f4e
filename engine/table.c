/* The front of the table interface: a table's lifetime, its writes and its followers. */
#include "engine/base/error.h"
#include "engine/base/references.h"
#include "engine/front.h"
#include "engine/layout.h"

void table_init(Table *table, const TableOps *ops, Store *store, TableSpace space, Slice name,
                KeyLayout layout)
{
    *table = (Table){
        .ops = ops,
        .store = store,
        .space = space,
        .name = memory_copy(name.data, name.len),
        .references = 1,
    };
    table->layout = layout;
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&table->gate, &attributes);
    pthread_rwlockattr_destroy(&attributes);
}

void table_deinit(Table *table)
{
    pthread_rwlock_destroy(&table->gate);
    vector_free(&table->followers);
    free(table->name);
}

Table *table_retain(Table *table)
{
    reference_take(&table->references);
    return table;
}

void table_release(Table *table)
{
    if (table && reference_drop(&table->references))
        table->ops->destroy(table);
}

const char *table_name(const Table *table)
{
    return table->name;
}

uint64_t table_change_count(const Table *table)
{
    return table->change_count;
}

int table_changed(Table *table, int result)
{
    table->change_count++;
    return result;
}

static int write_scattered(Table *table, KeyLayout layout, const Check *check, Batch *batch)
{
    Buffer key = {0};
    Check stored_check;
    if (check) {
        stored_check = *check;
        stored_check.row = layout_store_key(layout, check->row, &key);
    }
    Batch stored = {0};
    layout_store_batch(layout, batch, &stored);
    int result = table->ops->write(table, check ? &stored_check : NULL, &stored);
    layout_copy_times(&stored, batch);
    batch_free(&stored);
    buffer_free(&key);
    return result;
}

int table_write_if(Table *table, const Check *check, Batch *batch)
{
    int result = store_check_writable(table->store);
    if (result < 0)
        return result;

    pthread_rwlock_rdlock(&table->gate);
    KeyLayout layout = table->layout;
    result = layout.kind == LAYOUT_PLAIN ? table->ops->write(table, check, batch)
                                         : write_scattered(table, layout, check, batch);
    table_changed(table, result);
    for (size_t i = 0; result > 0 && i < table->followers.count; i++)
        table->followers.items[i]->written(table->followers.items[i], batch);
    pthread_rwlock_unlock(&table->gate);
    return result;
}

int table_write(Table *table, Batch *batch)
{
    int result = batch->count ? table_write_if(table, NULL, batch) : 0;
    return MIN(result, 0);
}

int table_delete_versions(Table *table, const Cell *cell, const int64_t *times, size_t count)
{
    int result = store_check_writable(table->store);
    if (result < 0)
        return result;
    Buffer key = {0};
    Cell stored = *cell;
    stored.row = layout_store_key(table->layout, cell->row, &key);
    result = table_changed(table, table->ops->delete_versions(table, &stored, times, count));
    buffer_free(&key);
    return result;
}

int table_erase(Table *table, Slice family, KeyRange range)
{
    int result = store_check_writable(table->store);
    if (result < 0 || key_range_is_empty(range))
        return result;
    KeyLayout layout = table->layout;
    if (layout.kind == LAYOUT_PLAIN || (!range.start.len && !range.stop.len))
        return table_changed(table, table->ops->erase(table, family, range));

    Column column = {.family = family, .whole_family = true};
    Scan scan = {.range = range, .columns = &column, .column_count = family.len ? 1 : 0};
    uint64_t rows = 0;
    return table_delete_matching(table, &scan, &rows);
}

int table_follow(Table *table, Follower *follower, Snapshot **snapshot)
{
    pthread_rwlock_wrlock(&table->gate);
    int result = table_snapshot(table, snapshot);
    if (result == 0)
        vector_push(&table->followers, follower);
    pthread_rwlock_unlock(&table->gate);
    return result;
}

void table_unfollow(Table *table, Follower *follower)
{
    pthread_rwlock_wrlock(&table->gate);
    for (size_t i = 0; i < table->followers.count; i++) {
        if (table->followers.items[i] == follower)
            vector_remove(&table->followers, i);
    }
    pthread_rwlock_unlock(&table->gate);
}
