/* What the formats that points come in have in common. Each embeds a PointImport, first. */
#pragma once

#include "engine/io/clock.h"
#include "fs/files/bulk.h"
#include "fs/series/series_view.h"
#include "tsdb/ingest.h"

extern const BulkFile write_lp_file;
extern const BulkFile write_prom_file;
int csv_import_open(Node *file, Slice measurement, Sink **sink);

enum { LINE_BYTES_MAX = 4 << 20 };

typedef struct PointImport {
    Sink sink;
    SeriesView view;
    Clock *clock;
    Ingest *ingest;
    const char *remedy; /* for points that overwrite one another */

    /* The point being read. */
    bool recalled; /* its series is known, so its measurement and tags are not needed */
    Slice measurement;
    VECTOR(Tag) tags;
    VECTOR(PointField) fields;
    Arena texts;
} PointImport;

/* `dialect` tells this format's spellings of series from others'. */
int import_open(Node *file, const SinkOps *ops, size_t size, Slice dialect, Sink **sink);

static inline PointImport *import_of(Sink *sink)
{
    return CONTAINER_OF(sink, PointImport, sink);
}

/* Starts a point whose series is written as `spelling`, and sets `recalled`. */
static inline void import_start_point(PointImport *import, Slice spelling)
{
    import->tags.count = import->fields.count = 0;
    if (import->texts.at)
        arena_reset(&import->texts);
    import->recalled = ingest_recall(import->ingest, spelling);
}

/* For a line that has `rest` where `expected` should be. */
int import_refuse(Slice rest, const char *expected);

/* The first epoch number of a stream fixes the unit of them all. */
int import_time_of_count(PointImport *import, int64_t count, int64_t *time);
int import_time_of_text(PointImport *import, Slice text, int64_t *time);

/* Returns a RecordState. `time` is NULL if the point has none. */
int import_finish_point(PointImport *import, const int64_t *time);

/* For SinkOps. */
int import_commit(Sink *sink);
int import_finish(Sink *sink);
void import_close(Sink *sink);
