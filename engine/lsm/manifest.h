/*
 * The manifest: every table's shape, and the point in the log that the SSTables reach. It is
 * written whole and renamed into place, so each change to it is atomic.
 */
#pragma once

#include "engine/expiry.h"
#include "engine/lsm/shape.h"
#include "engine/lsm/wal/format.h"

typedef struct ManifestTable {
    TableSpace space;
    Slice name;
    Shape *shape;
} ManifestTable;

typedef struct Manifest {
    LogPosition flushed;  /* what is before this is in SSTables */
    uint64_t next_number; /* for a file or a family */
    ExpiryState expiry;
    VECTOR(ManifestTable) tables; /* by space, then name */
    Buffer contents;              /* of one that was read: its names point here */
} Manifest;

typedef VECTOR(Sstable *) SstableList;

/* The files that it uses, by number, each once. They are borrowed. */
SstableList manifest_sstables(const Manifest *manifest);

/* NULL if that list has no such file. */
Sstable *sstable_list_find(const SstableList *sstables, uint64_t number);

/* Replaces `contents` with the file's. */
void manifest_encode(const Manifest *manifest, Buffer *contents);

typedef enum ManifestTrust {
    MANIFEST_WHOLE,       /* any damage is an error */
    MANIFEST_EITHER_COPY, /* for salvage */
} ManifestTrust;

/* Reads `manifest->contents`. Its files are put on `shelf`. Free it even after a failure. */
int manifest_decode(Manifest *manifest, ManifestTrust trust, Shelf *shelf);

/* Releases the shapes too. */
void manifest_free(Manifest *manifest);
