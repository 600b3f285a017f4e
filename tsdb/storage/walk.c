#include "tsdb/storage/walk.h"

enum { FEW_SERIES = 16 }; /* so many are better sought one by one */

int walk_open(Walk *walk, Table *table, const Measurement *measurement, Shelf shelf,
              const SeriesList *series, TimeRange range)
{
    *walk = (Walk){shelf_reader_of(NULL, measurement, shelf), series, NO_TIME, range, 0};
    walk->reader.reads_most = !series || series->count > FEW_SERIES;
    return table_snapshot(table, &walk->reader.snapshot);
}

void walk_close(Walk *walk)
{
    shelf_close(&walk->reader);
    snapshot_release(walk->reader.snapshot);
}

/* The least id from `id` on that is wanted, or NO_SERIES or more. */
static uint64_t first_wanted(const SeriesList *series, uint64_t id)
{
    if (!series)
        return id;
    size_t low = 0;
    for (size_t high = series->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (series->items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < series->count ? series->items[low]->id : NO_SERIES;
}

/* The wanted series and the stored ones each skip to the other, until they meet. */
static int next_in_partition(Walk *walk)
{
    ShelfReader *reader = &walk->reader;
    for (uint64_t id; (id = first_wanted(walk->series, walk->next_id)) < NO_SERIES;) {
        uint32_t stored = (uint32_t)id;
        int result = reader->reads_most ? shelf_find_series(reader, walk->part.from, &stored) : 1;
        if (result <= 0)
            return result;
        walk->next_id = (uint64_t)stored + 1;
        if (first_wanted(walk->series, stored) == stored) {
            shelf_seek(reader, stored, walk->part);
            return 1;
        }
    }
    return 0;
}

int walk_next_series(Walk *walk)
{
    int result = range_is_empty(walk->part) ? 0 : next_in_partition(walk);
    while (result == 0) {
        Extents extents = extents_within(walk->reader.extents, walk->reader.shelf, walk->rest);
        if (!extents.count)
            break;
        walk->part = range_intersect(walk->rest, extents.items[0].range);
        walk->rest.from = partition_range(extents.items[0].partition).to;
        walk->next_id = 0;
        result = next_in_partition(walk);
    }
    return result;
}

int walk_next(Walk *walk, Chunk *chunk)
{
    int result;
    while ((result = shelf_next(&walk->reader, chunk)) == 0 &&
           (result = walk_next_series(walk)) > 0)
        continue;
    return result;
}
