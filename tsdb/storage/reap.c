/* Keeping the catalog true to the chunks: what has no points left is forgotten. */
#include "tsdb/catalog/select.h"
#include "tsdb/storage/meta.h"
#include "tsdb/storage/storage.h"

void storage_list_measurements(Database *database, MeasurementList *measurements)
{
    pthread_mutex_lock(&database->lock);
    for (size_t i = 0; i < database->catalog->present.count; i++)
        vector_push(measurements, database->catalog->present.items[i]);
    pthread_mutex_unlock(&database->lock);
}

int storage_save_measurement(Database *database, const Measurement *measurement)
{
    Batch batch = {0};
    int result = meta_put_measurement(&batch, measurement);
    if (result == 0)
        result = database_write(database, &batch);
    batch_free(&batch);
    return result;
}

typedef struct Finding {
    Series *series;
    int64_t newest;
} Finding;

typedef VECTOR(Finding) Findings;

typedef VECTOR(ShelfReader) ShelfReaders;

/* One for each shelf that is in use. */
static ShelfReaders readers_of(Database *database, Snapshot *snapshot,
                               const Measurement *measurement, size_t series_to_read)
{
    ShelfReaders readers = {0};
    const ExtentList *extents = &measurement->extents;
    for (size_t at = 0; at < extents->count;) {
        ShelfReader reader = shelf_reader_of(snapshot, measurement, extents->items[at].shelf);
        reader.reads_most = shelf_reads_most(series_to_read, measurement);
        reader.keeps_places = reader.reads_most && !store_traits(database->store).shared;
        vector_push(&readers, reader);
        at += extents_within(extents, reader.shelf, ALL_TIME).count;
    }
    return readers;
}

/* Looks from the latest partition back. */
static int find_newest(ShelfReader *reader, Finding *finding)
{
    TimeRange unknown = series_range(finding->series);
    unknown.from = MAX(unknown.from, finding->newest + 1);
    Extents extents = extents_within(reader->extents, reader->shelf, unknown);
    int result = 0;
    for (size_t i = extents.count; result == 0 && i-- && finding->newest < unknown.from;) {
        shelf_seek(reader, finding->series->id, range_intersect(unknown, extents.items[i].range));
        for (Chunk chunk; (result = shelf_next(reader, &chunk)) > 0;)
            finding->newest = chunk.range.to - 1;
    }
    return result;
}

/* Those whose newest point may have gone. With the gate held, series and heads stand still. */
static SeriesList list_suspects(Database *database, const Trim *removed)
{
    SeriesList all = {0};
    if (!removed->series)
        select_series(database->catalog, removed->measurement, NULL, &all);
    const SeriesList *series = removed->series ? removed->series : &all;
    SeriesList suspects = {0};
    for (size_t i = 0; i < series->count; i++) {
        Series *one = series->items[i];
        if (range_contains(removed->range, one->newest) && !head_find(&database->heads[0], one) &&
            !head_find(&database->heads[1], one))
            vector_push(&suspects, one);
    }
    vector_free(&all);
    return suspects;
}

static int examine(Database *database, const Trim *removed, Findings *findings)
{
    SeriesList series = list_suspects(database, removed);
    Snapshot *snapshot = NULL;
    int result = table_snapshot(database->table, &snapshot);
    ShelfReaders readers = readers_of(database, snapshot, removed->measurement, series.count);
    for (size_t i = 0; result == 0 && i < series.count; i++) {
        Finding finding = {series.items[i], NO_START};
        for (size_t j = 0; result == 0 && j < readers.count; j++)
            result = find_newest(&readers.items[j], &finding);
        if (finding.newest != finding.series->newest || finding.newest == NO_START)
            vector_push(findings, finding);
    }
    for (size_t i = 0; i < readers.count; i++)
        shelf_close(&readers.items[i]);
    vector_free(&readers);
    snapshot_release(snapshot);
    vector_free(&series);
    return result;
}

/* Seals guard the tiers' own copies, so none is needed before the oldest of those. */
static void lift_idle_seals(const Settings *settings, Measurement *measurement)
{
    int64_t oldest = NO_END;
    for (size_t i = 0; i < measurement->extents.count; i++)
        if (measurement->extents.items[i].shelf != SHELF_LIVE)
            oldest = MIN(oldest, measurement->extents.items[i].range.from);
    int64_t needed = oldest;
    for (size_t i = 0; i < settings->tier_count; i++)
        needed = MIN(needed, time_floor(oldest, settings->tiers[i].width));
    seals_lift(&measurement->seals, (TimeRange){NO_START, needed});
}

/* Ids are reused, so a follower must not be left with rows of series that are gone. */
static void drop_tapped_rows(Database *database)
{
    for (size_t i = 0; i < database->taps.count; i++) {
        Buffer *rows = &database->taps.items[i]->rows;
        size_t kept = 0;
        for (size_t at = 0, size; at < rows->len; at += size) {
            size = row_size(rows->data + at);
            if (database->catalog->series.items[row_series(rows->data + at)]) {
                memmove(rows->data + kept, rows->data + at, size);
                kept += size;
            }
        }
        rows->len = kept;
    }
}

static int save_findings(Database *database, Measurement *measurement, const Findings *findings,
                         IdList *gone)
{
    Batch batch = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < findings->count; i++) {
        uint32_t id = findings->items[i].series->id;
        if (findings->items[i].newest == NO_START) {
            vector_push(gone, id);
            result = meta_delete_series(&batch, id);
        }
        if (result == 0 && (i + 1 == findings->count ||
                            findings->items[i + 1].series->id / SERIES_PAGE != id / SERIES_PAGE))
            result = meta_put_series_page(&batch, database->catalog, id / SERIES_PAGE);
    }
    seals_forget_series(&measurement->seals, gone);
    bool is_empty = gone->count == measurement->series.count && !measurement->extents.count;
    if (result == 0)
        result = (is_empty ? meta_delete_measurement : meta_put_measurement)(&batch, measurement);
    if (result == 0)
        result = database_write(database, &batch);
    batch_free(&batch);
    return result;
}

static int apply_findings(Database *database, Measurement *measurement, const Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].series->newest = findings->items[i].newest;
    lift_idle_seals(&database->settings, measurement);
    IdList gone = {0};
    int result = save_findings(database, measurement, findings, &gone);
    if (result == 0) {
        catalog_remove_series(database->catalog, measurement, &gone);
        drop_tapped_rows(database);
        if (!measurement->series.count && !measurement->extents.count)
            catalog_remove_measurement(database->catalog, measurement);
        database_account(database);
    }
    vector_free(&gone);
    return result;
}

int storage_reap(Database *database, const Trim *removed)
{
    Findings findings = {0};
    int result = examine(database, removed, &findings);
    pthread_mutex_lock(&database->lock);
    if (result == 0)
        result = apply_findings(database, removed->measurement, &findings);
    pthread_mutex_unlock(&database->lock);
    vector_free(&findings);
    return result;
}
