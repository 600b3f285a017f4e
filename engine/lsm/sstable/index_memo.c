#include "engine/lsm/sstable/index_memo.h"

enum { SEEKS_BEFORE_MEMO = 32, SLOT_BITS = 12, SLOT_COUNT = 1 << SLOT_BITS };

void index_memo_note_seek(IndexMemo *memo)
{
    if (++memo->seeks == SEEKS_BEFORE_MEMO)
        memo->slots = NEW_ARRAY(uint16_t, SLOT_COUNT);
}

static uint16_t *find_slot(const IndexMemo *memo, PageKey key)
{
    size_t at = page_key_hash(key) >> (64 - SLOT_BITS);
    while (memo->slots[at] && !index_is(&memo->indexes.items[memo->slots[at] - 1], key))
        at = (at + 1) % SLOT_COUNT;
    return &memo->slots[at];
}

int index_memo_open(IndexMemo *memo, Sstable *sstable, PageHandle handle, Index *index)
{
    PageKey key = {sstable->facts.number, handle.offset};
    if (index_is(index, key))
        return 0;
    uint16_t *slot = memo->slots ? find_slot(memo, key) : NULL;
    /* Its pages are mostly in the cache too, but it must stay small where they are not. */
    bool has_room =
        memo->indexes.count < SLOT_COUNT / 2 && memo->bytes < sstable->shelf->memo_bytes;
    if (!slot || (!*slot && !has_room))
        return sstable_open_index(sstable, handle, memo->caching, index);

    if (!*slot) {
        Index opened = {0};
        int result = sstable_open_index(sstable, handle, memo->caching, &opened);
        if (result < 0)
            return result;
        vector_push(&memo->indexes, opened);
        *slot = (uint16_t)memo->indexes.count;
        memo->bytes += opened.page->size;
    }
    page_release(index->page);
    *index = memo->indexes.items[*slot - 1];
    index->page = NULL;
    return 0;
}

void index_memo_free(IndexMemo *memo)
{
    for (size_t i = 0; i < memo->indexes.count; i++)
        index_close(&memo->indexes.items[i]);
    vector_free(&memo->indexes);
    free(memo->slots);
}
