#include "engine/lsm/sstable/run_writer.h"

#include "engine/base/cancel.h"

/* The file being written, if any. */
typedef struct Output {
    SstableWriter *file;
    Buffer partition; /* of its latest row */
} Output;

static int finish_file(Output *output, Run *run)
{
    Sstable *sstable = NULL;
    int result = sstable_writer_finish(output->file, &sstable);
    sstable_writer_close(output->file);
    output->file = NULL;
    if (result == 0) {
        Part part = part_of(sstable);
        run_append(run, &part);
        sstable_release(sstable);
    }
    return result;
}

static bool file_ends_before(const RunWriter *writer, const Output *output, Slice row)
{
    uint64_t size = sstable_writer_size(output->file);
    return size >= writer->file_size ||
           run_writer_parts_rows(writer, size, buffer_slice(&output->partition), row);
}

static int write_entry(RunWriter *writer, Output *output, const Entry *entry, bool starts_row)
{
    if (!output->file) {
        int result = sstable_writer_open(writer->shelf, writer->style, &output->file);
        if (result < 0)
            return result;
    }
    if (starts_row && writer->partition_bytes)
        buffer_assign(&output->partition, slice_head(entry->row, writer->partition_bytes));
    return sstable_writer_add(output->file, entry, starts_row, writer->sieve.kept);
}

/* Fills one file, or none if nothing counts. Returns 1 if it stopped at a row that is left. */
static int fill_file(RunWriter *writer, Output *output, Slice stop)
{
    Merge *merge = &writer->merge;
    bool starts_row = false;
    sieve_restart(&writer->sieve);
    for (size_t count = 0; merge->entry; count++) {
        const Entry *entry = merge->entry;
        bool admitted = sieve_admit(&writer->sieve, entry, merge->age);
        if (writer->sieve.new_row) {
            if (!key_before_stop(entry->row, stop))
                return 0;
            if (output->file && file_ends_before(writer, output, entry->row))
                return 1;
            starts_row = true;
        }
        int result = cancel_poll(count);
        if (result == 0 && admitted) {
            result = write_entry(writer, output, entry, starts_row);
            starts_row = false;
        }
        if (result == 0)
            result = merge_next(merge);
        if (result < 0)
            return result;
    }
    return 0;
}

int run_writer_write(RunWriter *writer, KeyRange range, uint64_t quota, Run *run, Buffer *resume)
{
    uint64_t had = run->disk;
    Output output = {0};
    int result = merge_seek(&writer->merge, &(Target){.row = range.start, .stop = range.stop});
    int more = writer->merge.entry && key_before_stop(writer->merge.entry->row, range.stop);
    while (result == 0 && more && run->disk - had < quota) {
        more = fill_file(writer, &output, range.stop);
        result = more >= 0 && output.file ? finish_file(&output, run) : MIN(more, 0);
    }
    if (result == 0 && more)
        buffer_assign(resume, writer->merge.entry->row);
    sstable_writer_close(output.file);
    buffer_free(&output.partition);
    return result < 0 ? result : more;
}

void run_writer_free(RunWriter *writer)
{
    merge_free(&writer->merge);
    sieve_free(&writer->sieve);
}
