/* A cursor over a sorted run: part by part, section by section, block by block. */
#include "engine/lsm/sorted/bloom.h"
#include "engine/lsm/sstable/block.h"
#include "engine/lsm/sstable/index_memo.h"
#include "engine/lsm/sstable/run.h"

/* A scan that reads on past this many blocks stops adding them to the cache. */
enum { CACHED_STREAK = 8 };

typedef struct RunCursor {
    Cursor cursor;
    const Run *run;
    Caching caching;
    LocalCounter block_reads;
    LocalCounter bloom_checks;
    LocalCounter bloom_rejections;
    IndexMemo memo;
    Slice stop; /* these two are from the latest seek */
    int64_t from;
    size_t streak;

    const Part *part;
    bool is_clipped;     /* its file goes on past its range */
    bool has_lone_cells; /* that file has one entry a cell, and no tombstone */
    Index top;
    Index section;
    size_t section_position;
    size_t block_position;
    Page *page;
    BlockReader block;
    bool part_ends_here; /* the block has rows beyond the part's range */
} RunCursor;

static int load_block(RunCursor *reader)
{
    Sstable *sstable = reader->part->sstable;
    PageHandle handle = index_page(&reader->section, reader->block_position);
    reader->part_ends_here =
        reader->is_clipped &&
        slice_compare(index_entry(&reader->section, reader->block_position).row,
                      reader->part->range.stop) >= 0;
    if (!page_is(reader->page, (PageKey){sstable->facts.number, handle.offset})) {
        Caching caching = reader->caching;
        if (caching == CACHE_FILL && ++reader->streak > CACHED_STREAK)
            caching = CACHE_PEEK;
        page_release(reader->page);
        int result = sstable_read_page(sstable, handle, caching, &reader->page);
        if (result < 0)
            return result;
        local_counter_add(&reader->block_reads, 1);
    }
    block_open(&reader->block, page_contents(reader->page));
    return 0;
}

/* What a read that has just been tried in a newly loaded block comes to. */
HOT_INLINE int conclude(const RunCursor *reader, bool found)
{
    if (!found)
        return page_damaged(reader->page->key, "malformed block");
    return !reader->part_ends_here ||
           slice_compare(reader->cursor.entry.row, reader->part->range.stop) < 0;
}

static bool bloom_admits(RunCursor *reader, uint64_t hash)
{
    bool admitted = bloom_may_hold(reader->section.summary, hash);
    local_counter_add(&reader->bloom_checks, 1);
    local_counter_add(&reader->bloom_rejections, !admitted);
    return admitted;
}

static int open_section(RunCursor *reader)
{
    PageHandle page = index_page(&reader->top, reader->section_position);
    return index_memo_open(&reader->memo, reader->part->sstable, page, &reader->section);
}

/* Opens the part's section in which `target` would lie. 1 if there is one, else 0. */
static int find_section(RunCursor *reader, const Target *target)
{
    Sstable *sstable = reader->part->sstable;
    PageHandle top;
    int result = sstable_find_top(sstable, &top);
    if (result == 0)
        result = index_memo_open(&reader->memo, sstable, top, &reader->top);
    if (result < 0)
        return result;
    reader->section_position = index_find(&reader->top, target);
    if (reader->section_position == reader->top.count)
        return 0;
    result = open_section(reader);
    return result < 0 ? result : 1;
}

/* Loads the first block from `block_position` on that is not too old. 1 if there is one, else 0. */
static int enter_block(RunCursor *reader)
{
    for (;; reader->block_position++) {
        if (reader->block_position == reader->section.count) {
            if (++reader->section_position == reader->top.count)
                return 0;
            reader->block_position = 0;
            int result = open_section(reader);
            if (result < 0)
                return result;
        }
        if (index_newest(&reader->section, reader->block_position) >= reader->from)
            break;
        if (!key_before_stop(index_entry(&reader->section, reader->block_position).row,
                             reader->stop))
            return 0;
    }
    int result = load_block(reader);
    return result < 0 ? result : 1;
}

static int seek_in_part(RunCursor *reader, const Target *target)
{
    const SstableFacts *facts = &reader->part->sstable->facts;
    if (facts->newest < reader->from && !facts->tombstones)
        return 0;
    reader->is_clipped = !slice_equal(reader->part->range.stop, buffer_slice(&facts->stop_row));
    reader->has_lone_cells = facts->most_versions == 1 && !facts->tombstones;
    int result = find_section(reader, target);
    if (result <= 0)
        return result;
    if (target->lookup && !bloom_admits(reader, target->hash))
        return 0;
    reader->block_position = index_find(&reader->section, target);
    if (reader->block_position == reader->section.count)
        return page_damaged(reader->section.key, "the indexes disagree");

    result = enter_block(reader);
    if (result <= 0)
        return result;
    bool found = block_seek(&reader->block, target, &reader->cursor.entry);
    if (!target->lookup)
        block_prefetch(&reader->block);
    return conclude(reader, found);
}

/* Finds the first entry from `target` on, in the part at `index` or a later one. */
static int seek_from_part(RunCursor *reader, size_t index, const Target *target)
{
    for (; index < reader->run->parts.count; index++) {
        reader->part = &reader->run->parts.items[index];
        Slice start = reader->part->range.start;
        if (!key_before_stop(start, reader->stop))
            break;
        bool inside = slice_compare(target->row, start) >= 0;
        int result = seek_in_part(reader, inside ? target : &(Target){.row = start});
        if (result)
            return result;
    }
    return 0;
}

static int run_seek(Cursor *cursor, const Target *target)
{
    RunCursor *reader = CONTAINER_OF(cursor, RunCursor, cursor);
    reader->stop = target->stop;
    reader->from = target->from;
    reader->streak = 0;
    index_memo_note_seek(&reader->memo);
    return seek_from_part(reader, run_find(reader->run, target->row), target);
}

static int next_block(RunCursor *reader)
{
    if (reader->block.malformed)
        return conclude(reader, false);
    if (!key_before_stop(buffer_slice(&reader->block.row), reader->stop))
        return 0;
    reader->block_position++;
    int result = enter_block(reader);
    if (result <= 0)
        return result;
    block_prefetch(&reader->block);
    return conclude(reader, block_next(&reader->block, &reader->cursor.entry));
}

__attribute__((noinline)) static int next_entry(RunCursor *reader)
{
    int result = block_next(&reader->block, &reader->cursor.entry) ? conclude(reader, true)
                                                                   : next_block(reader);
    if (result)
        return result;
    size_t index = (size_t)(reader->part - reader->run->parts.items);
    return seek_from_part(reader, index + 1, &(Target){0});
}

static int run_next(Cursor *cursor)
{
    RunCursor *reader = CONTAINER_OF(cursor, RunCursor, cursor);
    cursor->at_sibling =
        reader->has_lone_cells && block_next_sibling(&reader->block, &cursor->entry);
    return cursor->at_sibling ? 1 : next_entry(reader);
}

static int run_step_back(Cursor *cursor, Slice stop, Buffer *key)
{
    const Run *run = CONTAINER_OF(cursor, RunCursor, cursor)->run;
    size_t index = stop.len ? run_find(run, stop) : run->parts.count;
    if (index < run->parts.count && key_before_stop(run->parts.items[index].range.start, stop))
        index++;
    if (!index)
        return 0;
    const Part *part = &run->parts.items[index - 1];
    key_raise(key, part->range.start);
    KeyRange before = key_range_intersect(part->range, (KeyRange){.stop = stop});
    return sstable_step_back(part->sstable, before.stop, key);
}

/* Sets `*filter` to the one that covers `row`. 1 if there is one, else 0. */
static int find_filter(RunCursor *reader, Slice row, Slice *filter)
{
    size_t index = run_find(reader->run, row);
    if (index == reader->run->parts.count)
        return 0;
    reader->part = &reader->run->parts.items[index];
    if (slice_compare(row, reader->part->range.start) < 0)
        return 0;
    index_memo_note_seek(&reader->memo);
    int result = find_section(reader, &(Target){.row = row});
    *filter = reader->section.summary;
    return result;
}

static int run_screen(Cursor *cursor, Screen *screen)
{
    RunCursor *reader = CONTAINER_OF(cursor, RunCursor, cursor);
    char copies[SCREEN_ROWS][BLOOM_BUCKET];
    const char *buckets[SCREEN_ROWS] = {0};
    for (size_t i = 0; i < screen->count; i++) {
        Slice filter = {0};
        int result = screen->possible[i] ? 0 : find_filter(reader, screen->rows[i], &filter);
        if (result < 0)
            return result;
        if (result && filter.len < BLOOM_BUCKET) {
            screen->possible[i] = true;
        } else if (result) {
            buckets[i] = filter.data + bloom_bucket(filter.len, screen->hashes[i]);
            __builtin_prefetch(buckets[i]);
            __builtin_prefetch(buckets[i] + BLOOM_BUCKET - 1); /* it may lie across two lines */
            if (reader->section.page) /* not in the memo, so the next row may close it */
                buckets[i] = memcpy(copies[i], buckets[i], BLOOM_BUCKET);
        }
    }
    for (size_t i = 0; i < screen->count; i++) {
        bool admitted =
            buckets[i] && bloom_may_hold((Slice){buckets[i], BLOOM_BUCKET}, screen->hashes[i]);
        screen->possible[i] |= admitted;
        /* A row that passes is counted by its lookup. */
        local_counter_add(&reader->bloom_checks, buckets[i] && !admitted);
        local_counter_add(&reader->bloom_rejections, buckets[i] && !admitted);
    }
    return 0;
}

static void run_close(Cursor *cursor)
{
    RunCursor *reader = CONTAINER_OF(cursor, RunCursor, cursor);
    local_counter_flush(&reader->block_reads);
    local_counter_flush(&reader->bloom_checks);
    local_counter_flush(&reader->bloom_rejections);
    index_close(&reader->top);
    index_close(&reader->section);
    index_memo_free(&reader->memo);
    page_release(reader->page);
    block_reader_free(&reader->block);
    free(reader);
}

Cursor *run_cursor_new(const Run *run, Caching caching, Counter *block_reads)
{
    static const CursorOps ops = {run_seek, run_next, run_step_back, run_screen, run_close};
    RunCursor *reader = memory_alloc(sizeof *reader);
    *reader = (RunCursor){.cursor.ops = &ops,
                          .run = run,
                          .caching = caching,
                          .memo.caching = caching,
                          .block_reads.counter = block_reads};
    if (run->parts.count) {
        Shelf *shelf = run->parts.items[0].sstable->shelf;
        reader->bloom_checks.counter = &shelf->bloom_checks;
        reader->bloom_rejections.counter = &shelf->bloom_rejections;
    }
    return &reader->cursor;
}
