/*
 * A cursor that seeks many times, as in a multi-get, keeps the index pages that it has met. Taking
 * each from the shared cache again would cost more than the rest of a lookup for an absent row.
 */
#pragma once

#include "engine/lsm/sstable/sstable.h"

/* All zeroes is an empty memo. */
typedef struct IndexMemo {
    Caching caching; /* for the pages that it opens */
    size_t seeks;
    uint16_t *slots; /* a hash table of places in `indexes`, from 1 */
    VECTOR(Index) indexes;
    size_t bytes;
} IndexMemo;

void index_memo_note_seek(IndexMemo *memo);

/* As sstable_open_index(), but `index` may borrow its page, and must not outlive the memo. */
int index_memo_open(IndexMemo *memo, Sstable *sstable, PageHandle handle, Index *index);

void index_memo_free(IndexMemo *memo);
