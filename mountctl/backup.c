/* `cellfs backup`: reads a copy of the store through its mount, then checks the copy. */
#include "fs/backup_file.h"
#include "mountctl/command.h"
#include "mountctl/inspection.h"
#include "mountctl/mounts.h"
#include "mountctl/refusals.h"

#include <stdio.h>

typedef struct Download {
    BackupSource source;
    const char *path;
    FILE *file;
    uint64_t done;
    ProgressBar bar;
} Download;

static int read_download(BackupSource *source, char *to, size_t len)
{
    Download *download = CONTAINER_OF(source, Download, source);
    if (fread(to, 1, len, download->file) != len)
        return ferror(download->file) ? path_failure(download->path)
                                      : error_set(EIO, "the mount ended the copy early");
    download->done += len;
    progress_update(&download->bar, download->done, source->size);
    return 0;
}

static int copy_store(const char *top, Disk *to)
{
    g_autofree char *path = g_build_filename(top, BACKUP_FILE_NAME, NULL);
    Download download = {.source.read = read_download, .path = path, .file = fopen(path, "re")};
    if (!download.file)
        return path_failure(path);
    progress_start(&download.bar, "copying");
    int result = lsm_restore(&download.source, to);
    progress_finish(&download.bar);
    fclose(download.file);
    return result;
}

static int verify_copy(Disk *copy)
{
    Inspection inspection;
    inspection_start(&inspection, "checking");
    int result = lsm_check(copy, &inspection.inspector);
    inspection_finish(&inspection);
    if (result == 0 && inspection.findings)
        return error_set(EIO, "the copy is made, but is damaged; check the store itself");
    return result;
}

static int run_backup(char **arguments, size_t count)
{
    (void)count;
    g_autofree char *top = NULL;
    Disk *to = NULL;
    int result = mount_find(arguments[0], &top);
    if (result == 0)
        result = destination_open(arguments[1], top, &to);
    if (result == 0)
        result = copy_store(top, to);
    if (result == 0)
        result = verify_copy(to);
    disk_close(to);
    return result;
}

const Subcommand backup_command = {
    .name = "backup",
    .usage = "MNT DEST",
    .summary = "Copy a mounted store, while writes go on",
    .details =
        "DEST, a new or empty directory, becomes a store that holds every write made before\n"
        "the command began. Its checksums are verified before the command returns.\n",
    .least = 2,
    .most = 2,
    .run = run_backup,
};
