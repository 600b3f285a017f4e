/*
 * A leased table from the inside.
 *
 * Nothing is overwritten. Commits are numbered, and each adds a cell to the rows that it touches,
 * under a qualifier made of its number; an empty value is a delete. It counts once the control cell
 * says so, and that cell changes only by check-and-put. Whoever takes over from a writer that did
 * not let go marks the next number as aborted, so nothing that such a writer still sends can ever
 * be read. Numbers start at random, so neither can what it sends to a later table of the same name.
 * Clocks therefore decide only who has to wait, never what is right.
 *
 * The base table has one family, whose rows begin with a letter:
 *
 *   C              the control cell; see control.c
 *   L number       the rows that a commit touched, as slices, for the collector
 *   a key, b key   the rows of the first family, of the second, and so on
 */
#pragma once

#include "engine/backend.h"
#include "engine/leased/leased.h"

#define BASE_FAMILY SLICE("cells")
#define BASE_COLUMN ((Column){.family = BASE_FAMILY, .whole_family = true})

/* How long what was read of the control cell is taken to hold. */
#define FRESH_TIME (500 * MILLISECOND)

enum { ROW_LOG = 'L', ROW_FIRST_FAMILY = 'a', NUMBER_SIZE = 8 };

typedef struct Control {
    uint64_t serial;   /* counts changes to this cell; 0 if there is none yet */
    uint64_t birth;    /* the first commit's number, which tells it from others of its name */
    uint64_t next;     /* the next commit's number; those before it count, unless aborted */
    uint64_t written;  /* the last commit that counts */
    uint64_t reshaped; /* the last one that touched more than the first family */
    VECTOR(uint64_t) aborted;

    Buffer writer;   /* HOST:PID:NONCE; empty if it has let go */
    int64_t expires; /* on the writer's wall clock */

    /* What commits up to `horizon` replaced is deleted at the next turn, when `mark` takes over. */
    uint64_t collected;
    uint64_t horizon;
    uint64_t mark;
    int64_t marked_at;
} Control;

struct Leased {
    Table table;
    Table *base;
    VECTOR(Slice) families;
    Buffer name; /* of this process, as a writer */

    pthread_mutex_t turn; /* held across each request that reads or changes the control cell */
    pthread_mutex_t lock; /* taken after it, and never across a request; either allows reading */
    Control control;      /* as last read or written */
    int64_t confirmed_at; /* when, on the steady clock */
    uint64_t adopted;     /* the commit that snapshots show */
    uint64_t adopted_birth;
    bool claimed;
    bool owned;         /* `control` was written by this Leased, which no failure has followed */
    int64_t wanted_end; /* of the term; the next commit makes it known */
};

/* ---- control.c ---- */

int control_read(Table *base, Control *control);

/* Replaces `old` with `control`, whose serial it sets. 1 if it did, else 0. */
int control_replace(Table *base, const Control *old, Control *control);

Control control_copy(const Control *control);
void control_free(Control *control);
bool control_is_aborted(const Control *control, uint64_t number);

/* Whether it is one of this table's commits, up to `last`. */
static inline bool control_spans(const Control *control, uint64_t last, uint64_t number)
{
    return control->birth <= number && number <= last;
}

/* ---- lease.c. These need `turn`. ---- */

/* Makes this the writer that the control cell names. -EBUSY unless it is claimed and up to date. */
int lease_own(Leased *leased);

/* Makes `control`, which it takes over, the control cell. A failure ends the claim. */
int lease_publish(Leased *leased, Control *control);

/* After a write that failed: ends the claim, so that the next one aborts the write's number. */
void lease_lose(Leased *leased);

/* ---- rows.c ---- */

/* A commit's number as a qualifier: later ones come first. */
Slice number_qualifier(uint64_t number, char storage[NUMBER_SIZE]);
uint64_t qualifier_number(Slice qualifier);

void log_row(uint64_t number, Buffer *row);

/* Makes `row` the base table's key. -ENOENT for a family that is not one of the table's. */
int leased_row(const Leased *leased, Slice family, Slice key, Buffer *row);

/* ---- snapshot.c ---- */

int leased_snapshot_adopted(Table *table, Snapshot **snapshot);
