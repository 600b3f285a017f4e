/*
 * A span: what a tier keeps of a run of one field's points, all in one bucket, when the points are
 * freed. It is a summary and a distribution, stored as a string at the time of the last point, so
 * spans lie in tracks and chunks as points do.
 *
 * A bucket may be made of several spans and of points between them. No point is ever inside a span,
 * because its time is sealed.
 */
#pragma once

#include "tsdb/rollup/distribution.h"
#include "tsdb/rollup/summary.h"

/* The spans of a track, which has only finite values, for buckets of `width`. None reaches across
 * any of the `cuts`. Returns their size. */
size_t spans_of_track(const Track *points, int64_t width, Times cuts, Arena *arena, Track *spans);

/* Reads one of a track of spans, whose field has `type`. `distribution` may be NULL. */
int span_read(const Track *spans, size_t position, ValueType type, Summary *summary,
              Distribution *distribution);
