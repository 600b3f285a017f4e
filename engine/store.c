#include "engine/base/error.h"
#include "engine/front.h"

StoreTraits store_traits(const Store *store)
{
    return store->traits;
}

Budget *store_budget(Store *store)
{
    return &store->budget;
}

Clock *store_clock(Store *store)
{
    return store->expiry.clock;
}

int64_t store_expiry_time(Store *store)
{
    return expiry_clock_read(&store->expiry).time;
}

int store_check_writable(const Store *store)
{
    if (store->traits.read_only)
        return error_set(EROFS, "the store is read-only; mount it without -o ro");
    return 0;
}

int store_list_tables(Store *store, TableSpace space, NameList *names)
{
    return store->ops->list_tables(store, space, names);
}

int store_create_table(Store *store, TableSpace space, Slice name)
{
    int result = store_check_writable(store);
    if (result == 0)
        result = schema_check_name("table", name, "/");
    return result < 0 ? result : store->ops->create_table(store, space, name);
}

int store_open_table(Store *store, TableSpace space, Slice name, Table **table)
{
    if (schema_check_name("table", name, "/") < 0)
        return -ENOENT;
    return store->ops->open_table(store, space, name, table);
}

int store_sync(Store *store)
{
    return store->ops->sync(store);
}

int store_reserve(Store *store, size_t bytes)
{
    int result = store_check_writable(store);
    return result < 0 ? result : store->ops->reserve(store, bytes);
}

int store_open_spill(Store *store, File **file)
{
    if (!store->traits.read_only)
        return disk_open(store->disk, "a spill file", FILE_TEMPORARY, file);

    const char *path = getenv("TMPDIR");
    Disk *scratch = NULL;
    int result = disk_open_directory(path ? path : "/tmp", DISK_READ, &scratch);
    if (result == 0)
        result = disk_open(scratch, "a spill file", FILE_TEMPORARY, file);
    disk_close(scratch);
    return result;
}

int store_space(Store *store, DiskSpace *space)
{
    return disk_space(store->disk, space);
}

void store_metrics(Store *store, Buffer *out)
{
    store->ops->metrics(store, out);
}

int store_backup(Store *store, Backup **backup)
{
    if (!store->ops->backup)
        return error_set(ENOTSUP, "a cluster is backed up with its own tools");
    return store->ops->backup(store, backup);
}

int store_close(Store *store)
{
    return store->ops->close(store);
}
