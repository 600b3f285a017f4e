#include "mountctl/inspection.h"

#include "engine/base/error.h"
#include "mountctl/paths.h"

#include <glib.h>
#include <stdio.h>

static void show_damage(Inspector *inspector, const char *description)
{
    Inspection *inspection = CONTAINER_OF(inspector, Inspection, inspector);
    inspection->findings++;
    progress_finish(&inspection->bar);
    /* A message ends with what to do about it, which the command says once. */
    const char *advice = strstr(description, "; run cellfs salvage");
    printf("%.*s\n", advice ? (int)(advice - description) : INT_MAX, description);
    fflush(stdout);
}

static void show_progress(Inspector *inspector, uint64_t done, uint64_t total)
{
    progress_update(&CONTAINER_OF(inspector, Inspection, inspector)->bar, done, total);
}

void inspection_start(Inspection *inspection, const char *label)
{
    *inspection = (Inspection){.inspector = {show_damage, show_progress}};
    progress_start(&inspection->bar, label);
}

void inspection_finish(Inspection *inspection)
{
    progress_finish(&inspection->bar);
}

int destination_open(const char *path, const char *original, Disk **disk)
{
    g_autofree char *destination = path_resolve(path);
    g_autofree char *source = path_resolve(original);
    if (path_is_within(destination, source))
        return error_set(EINVAL, "%s lies inside %s", path, original);
    g_autofree char *parent = g_path_get_dirname(destination);
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return error_from_errno("%s", parent);
    int result = disk_open_directory(path, DISK_WRITE, disk);
    return result < 0 ? result : disk_lock(*disk);
}
