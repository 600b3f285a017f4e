#include "tsdb/catalog/extents.h"

/* The first entry that is not before this shelf and partition. */
static size_t position_of(const ExtentList *list, Shelf shelf, int partition)
{
    size_t low = 0;
    size_t high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const Extent *extent = &list->items[middle];
        if (extent->shelf < shelf || (extent->shelf == shelf && extent->partition < partition))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const ExtentList *list, size_t position, Shelf shelf, Partition partition)
{
    return position < list->count && list->items[position].shelf == shelf &&
           list->items[position].partition == partition;
}

Extents extents_within(const ExtentList *list, Shelf shelf, TimeRange range)
{
    if (range_is_empty(range) || !list->count)
        return (Extents){0};
    size_t start = position_of(list, shelf, partition_of(range.from));
    size_t stop = position_of(list, shelf, partition_of(range.to - 1) + 1);
    if (start < stop && list->items[start].range.to <= range.from)
        start++;
    if (start < stop && list->items[stop - 1].range.from >= range.to)
        stop--;
    return (Extents){list->items + start, stop - start};
}

TimeRange extents_range(Extents extents)
{
    if (!extents.count)
        return NO_TIME;
    return (TimeRange){extents.items[0].range.from, extents.items[extents.count - 1].range.to};
}

Extent extents_get(const ExtentList *list, Shelf shelf, Partition partition)
{
    size_t position = position_of(list, shelf, partition);
    if (is_at(list, position, shelf, partition))
        return list->items[position];
    return (Extent){.shelf = shelf,
                    .partition = partition,
                    .range = NO_TIME,
                    .loose_from = NO_END,
                    .arrivals = {{NO_END, 0}, {NO_END, 0}}};
}

void extents_set(ExtentList *list, const Extent *extent)
{
    size_t position = position_of(list, extent->shelf, extent->partition);
    bool exists = is_at(list, position, extent->shelf, extent->partition);
    if (exists && extent->rows)
        list->items[position] = *extent;
    else if (exists)
        vector_remove(list, position);
    else if (extent->rows)
        vector_insert(list, position, *extent);
}

void extents_copy(ExtentList *to, const ExtentList *from)
{
    vector_reserve(to, from->count);
    for (size_t i = 0; i < from->count; i++)
        vector_push(to, from->items[i]);
}

void extent_note_arrival(Extent *extent, Arrival arrival)
{
    Arrival *latest = &extent->arrivals[0];
    if (arrival.at / NANOS_PER_HOUR > latest->at / NANOS_PER_HOUR) {
        extent->arrivals[1] = *latest;
        *latest = arrival;
    } else {
        *latest = (Arrival){MIN(latest->oldest, arrival.oldest), MAX(latest->at, arrival.at)};
    }
}

int64_t extent_oldest_since(const Extent *extent, int64_t moment)
{
    int64_t oldest = NO_END;
    for (size_t i = 0; i < COUNT_OF(extent->arrivals); i++)
        if (extent->arrivals[i].at > moment)
            oldest = MIN(oldest, extent->arrivals[i].oldest);
    return oldest;
}
