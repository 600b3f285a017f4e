/* What works the same on any Disk. */
#include "engine/io/disk.h"

void name_list_free(NameList *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    vector_free(names);
}

int disk_read_whole(Disk *disk, const char *name, Buffer *contents)
{
    File *file = NULL;
    uint64_t size = 0;
    contents->len = 0;
    int result = disk_open(disk, name, FILE_READ, &file);
    if (result == 0)
        result = file_size(file, &size);
    if (result == 0)
        result = file_read(file, 0, buffer_reserve(contents, size), size);
    if (result == 0)
        contents->len = size;
    file_close(file);
    return result;
}

int disk_write_whole(Disk *disk, const char *name, Slice contents)
{
    File *file = NULL;
    int result = disk_open(disk, name, FILE_CREATE, &file);
    if (result == 0)
        result = file_write(file, 0, contents);
    if (result == 0)
        result = file_sync(file);
    file_close(file);
    return result;
}
