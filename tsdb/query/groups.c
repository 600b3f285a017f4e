/*
 * A radix sort from the most significant end: the members are sorted by a word of the first tag's
 * text, then each run that ties is sorted by the next word, and so on through the tags.
 */
#include "tsdb/query/groups.h"

#include "engine/base/cancel.h"

enum { WORD_BYTES = 7 };

/* Members that tie in every tag before `key`, and in `depth` bytes of that. */
typedef struct Tie {
    uint32_t start;
    uint32_t stop;
    uint32_t key;
    uint32_t depth;
} Tie;

typedef struct Ranking {
    const MemberList *members;
    const Catalog *catalog;
    const Plan *plan;
    Keyed *order;
    bool *starts_group;
    VECTOR(Tie) ties;
} Ranking;

/* Seven bytes, then how many there are, or 8 if more follow. */
static uint64_t word_of(Slice text, size_t depth)
{
    Slice rest = slice_skip(text, depth);
    char word[8] = {0};
    bytes_copy(word, slice_head(rest, WORD_BYTES));
    word[WORD_BYTES] = (char)MIN(rest.len, WORD_BYTES + 1);
    return __builtin_bswap64(load64(word));
}

static void break_tie(Ranking *ranking, Tie tie)
{
    Keyed *order = ranking->order;
    const TagKey *key = ranking->plan->keys.items[tie.key];
    for (size_t i = tie.start; i < tie.stop; i++) {
        const Series *series = ranking->members->items[order[i].item].series;
        order[i].key = word_of(series_tag(ranking->catalog, series, key, tie.key), tie.depth);
    }
    keyed_sort(order + tie.start, tie.stop - tie.start);
    for (uint32_t start = tie.start, stop; start < tie.stop; start = stop) {
        for (stop = start + 1; stop < tie.stop && order[stop].key == order[start].key;)
            stop++;
        ranking->starts_group[start] = true;
        bool goes_on = (order[start].key & 0xff) > WORD_BYTES;
        Tie next = {start, stop, tie.key + !goes_on, goes_on ? tie.depth + WORD_BYTES : 0};
        if (stop - start > 1 && next.key < ranking->plan->keys.count)
            vector_push(&ranking->ties, next);
    }
}

static void collect_groups(Groups *groups, const Ranking *ranking, size_t count)
{
    groups->members = NEW_ARRAY(uint32_t, count);
    groups->starts = NEW_ARRAY(uint32_t, count + 1);
    groups->visits =
        NEW_ARRAY(uint32_t, count); /* at first: by member, the group it leads, plus one */
    for (uint32_t i = 0; i < count; i++) {
        groups->members[i] = (uint32_t)ranking->order[i].item;
        if (!i || ranking->starts_group[i]) {
            groups->starts[groups->count++] = i;
            groups->visits[groups->members[i]] = (uint32_t)groups->count;
        }
    }
    groups->starts[groups->count] = (uint32_t)count;
    for (size_t i = 0, visited = 0; i < count; i++)
        if (groups->visits[i])
            groups->visits[visited++] = groups->visits[i] - 1;
}

int groups_make(Groups *groups, const MemberList *members, const Catalog *catalog, const Plan *plan)
{
    size_t count = members->count;
    Ranking ranking = {members, catalog, plan, NEW_ARRAY(Keyed, count),
                       .starts_group = NEW_ARRAY(bool, count)};
    for (size_t i = 0; i < count; i++)
        ranking.order[i].item = i;
    if (count > 1 && plan->keys.count)
        vector_push(&ranking.ties, (Tie){0, (uint32_t)count, 0, 0});
    int result = 0;
    while (ranking.ties.count && (result = cancel_check()) == 0)
        break_tie(&ranking, ranking.ties.items[--ranking.ties.count]);
    if (result == 0)
        collect_groups(groups, &ranking, count);
    free(ranking.order);
    free(ranking.starts_group);
    vector_free(&ranking.ties);
    return result;
}

void groups_free(Groups *groups)
{
    free(groups->members);
    free(groups->starts);
    free(groups->visits);
}
