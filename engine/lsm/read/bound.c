/* How much a scan can yield at most, from the indexes alone. */
#include "engine/lsm/operations.h"
#include "engine/lsm/read/snapshot.h"

static Extent measure_memory(const MemRun *run, KeyRange range)
{
    Extent extent = {0};
    for (; run; run = run->older) {
        MemSpan span = mem_run_span(run, range);
        size_t count = span.end - span.first;
        extent.cells += count;
        extent.bytes += MIN(run->bytes, (uint64_t)count * run->largest);
    }
    return extent;
}

static void add_extent(ScanBound *bound, Extent extent, const Tree *tree)
{
    bound->cells += extent.cells;
    bound->bytes += extent.bytes + extent.cells * strlen(tree->family.name);
}

static int bound_range(const LsmSnapshot *snapshot, const Scan *scan, KeyRange range,
                       ScanBound *bound)
{
    size_t trees = key_range_is_empty(range) ? 0 : snapshot->shape->trees.count;
    for (size_t i = 0; i < trees; i++) {
        const Tree *tree = &snapshot->shape->trees.items[i];
        if (!scan_reads_family(scan, slice_of(tree->family.name)))
            continue;
        for (size_t k = 0; k < GENERATIONS; k++)
            add_extent(bound, measure_memory(snapshot->trees[i].newest[k], range), tree);
        for (size_t level = 0; level < tree->levels.count; level++) {
            Extent extent;
            int result = run_measure(tree->levels.items[level], range, &extent);
            if (result < 0)
                return result;
            add_extent(bound, extent, tree);
        }
    }
    return 0;
}

int lsm_bound(Snapshot *base, const Scan *scan, ScanBound *bound)
{
    const LsmSnapshot *snapshot = lsm_snapshot_of(base);
    Buffer stop = {0};
    int result = scan->rows ? 0 : bound_range(snapshot, scan, scan_range(scan, &stop), bound);
    for (size_t i = 0; result == 0 && scan->rows && i < scan->row_count; i++) {
        key_successor(scan->rows[i], &stop);
        result = bound_range(snapshot, scan, (KeyRange){scan->rows[i], buffer_slice(&stop)}, bound);
    }
    buffer_free(&stop);
    return result;
}
