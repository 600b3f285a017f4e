/* How many different columns a scan can meet at most, from the sets that SSTables keep. */
#include "engine/lsm/operations.h"
#include "engine/lsm/read/snapshot.h"
#include "engine/lsm/sorted/qualifier_set.h"

static void add_memory(QualifierSet *set, const MemRun *run, KeyRange range)
{
    for (; run; run = run->older) {
        MemSpan span = mem_run_span(run, range);
        for (size_t i = span.first; i < span.end && !set->too_many; i++) {
            if (record_kind(run->records[i]) == MUTATION_PUT)
                qualifier_set_add(set, record_qualifier(run->records[i]));
        }
    }
}

static int add_files(QualifierSet *set, const Run *run, KeyRange range)
{
    Index top = {0};
    int result = 0;
    for (size_t i = run_find(run, range.start); result == 0 && i < run->parts.count; i++) {
        if (set->too_many || !key_before_stop(run->parts.items[i].range.start, range.stop))
            break;
        result = sstable_open_top(run->parts.items[i].sstable, &top);
        qualifier_set_add_encoded(set, top.summary);
    }
    index_close(&top);
    return result;
}

static int count_family(const LsmSnapshot *snapshot, size_t index, const Scan *scan, KeyRange range,
                        size_t *count)
{
    const Tree *tree = &snapshot->shape->trees.items[index];
    QualifierSet set = {0};
    int result = 0;
    for (size_t level = 0; result == 0 && level < tree->levels.count; level++)
        result = add_files(&set, tree->levels.items[level], range);
    for (size_t i = 0; i < GENERATIONS; i++)
        add_memory(&set, snapshot->trees[index].newest[i], range);

    size_t named = 0;
    bool whole = !scan->column_count;
    for (size_t i = 0; i < scan->column_count; i++) {
        if (slice_is(scan->columns[i].family, tree->family.name)) {
            whole |= scan->columns[i].whole_family;
            named++;
        }
    }
    *count += whole ? set.members.count : named;
    bool known = !whole || !set.too_many;
    qualifier_set_free(&set);
    return result < 0 ? result : known;
}

int lsm_bound_columns(Snapshot *base, const Scan *scan, size_t *count)
{
    const LsmSnapshot *snapshot = lsm_snapshot_of(base);
    Buffer storage = {0};
    KeyRange range = scan_range(scan, &storage);
    int result = 1;
    for (size_t i = 0; result > 0 && i < snapshot->shape->trees.count; i++) {
        if (scan_reads_family(scan, slice_of(snapshot->shape->trees.items[i].family.name)))
            result = count_family(snapshot, i, scan, range, count);
    }
    buffer_free(&storage);
    return result;
}
