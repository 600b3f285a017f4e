/* The buckets of a period, numbered from the one at the epoch. */
#pragma once

#include "tsdb/query.h"

/* The bucket that holds `time`. */
int64_t grid_index(const Period *period, int64_t time);

/* NO_START or NO_END where that is out of range. */
int64_t grid_start(const Period *period, int64_t index);

/* The same for `count` buckets from `first` on. */
void grid_starts(const Period *period, int64_t first, int64_t *starts, size_t count);

/* Whether each bucket in `range` is made of whole buckets of `width`. */
bool grid_fits(const Period *period, int64_t width, TimeRange range);
