/* What an SSTable's indexes alone can tell: where a row lies, and how much lies between two. */
#include "engine/lsm/sstable/sstable.h"

/* The block in which a row starts, or would. Past the last row, both are the last block. */
typedef struct Place {
    Index top;
    Index section;
    IndexEntry before; /* all zeroes for the first block */
    IndexEntry at;
} Place;

static int locate(Sstable *sstable, Slice row, Place *place)
{
    int result = sstable_open_top(sstable, &place->top);
    if (result < 0)
        return result;
    Target target = {.row = row};
    size_t section = index_find(&place->top, &target);
    place->before = section ? index_entry(&place->top, section - 1) : (IndexEntry){0};
    place->at = place->before;
    if (section == place->top.count)
        return 0;

    result = sstable_open_section(sstable, &place->top, section, &place->section);
    if (result < 0)
        return result;
    size_t block = index_find(&place->section, &target);
    if (block)
        place->before = index_entry(&place->section, block - 1);
    place->at = index_entry(&place->section, MIN(block, place->section.count - 1));
    return 0;
}

static void place_free(Place *place)
{
    index_close(&place->top);
    index_close(&place->section);
}

int sstable_measure(Sstable *sstable, KeyRange range, Extent *extent)
{
    KeyRange whole = sstable_range(sstable);
    Place place = {0};
    Extent before = {0};
    Extent through = sstable->facts.extent;
    int result = 0;
    if (slice_compare(range.start, whole.start) > 0) {
        result = locate(sstable, range.start, &place);
        before = place.before.through;
    }
    if (result == 0 && range.stop.len && slice_compare(range.stop, whole.stop) < 0) {
        result = locate(sstable, range.stop, &place);
        through = place.at.through;
    }
    place_free(&place);
    *extent = (Extent){through.disk - before.disk, through.cells - before.cells,
                       through.bytes - before.bytes};
    return result;
}

int sstable_step_back(Sstable *sstable, Slice stop, Buffer *key)
{
    Place place = {0};
    int result = locate(sstable, stop, &place);
    if (result == 0)
        key_raise(key, place.before.row);
    place_free(&place);
    return result;
}

/* The first page that reaches `offset`, or the last. */
static size_t position_reaching(const Index *index, uint64_t offset)
{
    size_t position = 0;
    while (position + 1 < index->count && index_entry(index, position).through.disk < offset)
        position++;
    return position;
}

int sstable_row_beyond(Sstable *sstable, Slice start, uint64_t distance, Buffer *row)
{
    Place place = {0};
    int result = locate(sstable, start, &place);
    uint64_t offset = place.before.through.disk + distance;
    if (result == 0) {
        result = sstable_open_section(sstable, &place.top, position_reaching(&place.top, offset),
                                      &place.section);
    }
    if (result == 0) {
        size_t block = position_reaching(&place.section, offset);
        buffer_assign(row, index_entry(&place.section, block).row);
    }
    place_free(&place);
    return result;
}
