/* Splitting and merging regions, which change only the manifest. Compactions part the files. */
#include "engine/lsm/split.h"

#include "engine/base/error.h"
#include "engine/lsm/edit.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/operations.h"

/* A region up to this size is halved by counting its rows, since it may be only a block or two. */
#define COUNTED_REGION_MAX MIB

/* Sets `key` to the middle row of the region's largest run, if some of the region is before it. */
static int estimate_middle(const Shape *shape, size_t region, Buffer *key)
{
    const Run *largest = NULL;
    Slice least = SLICE_EMPTY;
    for (size_t tree = 0; tree < shape->trees.count; tree++) {
        const Stack *stack = &shape->trees.items[tree].stacks.items[region];
        for (size_t i = 0; i < stack->count; i++) {
            const Run *run = stack->items[i];
            if (!largest || run->disk > largest->disk)
                largest = run;
            if (key_before_stop(run->parts.items[0].range.start, least))
                least = run->parts.items[0].range.start;
        }
    }
    if (!largest)
        return 0;

    const Part *part = largest->parts.items;
    uint64_t distance = largest->disk / 2;
    for (; distance > part->disk; part++)
        distance -= part->disk;
    int result = sstable_row_beyond(part->sstable, part->range.start, distance, key);
    if (!key_range_contains(part->range, buffer_slice(key)) ||
        slice_equal(buffer_slice(key), least))
        key->len = 0;
    return result;
}

/* Counts the rows that `scan` gives, and keeps the last one's key. */
static int count_rows(Snapshot *snapshot, const Scan *scan, uint64_t *rows, Buffer *last)
{
    Scanner *scanner = NULL;
    Cell cell;
    int result = lsm_scan(snapshot, scan, &scanner);
    for (*rows = 0; result >= 0 && (result = scanner_next(scanner, &cell)) > 0; ++*rows)
        buffer_assign(last, cell.row);
    scanner_close(scanner);
    return result;
}

static int count_to_middle(LsmTable *table, KeyRange range, Buffer *key)
{
    Snapshot *snapshot = NULL;
    Scan scan = {.range = range, .keys_only = true};
    uint64_t rows = 0;
    int result = lsm_snapshot(&table->table, &snapshot);
    if (result == 0)
        result = count_rows(snapshot, &scan, &rows, key);
    scan.limit = rows / 2 + 1;
    if (result == 0 && rows > 1)
        result = count_rows(snapshot, &scan, &rows, key);
    else
        key->len = 0;
    snapshot_release(snapshot);
    return result;
}

static int halve_regions(LsmTable *table, Shape *draft)
{
    size_t had = draft->regions.count;
    Buffer key = {0};
    int result = 0;
    for (size_t region = had; result == 0 && region-- > 0;) {
        result = shape_region_disk(draft, region) > COUNTED_REGION_MAX
                     ? estimate_middle(draft, region, &key)
                     : count_to_middle(table, shape_region_range(draft, region), &key);
        if (result == 0 && key.len)
            result = shape_split(draft, buffer_slice(&key));
    }
    buffer_free(&key);
    if (result == 0 && draft->regions.count == had)
        return error_set(EINVAL, "no region has rows enough to halve; name the keys to split at");
    return result;
}

int lsm_split(Table *base, const Slice *keys, size_t count)
{
    LsmTable *table = lsm_table(base);
    int result = count ? 0 : flush_family(table, SLICE_EMPTY);
    if (result < 0)
        return result;

    Shape *draft = NULL;
    result = command_begin(table, &draft);
    if (result == 0 && !count)
        result = halve_regions(table, draft);
    for (size_t i = 0; result == 0 && i < count; i++)
        result = shape_split(draft, keys[i]);
    return command_end(table, draft, result);
}

int lsm_merge(Table *base, Slice key)
{
    Shape *draft = NULL;
    int result = command_begin(lsm_table(base), &draft);
    size_t region = result == 0 ? shape_find_region(draft, key) : 0;
    if (region && slice_equal(key, shape_region_range(draft, region).start))
        shape_join(draft, region);
    else if (result == 0)
        result = error_set(EINVAL, "no region starts at %s; see regions", QUOTE(key));
    return command_end(lsm_table(base), draft, result);
}

static int find_oversized(LsmTable *table, Buffer *key)
{
    Shape *shape = NULL;
    if (catalog_shape(table, &shape) < 0)
        return 0; /* dropped */
    size_t regions = shape->regions.count < TABLE_REGION_MAX ? shape->regions.count : 0;
    int result = 0;
    for (size_t region = 0; result == 0 && !key->len && region < regions; region++) {
        if (shape_region_disk(shape, region) > shape->split_size)
            result = estimate_middle(shape, region, key);
    }
    shape_release(shape);
    return result < 0 ? result : key->len > 0;
}

int split_oversized(LsmTable *table)
{
    Buffer key = {0};
    int result = find_oversized(table, &key);
    if (result > 0) {
        Shape *draft = NULL;
        result = edit_begin(table, &draft);
        if (result == 0)
            result = shape_split(draft, buffer_slice(&key));
        result = edit_end(table, draft, result);
        counter_add(&table->store->figures.splits, result == 0);
        result = result < 0 ? result : 1;
    }
    buffer_free(&key);
    return result;
}
