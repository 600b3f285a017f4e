#include "engine/lsm/sstable/index_memo.h"

enum { SEEKS_BEFORE_MEMO = 128, SLOT_BITS = 12, SLOT_COUNT = 1 << SLOT_BITS };

void index_memo_note_seek(IndexMemo *memo)
{
    if (++memo->seeks == SEEKS_BEFORE_MEMO)
        memo->slots = NEW_ARRAY(Index, SLOT_COUNT);
}

static Index *find_slot(const IndexMemo *memo, PageKey key)
{
    size_t at = page_key_hash(key) >> (64 - SLOT_BITS);
    while (memo->slots[at].page && !index_is(&memo->slots[at], key))
        at = (at + 1) % SLOT_COUNT;
    return &memo->slots[at];
}

int index_memo_open(IndexMemo *memo, Sstable *sstable, PageHandle handle, Index *index)
{
    Index *slot =
        memo->slots ? find_slot(memo, (PageKey){sstable->facts.number, handle.offset}) : NULL;
    /* Its pages are mostly in the cache too, but it must stay small where they are not. */
    bool has_room = memo->count < SLOT_COUNT / 2 && memo->bytes < sstable->shelf->memo_bytes;
    if (!slot || (!slot->page && !has_room))
        return sstable_open_index(sstable, handle, index);

    if (!slot->page) {
        int result = sstable_open_index(sstable, handle, slot);
        if (result < 0)
            return result;
        memo->count++;
        memo->bytes += slot->page->size;
    }
    index_close(index);
    *index = *slot;
    index->page = NULL;
    return 0;
}

void index_memo_free(IndexMemo *memo)
{
    for (size_t i = 0; memo->slots && i < SLOT_COUNT; i++)
        page_release(memo->slots[i].page);
    free(memo->slots);
}
