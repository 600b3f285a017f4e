/* The front of the table interface: regions, files and the commands that reshape them. */
#include "engine/base/error.h"
#include "engine/front.h"

int table_regions(Table *table, RegionList *regions)
{
    *regions = (RegionList){0};
    return table->ops->regions(table, regions);
}

void region_list_free(RegionList *regions)
{
    for (size_t i = 0; i < regions->count; i++) {
        buffer_free(&regions->items[i].start);
        buffer_free(&regions->items[i].stop);
    }
    vector_free(regions);
}

int table_files(Table *table, FileList *files)
{
    *files = (FileList){0};
    return table->ops->files(table, files);
}

void file_list_free(FileList *files)
{
    for (size_t i = 0; i < files->count; i++) {
        buffer_free(&files->items[i].start);
        buffer_free(&files->items[i].stop);
    }
    vector_free(files);
}

int table_flush(Table *table)
{
    int result = store_check_writable(table->store);
    return result < 0 ? result : table->ops->flush(table);
}

int table_compact(Table *table, CompactionKind kind)
{
    int result = store_check_writable(table->store);
    return result < 0 ? result : table->ops->compact(table, kind);
}

int table_split(Table *table, const Slice *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!keys[i].len || keys[i].len > KEY_MAX)
            return error_set(EINVAL, "a region starts at a key of 1 to %d bytes", KEY_MAX);
    }
    int result = store_check_writable(table->store);
    return result < 0 ? result : table->ops->split(table, keys, count);
}

int table_merge(Table *table, Slice key)
{
    int result = store_check_writable(table->store);
    return result < 0 ? result : table->ops->merge(table, key);
}

int table_clone(Table *table, Slice name)
{
    int result = store_check_writable(table->store);
    if (result == 0)
        result = schema_check_name("table", name, "/");
    return result < 0 ? result : table->ops->clone(table, name);
}

int table_drop(Table *table)
{
    int result = store_check_writable(table->store);
    return result < 0 ? result : table_changed(table, table->ops->drop(table));
}
