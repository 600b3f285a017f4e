/*
 * The sieve decides which entries count. Reads, flushes and compactions all pass their merged
 * sources through it, which is why none of them can change an answer.
 *
 * It is sound on any run of adjacent sources, not only on all of them: a version that has too many
 * newer ones in some sources has too many in all, and no delete takes a cell's newer versions and
 * leaves its older ones (deleting one version rewrites the cell).
 */
#pragma once

#include "engine/lsm/sorted/cursor.h"

typedef struct Sieve {
    uint32_t versions;
    uint32_t min_versions;
    int64_t expired_before;
    bool keep_tombstones; /* there are older sources, which they must still reach */

    /* About the latest entry: */
    Buffer row;
    Buffer qualifier;
    bool new_row;
    bool new_cell;
    uint32_t kept;   /* versions of its cell so far */
    bool cell_spent; /* nothing more of its cell can count */

    int64_t time;
    size_t family_deleted; /* the age of the newest tombstone, or SIZE_MAX */
    size_t cell_deleted;
} Sieve;

/* Versions older than this have outlived the TTL. */
static inline int64_t expiry_cutoff(const FamilyOptions *options, int64_t now)
{
    return options->ttl == TTL_FOREVER ? 0 : now - options->ttl;
}

static inline Sieve sieve_for(const FamilyOptions *options, int64_t now, bool keep_tombstones)
{
    return (Sieve){.versions = options->versions,
                   .min_versions = options->min_versions,
                   .expired_before = expiry_cutoff(options, now),
                   .keep_tombstones = keep_tombstones};
}

/* Call after a seek. The next entry must be the first of its row. */
static inline void sieve_restart(Sieve *sieve)
{
    sieve->row.len = 0;
}

static inline void sieve_free(Sieve *sieve)
{
    buffer_free(&sieve->row);
    buffer_free(&sieve->qualifier);
}

static inline bool sieve_admit_tombstone(Sieve *sieve, const Entry *entry, size_t age)
{
    if (age >= sieve->cell_deleted)
        return false;
    sieve->cell_deleted = age;
    if (entry->time == TIME_FAMILY_DELETED)
        sieve->family_deleted = age;
    return sieve->keep_tombstones;
}

/* Takes entries in order, equal ones newest source first. A greater `age` is an older source. */
HOT_INLINE bool sieve_admit(Sieve *sieve, const Entry *entry, size_t age)
{
    sieve->new_row = !slice_equal(entry->row, buffer_slice(&sieve->row));
    if (sieve->new_row) {
        buffer_assign(&sieve->row, entry->row);
        sieve->family_deleted = SIZE_MAX;
    }
    sieve->new_cell =
        sieve->new_row || !slice_equal(entry->qualifier, buffer_slice(&sieve->qualifier));
    if (sieve->new_cell) {
        buffer_assign(&sieve->qualifier, entry->qualifier);
        sieve->cell_deleted = sieve->family_deleted;
        sieve->kept = 0;
        sieve->cell_spent = false;
    } else if (entry->time == sieve->time || sieve->cell_spent) {
        return false;
    }
    sieve->time = entry->time;

    if (entry_is_tombstone(entry))
        return sieve_admit_tombstone(sieve, entry, age);
    if (age > sieve->cell_deleted)
        return false;
    if (entry->time < sieve->expired_before && sieve->kept >= sieve->min_versions) {
        sieve->cell_spent = true;
        return false;
    }
    sieve->cell_spent = ++sieve->kept == sieve->versions;
    return true;
}
