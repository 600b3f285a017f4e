#include "engine/lsm/directory.h"

#include "engine/base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

FileName file_name(uint64_t number, const char *suffix)
{
    FileName name;
    snprintf(name.text, sizeof name.text, "%08" PRIu64 "%s", number, suffix);
    return name;
}

bool file_name_parse(const char *name, const char *suffix, uint64_t *number)
{
    *number = strtoumax(name, NULL, 10);
    return strcmp(name, file_name(*number, suffix).text) == 0;
}

int directory_check_vacant(Disk *disk)
{
    NameList names = {0};
    int result = disk_list(disk, &names);
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        const char *name = names.items[i];
        if (strcmp(name, MANIFEST_DRAFT_NAME) != 0 && strcmp(name, "lost+found") != 0)
            result = error_set(ENOTEMPTY, "a new store needs an empty directory, and this has %s",
                               QUOTE(slice_of(name)));
    }
    name_list_free(&names);
    return result;
}

int directory_adopt_manifest(Disk *disk)
{
    int result = disk_rename(disk, MANIFEST_DRAFT_NAME, MANIFEST_NAME);
    return result < 0 ? result : disk_sync(disk);
}
