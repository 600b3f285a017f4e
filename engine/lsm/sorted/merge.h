/* Several sources read as one, by a tournament tree. */
#pragma once

#include "engine/lsm/sorted/cursor.h"

/* A source that has not ended, with the first 16 bytes of its row, which settle most matches. */
typedef struct Contender {
    uint64_t head[2];
    Cursor *cursor;
    size_t age;
} Contender;

/* All zeroes is a merge of nothing. */
typedef struct Merge {
    VECTOR(Cursor *) sources; /* newest first; owned */
    VECTOR(Contender) contenders;
    VECTOR(uint32_t) tree; /* [0] is the winner; each other node holds the loser of its match */
    const Contender *runner_up; /* NULL unless it has been worth finding */
    bool won_again;
    bool row_is_sole; /* no other source has anything left of the winner's row */

    Cursor *winner;
    const Entry *entry; /* the least, or NULL at the end */
    size_t age;         /* the index of its source */
} Merge;

/* Takes over `cursor`, which is older than those added before. */
void merge_add(Merge *merge, Cursor *cursor);

int merge_seek(Merge *merge, const Target *target);

/* A seek that only goes forward, so it leaves alone the sources that are already there. */
int merge_skip(Merge *merge, const Target *target);

/* The rest of merge_step(), given what the winner's cursor returned. */
int merge_replay(Merge *merge, int result);

enum { MERGE_SIBLING = 1 };

/* MERGE_SIBLING if it has moved to one (see Cursor) that no other source bears on, else 0. */
HOT_INLINE int merge_step(Merge *merge)
{
    Cursor *winner = merge->winner;
    int result = winner->ops->next(winner);
    if (result > 0 && winner->at_sibling && merge->row_is_sole)
        return MERGE_SIBLING;
    return result > 0 && merge->contenders.count == 1 ? 0 : merge_replay(merge, result);
}

HOT_INLINE int merge_next(Merge *merge)
{
    int result = merge_step(merge);
    return MIN(result, 0);
}

/* These two apply the CursorOps of their name to every source. */
int merge_step_back(Merge *merge, Slice stop, Buffer *key);
int merge_screen(Merge *merge, Screen *screen);

void merge_free(Merge *merge);
