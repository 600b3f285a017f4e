#include "engine/lsm/sstable/run.h"

Run *run_new(void)
{
    Run *run = NEW(Run);
    run->references = 1;
    return run;
}

Run *run_retain(Run *run)
{
    reference_take(&run->references);
    return run;
}

void run_release(Run *run)
{
    if (!run || !reference_drop(&run->references))
        return;
    for (size_t i = 0; i < run->parts.count; i++) {
        sstable_release(run->parts.items[i].sstable);
        free((char *)run->parts.items[i].range.start.data);
    }
    vector_free(&run->parts);
    free(run);
}

bool part_is_whole(const Part *part)
{
    KeyRange whole = sstable_range(part->sstable);
    return slice_equal(part->range.start, whole.start) && slice_equal(part->range.stop, whole.stop);
}

void run_append(Run *run, const Part *part)
{
    char *start = memory_alloc(part->range.start.len + part->range.stop.len);
    char *stop = bytes_copy(start, part->range.start);
    KeyRange range = {slice_between(start, stop),
                      slice_between(stop, bytes_copy(stop, part->range.stop))};
    vector_push(&run->parts, (Part){sstable_retain(part->sstable), range, part->disk});
    run->disk += part->disk;
}

void run_append_run(Run *run, const Run *from)
{
    for (size_t i = 0; i < from->parts.count; i++)
        run_append(run, &from->parts.items[i]);
}

size_t run_find(const Run *run, Slice row)
{
    size_t low = 0;
    for (size_t high = run->parts.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (slice_compare(run->parts.items[middle].range.stop, row) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sets `*clipped` to what lies in `range` of the part at `index`; false if nothing does. */
static bool clip(const Run *run, size_t index, KeyRange range, Part *clipped)
{
    if (index >= run->parts.count)
        return false;
    *clipped = run->parts.items[index];
    clipped->range = key_range_intersect(clipped->range, range);
    return !key_range_is_empty(clipped->range);
}

int run_append_range(Run *run, const Run *from, KeyRange range)
{
    Part part;
    for (size_t i = run_find(from, range.start); clip(from, i, range, &part); i++) {
        KeyRange before = from->parts.items[i].range;
        if (!slice_equal(part.range.start, before.start) ||
            !slice_equal(part.range.stop, before.stop)) {
            Extent extent;
            int result = sstable_measure(part.sstable, part.range, &extent);
            if (result < 0)
                return result;
            part.disk = extent.disk;
        }
        run_append(run, &part);
    }
    return 0;
}

int run_measure(const Run *run, KeyRange range, Extent *extent)
{
    *extent = (Extent){0};
    Part part;
    for (size_t i = run_find(run, range.start); clip(run, i, range, &part); i++) {
        Extent more;
        int result = sstable_measure(part.sstable, part.range, &more);
        if (result < 0)
            return result;
        extent->disk += more.disk;
        extent->cells += more.cells;
        extent->bytes += more.bytes;
    }
    return 0;
}
