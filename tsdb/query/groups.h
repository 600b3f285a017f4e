/* A query's series, put in the order of their tags, and in groups where those are the same. */
#pragma once

#include "tsdb/query/feed.h"

typedef VECTOR(Member) MemberList; /* by id */

/* All zeroes is none. */
typedef struct Groups {
    size_t count;
    uint32_t *members; /* indexes, group after group; ascending within each */
    uint32_t *starts;  /* of each group in `members`, and their end */
    uint32_t *visits;  /* the groups by their first member: the fastest order to read them in */
} Groups;

int groups_make(Groups *groups, const MemberList *members, const Catalog *catalog,
                const Plan *plan);
void groups_free(Groups *groups);
