#include "tsdb/ingest/history.h"

void history_shorten(History *history)
{
    size_t kept = history->points.count / 2;
    PastPoint *points = history->points.items;
    memmove(points, points + history->points.count - kept, kept * sizeof *points);
    history->points.count = kept;
    history->shortened = true;
    history->indexed = 0;
    id_set_free(&history->index);
}

static PastPoint *find_indexed(const History *history, uint64_t identity)
{
    IdSearch search = id_set_search(&history->index, identity);
    while (id_search_next(&search))
        if (history->points.items[search.id].identity == identity)
            return &history->points.items[search.id];
    return NULL;
}

FieldMask history_find(History *history, const Series *series, int64_t time)
{
    for (; history->indexed < history->points.count; history->indexed++) {
        const PastPoint *point = &history->points.items[history->indexed];
        PastPoint *same = find_indexed(history, point->identity);
        if (same)
            same->fields |= point->fields;
        else
            id_set_add(&history->index, point->identity, (uint32_t)history->indexed);
    }
    const PastPoint *found = find_indexed(history, point_identity(series, time));
    return found ? found->fields : 0;
}

void history_forget(History *history)
{
    vector_free(&history->points);
    history->shortened = true;
    history->indexed = 0;
    id_set_free(&history->index);
}
