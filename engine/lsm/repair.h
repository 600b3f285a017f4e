/* Work on a store that is not mounted: checking it, salvaging it, and making one from a backup. */
#pragma once

#include "engine/lsm/lsm.h"

typedef struct Inspector Inspector;
struct Inspector {
    /* Each piece of damage, in one line that names the file. */
    void (*damaged)(Inspector *inspector, const char *description);
    /* Now and then. */
    void (*progress)(Inspector *inspector, uint64_t done, uint64_t total);
};

/* Verifies every checksum and changes nothing. Damage that it could report is not an error. */
int lsm_check(Disk *disk, Inspector *inspector);

/* Copies what is readable into a new store, and reports the rows that are not. */
int lsm_salvage(Disk *from, Disk *to, Inspector *inspector);

typedef struct BackupSource BackupSource;
struct BackupSource {
    int (*read)(BackupSource *source, char *to, size_t len); /* exactly `len` bytes */
    uint64_t size; /* of the whole backup, once its start has been read */
};

/* Makes a store in an empty directory from what store_backup() gave. It is none until the end. */
int lsm_restore(BackupSource *source, Disk *to);
