/*
 * Comparing records means chasing pointers, so the sort avoids it. It takes from each record the
 * eight bytes that follow what all have in common, sorts those as numbers, and repeats on each
 * group that they leave tied.
 *
 * A row's cells often come together and in order. Only the first of such a stretch is sorted.
 */
#include "engine/lsm/memstore/sort.h"

#include "engine/lsm/sorted/cursor.h"

enum { INSERTION_MAX = 40, ROUND_MAX = 6 };

typedef struct Group {
    SortItem *items;
    size_t count;
    unsigned round;
} Group;

typedef VECTOR(Group) GroupStack;

static inline int compare_records(const char *const *records, uint32_t a, uint32_t b)
{
    Entry first = entry_of_record(records[a]);
    Entry second = entry_of_record(records[b]);
    int order = entry_compare(&first, &second);
    return order ? order : (a < b) - (a > b);
}

static int compare_items(const void *a, const void *b, void *records)
{
    return compare_records(records, ((const SortItem *)a)->index, ((const SortItem *)b)->index);
}

/* Loads the heads from one field of the key; false if that field is the same in all. */
static inline bool load_heads(const char *const *records, Group group,
                              Slice (*field)(const char *record))
{
    Slice common = field(records[group.items[0].index]);
    size_t longest = common.len;
    for (size_t i = 1; i < group.count; i++) {
        Slice key = field(records[group.items[i].index]);
        common.len = slice_shared(common, key);
        longest = MAX(longest, key.len);
    }
    if (longest == common.len)
        return false;
    for (size_t i = 0; i < group.count; i++)
        group.items[i].head =
            key_head(slice_skip(field(records[group.items[i].index]), common.len));
    return true;
}

static void insertion_sort(SortItem *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        SortItem item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].head > item.head; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Least significant byte first, passing over the bytes that are the same in every head. */
static void radix_sort(SortItem *items, size_t count, SortItem *spare)
{
    uint32_t places[8][256] = {0};
    bool ascending = true;
    for (size_t i = 0; i < count; i++) {
        ascending &= !i || items[i - 1].head <= items[i].head;
#pragma GCC unroll 8
        for (unsigned byte = 0; byte < 8; byte++)
            places[byte][items[i].head >> 8 * byte & 0xff]++;
    }
    SortItem *from = items;
    for (unsigned byte = 0; byte < 8 && !ascending; byte++) {
        uint32_t *place = places[byte];
        if (place[from->head >> 8 * byte & 0xff] == count)
            continue;
        for (uint32_t value = 0, total = 0; value < 256; value++) {
            total += place[value];
            place[value] = total - place[value];
        }
        SortItem *to = from == items ? spare : items;
        for (size_t i = 0; i < count; i++)
            to[place[from[i].head >> 8 * byte & 0xff]++] = from[i];
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

static void push_ties(Group group, GroupStack *groups)
{
    for (size_t first = 0, next = 1; first < group.count; first = next++) {
        while (next < group.count && group.items[next].head == group.items[first].head)
            next++;
        if (next - first > 1)
            vector_push(groups, (Group){group.items + first, next - first, group.round + 1});
    }
}

static void sort_group(const char *const *records, Group group, SortItem *spare, GroupStack *groups)
{
    if (group.round == ROUND_MAX || (!load_heads(records, group, record_row) &&
                                     !load_heads(records, group, record_qualifier))) {
        qsort_r(group.items, group.count, sizeof *group.items, compare_items, (void *)records);
        return;
    }
    if (group.count <= INSERTION_MAX)
        insertion_sort(group.items, group.count);
    else
        radix_sort(group.items, group.count, spare);
    push_ties(group, groups);
}

static void sort_groups(const char *const *records, GroupStack *groups, SortItem *spare)
{
    while (groups->count) {
        groups->count--;
        sort_group(records, groups->items[groups->count], spare, groups);
    }
}

/* Returns how many there are, and sets `*sorted` if they are in order already. */
static size_t find_stretches(const char *const *records, size_t count, SortItem *stretches,
                             bool *sorted)
{
    size_t found = 0;
    *sorted = true;
    for (uint32_t i = 0; i < count; i++) {
        bool same_row = i && slice_equal(record_row(records[i - 1]), record_row(records[i]));
        bool ascends = !i || ((same_row || *sorted) && compare_records(records, i - 1, i) < 0);
        *sorted &= ascends;
        if (same_row && ascends)
            stretches[found - 1].length++;
        else
            stretches[found++] = (SortItem){.index = i, .length = 1};
    }
    return found;
}

/* Lists the records of sorted stretches. A row that has several is a group still to be sorted. */
static void spread_stretches(const char *const *records, Group stretches, bool may_interleave,
                             SortItem *to, GroupStack *groups)
{
    for (size_t first = 0, next = 0; first < stretches.count; first = next) {
        SortItem *begin = to;
        do {
            for (uint32_t i = 0; i < stretches.items[next].length; i++)
                *to++ = (SortItem){.index = stretches.items[next].index + i};
        } while (++next < stretches.count && may_interleave &&
                 slice_equal(record_row(records[stretches.items[first].index]),
                             record_row(records[stretches.items[next].index])));
        if (next - first > 1 && (size_t)(to - begin) > next - first)
            vector_push(groups, (Group){begin, (size_t)(to - begin), 0});
    }
}

SortItem *records_sort(const char *const *records, size_t count)
{
    SortItem *items = memory_resize(NULL, 2 * count, sizeof *items);
    bool sorted;
    Group stretches = {items + count, find_stretches(records, count, items + count, &sorted), 0};
    GroupStack groups = {0};
    if (!sorted)
        vector_push(&groups, stretches);
    sort_groups(records, &groups, items);
    spread_stretches(records, stretches, !sorted && stretches.count < count, items, &groups);
    sort_groups(records, &groups, items + count);
    vector_free(&groups);
    return items;
}
