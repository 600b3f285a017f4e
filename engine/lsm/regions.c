/* What a table tells of its regions and files. */
#include "engine/lsm/regions.h"

#include "engine/lsm/catalog.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/operations.h"

#include <stdio.h>

/*
 * A region is hot when it takes four times its share of recent writes (or, among few regions,
 * nearly all of them), and there have been enough to judge by.
 */
enum { HOT_FACTOR = 4, HOT_PERCENT = 80, HOT_MIN_WRITES = 100 };

static uint64_t decayed(uint64_t writes, int64_t minutes)
{
    return minutes < 64 ? writes >> MAX(minutes, 0) : 0;
}

void regions_count_writes(LsmTable *table, const Shape *shape, const Batch *batch)
{
    int64_t minutes = lsm_steady_time(table->store) / MINUTE - table->usage_minute;
    for (size_t i = 0; minutes && i < shape->regions.count; i++) {
        Usage *usage = shape->regions.items[i].usage;
        usage->recent_writes = decayed(usage->recent_writes, minutes);
    }
    table->usage_minute += minutes;

    /* Neighbours in a batch often share a region, and are then counted together. */
    const char *record = batch->records.data;
    for (size_t left = batch->count; left;) {
        size_t region = shape_find_region(shape, record_row(record));
        KeyRange range = shape_region_range(shape, region);
        size_t count = shape->regions.count == 1 ? left : 0;
        for (; count < left && key_range_contains(range, record_row(record)); count++)
            record += record_size(record);
        counter_add(&shape->regions.items[region].usage->writes, count);
        counter_add(&shape->regions.items[region].usage->recent_writes, count);
        left -= count;
    }
}

static void mark_hot(LsmTable *table, const Shape *shape, RegionInfo *regions)
{
    size_t count = shape->regions.count;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += shape->regions.items[i].usage->recent_writes;
    int64_t minutes = lsm_steady_time(table->store) / MINUTE - table->usage_minute;
    if (count < 2 || decayed(total, minutes) < HOT_MIN_WRITES)
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t writes = shape->regions.items[i].usage->recent_writes;
        regions[i].hot = writes * count > total * HOT_FACTOR || writes * 100 > total * HOT_PERCENT;
    }
}

int lsm_regions(Table *base, RegionList *regions)
{
    Shape *shape = NULL;
    int result = catalog_shape(lsm_table(base), &shape);
    if (result < 0)
        return result;
    vector_reserve(regions, shape->regions.count);
    for (size_t i = 0; i < shape->regions.count; i++) {
        KeyRange range = shape_region_range(shape, i);
        vector_push(regions, (RegionInfo){.start = buffer_of(range.start),
                                          .stop = buffer_of(range.stop),
                                          .bytes = shape_region_disk(shape, i),
                                          .reads = shape->regions.items[i].usage->reads,
                                          .writes = shape->regions.items[i].usage->writes});
    }
    for (PartWalk walk = {.shape = shape}; part_walk_next(&walk);)
        regions->items[walk.region].files++;
    mark_hot(lsm_table(base), shape, regions->items);
    shape_release(shape);
    return 0;
}

static FileInfo describe_part(const PartWalk *walk)
{
    const Part *part = walk->part;
    const Tree *tree = &walk->shape->trees.items[walk->tree];
    const SstableFacts *facts = &part->sstable->facts;
    double share = (double)part->disk / (double)facts->extent.disk;
    FileInfo info = {.region = walk->region,
                     .run = tree->stacks.items[walk->region].count - 1 - walk->run,
                     .start = buffer_of(part->range.start),
                     .stop = buffer_of(part->range.stop),
                     .bytes = part->disk,
                     .cells = (uint64_t)(share * (double)facts->extent.cells + 0.5)};
    snprintf(info.name, sizeof info.name, "%s", file_name(facts->number, SSTABLE_SUFFIX).text);
    snprintf(info.family, sizeof info.family, "%s", tree->family.name);
    return info;
}

int lsm_files(Table *base, FileList *files)
{
    Shape *shape = NULL;
    int result = catalog_shape(lsm_table(base), &shape);
    if (result < 0)
        return result;
    for (PartWalk walk = {.shape = shape}; part_walk_next(&walk);)
        vector_push(files, describe_part(&walk));
    shape_release(shape);
    return 0;
}
