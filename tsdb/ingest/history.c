#include "tsdb/ingest/history.h"

/* Returns how many of the first `count` points are left. */
static size_t keep_sample(History *history, size_t count)
{
    PastPoint *points = history->points.items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        points[kept] = points[i];
        kept += !(points[i].identity >> 32 & history->sample_mask);
    }
    return kept;
}

void history_shorten(History *history)
{
    size_t count = history->points.count;
    size_t recent = count / 2;
    size_t sampled = keep_sample(history, count - recent);
    while (sampled > count / 32 && history->sample_mask != UINT32_MAX) {
        history->sample_mask = 2 * history->sample_mask + 1;
        sampled = keep_sample(history, sampled);
    }
    sampled = MIN(sampled, count / 32); /* they may all be one point */
    PastPoint *points = history->points.items;
    memmove(points + sampled, points + count - recent, recent * sizeof *points);
    history->points.count = sampled + recent;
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
