/*
 * The times at which a measurement takes no more points, because tiers keep their own copies of
 * them, into which an overwrite could not reach. All zeroes seals nothing.
 */
#pragma once

#include "tsdb/point.h"

typedef VECTOR(TimeRange) RangeList; /* in order, and none touches another */
typedef VECTOR(uint32_t) IdList;

void range_list_add(RangeList *list, TimeRange range);

/* A range that is sealed for only some series. */
typedef struct SeriesSeal {
    TimeRange range;
    IdList series; /* ascending */
} SeriesSeal;

typedef struct Seals {
    RangeList whole;
    VECTOR(SeriesSeal) partial;
} Seals;

/* For a series that does not exist yet. */
#define NO_SERIES UINT32_MAX

bool seals_cover(const Seals *seals, uint32_t series, int64_t time);

static inline bool seals_are_empty(const Seals *seals)
{
    return !seals->whole.count && !seals->partial.count;
}

/* Takes `series` over. */
void seals_add_partial(Seals *seals, TimeRange range, IdList *series);

/* Unseals a range. A partial seal goes only if it lies wholly inside. */
void seals_lift(Seals *seals, TimeRange range);

/* `gone` is ascending. */
void seals_forget_series(Seals *seals, const IdList *gone);

void seals_encode(const Seals *seals, Buffer *out);
void seals_decode(Seals *seals, Decoder *in);
void seals_free(Seals *seals);
