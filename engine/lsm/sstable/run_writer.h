/* Writing merged sources out as SSTables: the common half of a flush and a compaction. */
#pragma once

#include "engine/lsm/sorted/merge.h"
#include "engine/lsm/sorted/sieve.h"
#include "engine/lsm/sstable/run.h"
#include "engine/lsm/sstable/writer.h"

typedef struct RunWriter {
    Shelf *shelf;
    SstableStyle style;
    uint64_t file_size; /* a file ends with the row that takes it past this */
    size_t partition_bytes;
    Merge merge; /* the caller adds the sources */
    Sieve sieve;
} RunWriter;

/* Whether a file of `size` that ends with `row` leaves `next` to another partition's file. */
static inline bool run_writer_parts_rows(const RunWriter *writer, uint64_t size, Slice row,
                                         Slice next)
{
    size_t len = writer->partition_bytes;
    return len && size >= writer->file_size / 128 &&
           !slice_equal(slice_head(row, len), slice_head(next, len));
}

/*
 * Appends to `run` what the sieve admits of the rows in `range`, but stops at the end of a file
 * once it has written `quota` bytes. Returns 1 and sets `*resume` if rows are then left, else 0.
 */
int run_writer_write(RunWriter *writer, KeyRange range, uint64_t quota, Run *run, Buffer *resume);

void run_writer_free(RunWriter *writer);
