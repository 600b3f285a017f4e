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

static uint64_t room_on(Disk *disk)
{
    DiskSpace space = {0};
    return disk && disk_space(disk, &space) == 0 ? space.available : 0;
}

/* Beside the store, since $TMPDIR may be memory; but queries must go on when that disk is full. */
int store_open_spill(Store *store, File **file)
{
    uint64_t room = store->traits.read_only ? 0 : room_on(store->disk);
    const char *path = getenv("TMPDIR");
    Disk *scratch = NULL;
    int result = room < GIB ? disk_open_directory(path ? path : "/tmp", DISK_READ, &scratch) : 0;
    Disk *disk = room > room_on(scratch) ? store->disk : scratch;
    if (disk)
        result = disk_open(disk, "a spill file", FILE_TEMPORARY, file);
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
