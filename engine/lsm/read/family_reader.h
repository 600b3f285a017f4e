/* The versions of one family that a scan wants: its sources, merged, sieved and narrowed. */
#pragma once

#include "engine/lsm/read/snapshot.h"

typedef struct FamilyReader {
    LsmStore *store;
    const Tree *tree;
    Slice name;
    Merge merge;
    Sieve sieve;

    VECTOR(Slice) qualifiers; /* sorted; none means all */
    Slice first_qualifier;
    bool wants_all_cells; /* neither of those is set */
    int64_t from;
    int64_t to;
    uint32_t versions;

    const Entry *entry; /* the current version, or NULL at the end */
    bool starts_row;

    Slice stop;
    bool row_wanted;
    bool row_unseen;
    uint32_t versions_left; /* of the current cell */
    uint64_t dead_steps;
    Buffer key;
} FamilyReader;

/* Takes the columns, times and versions from `scan`. Seek before reading. */
void family_reader_init(FamilyReader *reader, const LsmSnapshot *snapshot, const Tree *tree,
                        const Scan *scan);
void family_reader_free(FamilyReader *reader);

/* The target is the start of a row. */
int family_reader_seek(FamilyReader *reader, const Target *target);

/* Stops at the first wanted version from the merge's current entry on. */
int family_reader_settle(FamilyReader *reader);

/* This and the next need a current version. */
HOT_INLINE int family_reader_next(FamilyReader *reader)
{
    int result = merge_step(&reader->merge);
    if (result == MERGE_SIBLING && reader->wants_all_cells) {
        reader->starts_row = false;
        return 0;
    }
    return result < 0 ? result : family_reader_settle(reader);
}

int family_reader_next_row(FamilyReader *reader);

/* Moves forward, if need be, to `row` or the first after it. */
int family_reader_skip_to(FamilyReader *reader, Slice row);
