#include "engine/lsm/file_name.h"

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
