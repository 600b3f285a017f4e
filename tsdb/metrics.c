/* The time series' part of `stats`. */
#include "engine/base/metrics.h"

#include "tsdb/state.h"

static void write_series_counts(Tsdb *tsdb, Buffer *out)
{
    static const Metric metric = {"series", METRIC_GAUGE, "Series in a database."};
    VECTOR(Database *) databases = {0};
    pthread_mutex_lock(&tsdb->lock);
    for (size_t i = 0; i < tsdb->databases.count; i++)
        vector_push(&databases, database_retain(tsdb->databases.items[i]));
    pthread_mutex_unlock(&tsdb->lock);

    metric_describe(out, &metric);
    for (size_t i = 0; i < databases.count; i++) {
        Database *database = databases.items[i];
        MetricLabel label = {"database", slice_of(table_name(database->table))};
        pthread_mutex_lock(&database->lock);
        metric_sample(out, &metric, &label, 1, database->catalog->series_count);
        pthread_mutex_unlock(&database->lock);
        database_release(database);
    }
    vector_free(&databases);
}

void tsdb_metrics(Tsdb *tsdb, Buffer *out)
{
    const Figures *figures = &tsdb->figures;
    const MetricValue samples[] = {
        {{"series_points_written_total", METRIC_COUNTER, "Points ingested."},
         figures->points_written},
        {{"series_flushes_total", METRIC_COUNTER, "Times that new points were put into chunks."},
         figures->flushes},
        {{"series_chunks_written_total", METRIC_COUNTER, "Chunks written, or written again."},
         figures->chunks_written},
        {{"series_chunks_read_total", METRIC_COUNTER, "Chunks that finished queries have read."},
         figures->chunks_read},
        {{"series_queries_total", METRIC_COUNTER, "Time-series queries opened."}, figures->queries},
        {{"series_index_bytes", METRIC_GAUGE, "Memory that holds series and their tags."},
         tsdb->catalog_bytes},
        {{"series_unflushed_bytes", METRIC_GAUGE, "Memory that holds points not yet in chunks."},
         tsdb->head_bytes},
    };
    metrics_write(out, samples, COUNT_OF(samples));
    write_series_counts(tsdb, out);
}
