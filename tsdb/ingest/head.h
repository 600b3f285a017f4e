/*
 * A head: the rows that are in the journal but not yet in chunks, in the order written and chained
 * by series. A database has two, so that one can fill while the other is flushed; `side` says which
 * of the pairs in each Series and Measurement belongs to this one.
 */
#pragma once

#include "tsdb/ingest/rows.h"

typedef struct HeadEntry {
    Series *series;
    uint32_t last_row; /* its offset */
    uint32_t bytes;    /* of all its rows */
    bool late;         /* some row was not the series' newest when it came */
} HeadEntry;

typedef struct Head {
    unsigned side;
    Buffer rows;
    VECTOR(HeadEntry) entries;
    uint64_t journal_end; /* the journal's cells before this one are here or in chunks */
    int64_t first_write;  /* by the clock */
    int64_t last_write;
} Head;

/* What a row did to its series, so that it can be linked into a head, or undone. */
typedef struct RowEffect {
    Series *series;
    int64_t newest_before;
    FieldMask fields_before;
} RowEffect;

static inline RowEffect series_take_row(Series *series, int64_t time, FieldMask fields)
{
    RowEffect effect = {series, series->newest, series->fields};
    series->newest = MAX(series->newest, time);
    if (time < series->oldest)
        atomic_store_explicit(&series->oldest, time, memory_order_relaxed);
    atomic_store_explicit(&series->fields, effect.fields_before | fields, memory_order_relaxed);
    return effect;
}

/* Copies rows, which have one effect each. */
void head_append(Head *head, Catalog *catalog, Slice rows, const RowEffect *effects, int64_t now);

/* NULL if the series has no rows here. */
static inline const HeadEntry *head_find(const Head *head, const Series *series)
{
    size_t position = series->head_entries[head->side];
    if (position < head->entries.count && head->entries.items[position].series == series)
        return &head->entries.items[position];
    return NULL;
}

/* Appends a series' rows, in the order written. Their first four bytes mean nothing. */
void head_collect(const Head *head, const HeadEntry *entry, Buffer *out);

static inline size_t head_bytes(const Head *head)
{
    return head->rows.len + head->entries.count * sizeof(HeadEntry);
}

/* Releases its memory. `catalog` may be NULL if that is going too. */
void head_clear(Head *head, Catalog *catalog);
