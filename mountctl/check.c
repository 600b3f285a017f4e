/* `cellfs check` and `cellfs salvage`. */
#include "mountctl/command.h"
#include "mountctl/inspection.h"

#include <stdio.h>

static int run_check(char **arguments, size_t count)
{
    (void)count;
    const char *path = arguments[0];
    Inspection inspection;
    inspection_start(&inspection, "checking");
    Disk *disk = NULL;
    int result = disk_open_directory(path, DISK_READ, &disk);
    if (result == 0)
        result = lsm_check(disk, &inspection.inspector);
    inspection_finish(&inspection);
    disk_close(disk);
    if (result < 0)
        return result;
    printf(inspection.findings ? "%s is damaged; cellfs salvage copies what is readable\n"
                               : "%s is sound\n",
           path);
    return inspection.findings > 0;
}

static int run_salvage(char **arguments, size_t count)
{
    (void)count;
    Inspection inspection;
    inspection_start(&inspection, "salvaging");
    Disk *from = NULL;
    Disk *to = NULL;
    int result = disk_open_directory(arguments[0], DISK_READ, &from);
    if (result == 0)
        result = destination_open(arguments[1], arguments[0], &to);
    if (result == 0)
        result = lsm_salvage(from, to, &inspection.inspector);
    inspection_finish(&inspection);
    disk_close(from);
    disk_close(to);
    if (result < 0)
        return result;
    printf("%s holds %s\n", arguments[1],
           inspection.findings ? "all that was readable" : "everything");
    return inspection.findings > 0;
}

const Subcommand check_command = {
    .name = "check",
    .usage = "STORE",
    .summary = "Verify every checksum of an unmounted store",
    .details = "Changes nothing. Lists what is damaged and exits 1, if anything is.\n",
    .least = 1,
    .most = 1,
    .answers_by_status = true,
    .run = run_check,
};

const Subcommand salvage_command = {
    .name = "salvage",
    .usage = "STORE DEST",
    .summary = "Copy what is readable of a damaged store",
    .details = "DEST, a new or empty directory, becomes a sound store; STORE is left as it is.\n"
               "Lists the rows that could not be read, and exits 1 if it met any damage.\n",
    .least = 2,
    .most = 2,
    .answers_by_status = true,
    .run = run_salvage,
};
