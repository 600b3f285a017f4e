/*
 * Sorted sources of entries.
 *
 * A family's data is a stack of sources, in memory and on disk, each newer than the one below.
 * There are no sequence numbers; two rules stand in for them:
 *
 *   - Where two sources have the same row, qualifier and time, the newer source's counts.
 *   - A tombstone deletes from older sources only. What it deleted in its own is already gone.
 */
#pragma once

#include "engine/record.h"

typedef struct Entry {
    Slice row;
    Slice qualifier;
    Slice value;
    int64_t time; /* or TIME_FAMILY_DELETED or TIME_CELL_DELETED, for a tombstone */
    bool verbatim;
} Entry;

static inline bool entry_is_tombstone(const Entry *entry)
{
    return entry->time >= TIME_CELL_DELETED;
}

static inline size_t entry_bytes(const Entry *entry)
{
    return entry->row.len + entry->qualifier.len + entry->value.len;
}

static inline Entry entry_of_record(const char *record)
{
    return (Entry){record_row(record), record_qualifier(record), record_value(record),
                   record_time(record), record_verbatim(record)};
}

/* By row, qualifier, then newest first, which puts each tombstone ahead of what it deletes. */
static inline int entry_compare(const Entry *a, const Entry *b)
{
    int order = slice_compare(a->row, b->row);
    if (!order)
        order = slice_compare(a->qualifier, b->qualifier);
    return order ? order : (a->time < b->time) - (a->time > b->time);
}

/* Where to seek, and what a source may leave out because the reader would ignore it. */
typedef struct Target {
    Slice row;
    Slice qualifier;
    Slice stop;    /* rows from here on; must stay valid until the next seek */
    int64_t from;  /* versions older than this */
    bool lookup;   /* every other row, so that a Bloom filter can answer */
    uint64_t hash; /* of `row`, for a lookup */
} Target;

static inline bool target_is_after(const Target *target, Slice row, Slice qualifier)
{
    int order = slice_compare(target->row, row);
    return (order ? order : slice_compare(target->qualifier, qualifier)) > 0;
}

enum { SCREEN_ROWS = 32 };

/* Rows that are put to the Bloom filters together, so that the waits for memory overlap. */
typedef struct Screen {
    const Slice *rows;
    size_t count;
    uint64_t hashes[SCREEN_ROWS];
    bool possible[SCREEN_ROWS];
} Screen;

typedef struct Cursor Cursor;

typedef struct CursorOps {
    /* These two return 1 with `entry` set, or 0 at the end. A seek may go either way. */
    int (*seek)(Cursor *cursor, const Target *target);
    int (*next)(Cursor *cursor);
    /*
     * If the source has rows before `stop` (empty: at all), finds a key before `stop` that leaves
     * about a block of them after it, and raises `*key` to that. The cursor does not move.
     */
    int (*step_back)(Cursor *cursor, Slice stop, Buffer *key);
    /* Marks the rows that the source may hold. The cursor must seek before it is read again. */
    int (*screen)(Cursor *cursor, Screen *screen);
    void (*close)(Cursor *cursor);
} CursorOps;

struct Cursor {
    const CursorOps *ops;
    Entry entry; /* valid until the cursor moves */
    /*
     * May be set by next(): the entry has the row and time of the one before, and the source has
     * one entry for each cell of that row, and no tombstone. So it counts if that one did.
     */
    bool at_sibling;
};

static inline void key_raise(Buffer *key, Slice candidate)
{
    if (slice_compare(candidate, buffer_slice(key)) > 0)
        buffer_assign(key, candidate);
}

/* The first eight bytes of a key, padded with zeroes, as a number that sorts the same way. */
static inline uint64_t key_head(Slice key)
{
    if (key.len >= 8)
        return __builtin_bswap64(load64(key.data));
    uint64_t head = 0;
    if (key.len >= 4) {
        head = load32(key.data) | (uint64_t)load32(key.data + key.len - 4) << 8 * (key.len - 4);
    } else {
        for (size_t i = 0; i < key.len; i++)
            head |= (uint64_t)(uint8_t)key.data[i] << 8 * i;
    }
    return __builtin_bswap64(head);
}
