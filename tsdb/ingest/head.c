/* In place of its series, each row here holds the offset of that series' previous row. */
#include "tsdb/ingest/head.h"

static HeadEntry *entry_for(Head *head, Series *series)
{
    if (!head_find(head, series)) {
        series->head_entries[head->side] = (uint32_t)head->entries.count;
        vector_push(&head->entries, (HeadEntry){.series = series});
    }
    return &head->entries.items[series->head_entries[head->side]];
}

void head_append(Head *head, Catalog *catalog, Slice rows, const RowEffect *effects, int64_t now)
{
    size_t at = head->rows.len;
    if (!at)
        head->first_write = now;
    head->last_write = now;
    buffer_append(&head->rows, rows);
    for (const RowEffect *effect = effects; at < head->rows.len; effect++) {
        char *row = head->rows.data + at;
        int64_t time = row_time(row);
        HeadEntry *entry = entry_for(head, effect->series);
        store32(row, entry->last_row);
        entry->last_row = (uint32_t)at;
        entry->bytes += (uint32_t)row_size(row);
        entry->late |= time <= effect->newest_before;

        Measurement *measurement = catalog->measurements.items[effect->series->measurement];
        Unflushed *unflushed = &measurement->unflushed[head->side];
        unflushed->rows++;
        unflushed->range = range_hull(unflushed->range, (TimeRange){time, time + 1});
        at += row_size(row);
    }
}

void head_collect(const Head *head, const HeadEntry *entry, Buffer *out)
{
    char *start = buffer_reserve(out, entry->bytes);
    size_t offset = entry->last_row;
    for (char *at = start + entry->bytes; at > start;) {
        const char *row = head->rows.data + offset;
        /* Series mostly take turns, so the rows before this one lie at the same distances. */
        size_t previous = load32(row);
        size_t ahead = 6 * (offset - previous);
        __builtin_prefetch(row - MIN(ahead, offset));
        at -= row_size(row);
        bytes_copy(at, (Slice){row, row_size(row)});
        offset = previous;
    }
    out->len += entry->bytes;
}

void head_clear(Head *head, Catalog *catalog)
{
    for (size_t i = 0; catalog && i < catalog->present.count; i++)
        catalog->present.items[i]->unflushed[head->side] = (Unflushed){0, NO_TIME};
    buffer_free(&head->rows);
    vector_free(&head->entries);
}
