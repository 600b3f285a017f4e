/* A store's directory. The names in it are made of numbers only: no user's text reaches one. */
#pragma once

#include "engine/io/disk.h"

#define MANIFEST_NAME "MANIFEST"
#define MANIFEST_DRAFT_NAME "MANIFEST.tmp"
#define RESERVE_NAME "RESERVE"
#define SSTABLE_SUFFIX ".sst"
#define LOG_SUFFIX ".log"

typedef struct FileName {
    char text[32];
} FileName;

FileName file_name(uint64_t number, const char *suffix);

/* True if file_name() gives `name` for this suffix and some number. */
bool file_name_parse(const char *name, const char *suffix, uint64_t *number);

/* -ENOTEMPTY unless a new store can be made here, with nothing to lose. */
int directory_check_vacant(Disk *disk);

/* Makes the draft the manifest, durably. It and the names of its files must be durable already. */
int directory_adopt_manifest(Disk *disk);
