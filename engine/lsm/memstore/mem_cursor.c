/* A cursor over one sorted run of a MemStore. */
#include "engine/lsm/memstore/memstore.h"
#include "engine/lsm/sorted/bloom.h"

enum { PREFETCH_DISTANCE = 12, STEP_BACK_BYTES = 8192 };

typedef struct MemCursor {
    Cursor cursor;
    const MemRun *run;
    size_t position;
} MemCursor;

/* How many of the run's records are before `target`. */
static size_t mem_run_find(const MemRun *run, const Target *target)
{
    size_t low = 0;
    for (size_t high = run->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        __builtin_prefetch(run->records[low + (middle - low) / 2]);
        __builtin_prefetch(run->records[middle + (high - middle) / 2]);
        const char *record = run->records[middle];
        if (target_is_after(target, record_row(record), record_qualifier(record)))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

MemSpan mem_run_span(const MemRun *run, KeyRange range)
{
    size_t first = range.start.len ? mem_run_find(run, &(Target){.row = range.start}) : 0;
    size_t end = range.stop.len ? mem_run_find(run, &(Target){.row = range.stop}) : run->count;
    return (MemSpan){first, MAX(first, end)};
}

static int load(MemCursor *reader)
{
    const MemRun *run = reader->run;
    if (reader->position == run->count)
        return 0;
    if (reader->position + PREFETCH_DISTANCE < run->count) {
        const char *coming = run->records[reader->position + PREFETCH_DISTANCE];
        __builtin_prefetch(coming);
        __builtin_prefetch(coming + 64);
    }
    reader->cursor.entry = entry_of_record(run->records[reader->position]);
    return 1;
}

static int mem_seek(Cursor *cursor, const Target *target)
{
    MemCursor *reader = CONTAINER_OF(cursor, MemCursor, cursor);
    if (target->lookup && !bloom_may_hold(reader->run->filter, target->hash))
        return 0;
    reader->position = mem_run_find(reader->run, target);
    return load(reader);
}

static int mem_next(Cursor *cursor)
{
    MemCursor *reader = CONTAINER_OF(cursor, MemCursor, cursor);
    reader->position++;
    return load(reader);
}

static int mem_step_back(Cursor *cursor, Slice stop, Buffer *key)
{
    const MemRun *run = CONTAINER_OF(cursor, MemCursor, cursor)->run;
    size_t position = mem_run_span(run, (KeyRange){.stop = stop}).end;
    size_t step = MIN(position, STEP_BACK_BYTES / (run->largest + RECORD_HEADER) + 1);
    if (step)
        key_raise(key, record_row(run->records[position - step]));
    return 0;
}

static int mem_screen(Cursor *cursor, Screen *screen)
{
    Slice filter = CONTAINER_OF(cursor, MemCursor, cursor)->run->filter;
    for (size_t i = 0; i < screen->count; i++)
        screen->possible[i] |= bloom_may_hold(filter, screen->hashes[i]);
    return 0;
}

static void mem_close(Cursor *cursor)
{
    free(CONTAINER_OF(cursor, MemCursor, cursor));
}

Cursor *mem_cursor_new(const MemRun *run)
{
    static const CursorOps ops = {mem_seek, mem_next, mem_step_back, mem_screen, mem_close};
    MemCursor *reader = memory_alloc(sizeof *reader);
    *reader = (MemCursor){.cursor.ops = &ops, .run = run};
    return &reader->cursor;
}
