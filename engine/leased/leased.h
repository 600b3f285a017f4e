/*
 * A leased table: one writer at a time, atomic batches and snapshots, on top of a table that
 * several processes share and that has none of these.
 *
 * It is narrower than a real table. Its families are fixed; a row has one cell in each, with the
 * empty qualifier, a value that is not empty, and no time; a scan reads a range of one family.
 *
 * Each process sees the table as of the commit that it last adopted, or made, so that whatever it
 * has worked out from the rows stays true of its snapshots. To catch up, it calls leased_poll() or
 * leased_claim(), reads from leased_snapshot_newest(), and calls leased_adopt(): one thread at a
 * time, and with no write under way. The other calls are safe from any thread.
 */
#pragma once

#include "engine/table.h"

/* A writer keeps others out for this long after it last wrote. */
#define LEASE_TERM (30 * SECOND)

/* A snapshot lasts at least this long, and what has been replaced stays up to three times that. */
#define LEASED_HISTORY (15 * MINUTE)

typedef struct Leased Leased;

/* Takes `base` over. The names of the families must outlive it; the first is the log of
 * LEASED_APPENDED. */
Leased *leased_new(Table *base, const Slice *families, size_t count);

/* Releasing this frees the Leased. Writes to it fail with -EBUSY unless it is claimed. */
Table *leased_table(Leased *leased);

typedef enum LeasedNews {
    LEASED_SAME,
    LEASED_APPENDED, /* only the first family has changed */
    LEASED_CHANGED,
} LeasedNews;

/* 0 if there is no news, or was none half a second ago; 1 if there may be. */
int leased_peek(Leased *leased);

/* Returns the news. */
int leased_poll(Leased *leased);

typedef enum Claim {
    CLAIM_FOR_USER,   /* keeps others out for the term */
    CLAIM_FOR_UPKEEP, /* only once the last writer has long been idle; keeps nobody out */
} Claim;

/* Returns the news, which must be adopted before writing. -EBUSY names the writer in the way. */
int leased_claim(Leased *leased, Claim claim);

/* 1 if it is still claimed, now for another term; 0 if that takes leased_claim(). */
int leased_renew(Leased *leased);

bool leased_is_claimed(Leased *leased);
bool leased_is_blank(Leased *leased); /* nothing was ever written */

int leased_snapshot_newest(Leased *leased, Snapshot **snapshot);
void leased_adopt(Leased *leased);

/* Makes the next news LEASED_CHANGED: for a caller that failed part way through catching up. */
void leased_forget(Leased *leased);

/* While it is claimed: deletes what no snapshot needs any longer, if that is due. */
int leased_collect(Leased *leased);

/* Gives up the claim: at once, or only if its term is over. */
int leased_release(Leased *leased);
int leased_release_if_idle(Leased *leased);
