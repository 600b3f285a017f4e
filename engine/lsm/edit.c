#include "engine/lsm/edit.h"

void maintenance_begin(LsmTable *table)
{
    table->waiting++;
    table->yield = true;
    pthread_mutex_lock(&table->maintenance);
    table->yield = --table->waiting > 0;
}

void maintenance_end(LsmTable *table)
{
    pthread_mutex_unlock(&table->maintenance);
    pthread_mutex_lock(&table->store->lock);
    lsm_announce(table->store);
    pthread_mutex_unlock(&table->store->lock);
}

int edit_begin(LsmTable *table, Shape **draft)
{
    pthread_mutex_lock(&table->store->cataloguing);
    Shape *shape = NULL;
    int result = catalog_shape(table, &shape);
    *draft = result < 0 ? NULL : shape_copy(shape);
    shape_release(shape);
    return result;
}

int edit_end(LsmTable *table, Shape *draft, int result)
{
    if (result < 0)
        shape_release(draft);
    else
        result = catalog_commit(table->store, &(Change){table, draft}, 1, NULL);
    pthread_mutex_unlock(&table->store->cataloguing);
    return result;
}

int command_begin(LsmTable *table, Shape **draft)
{
    maintenance_begin(table);
    int synced = wal_sync(table->store->wal);
    int result = edit_begin(table, draft);
    return result < 0 ? result : synced;
}

int command_end(LsmTable *table, Shape *draft, int result)
{
    result = edit_end(table, draft, result);
    maintenance_end(table);
    return result;
}
