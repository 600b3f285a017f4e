/* Writing one SSTable. */
#pragma once

#include "engine/lsm/sstable/sstable.h"

typedef struct SstableWriter SstableWriter;

typedef struct SstableStyle {
    size_t block_size;
    size_t section_size; /* both before compression */
    int compression;
} SstableStyle;

int sstable_writer_open(Shelf *shelf, SstableStyle style, SstableWriter **writer);

/* `rank` counts the cell's versions so far, this one included. */
int sstable_writer_add(SstableWriter *writer, const Entry *entry, bool starts_row, uint32_t rank);

/* About how large the file is so far. */
uint64_t sstable_writer_size(const SstableWriter *writer);

/* Completes and syncs a file that has at least one entry. */
int sstable_writer_finish(SstableWriter *writer, Sstable **sstable);

/* Removes the file unless it was finished. Accepts NULL. */
void sstable_writer_close(SstableWriter *writer);
