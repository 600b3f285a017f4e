/* The engine's part of `stats`. */
#include "engine/base/metrics.h"

#include "engine/lsm/catalog.h"
#include "engine/lsm/flush.h"
#include "engine/lsm/operations.h"

typedef struct TreeMetric {
    Metric metric;
    uint64_t (*read)(const Tree *tree);
} TreeMetric;

static uint64_t tree_block_reads(const Tree *tree)
{
    return tree->usage->reads;
}

static uint64_t tree_disk(const Tree *tree)
{
    uint64_t disk = 0;
    for (size_t i = 0; i < tree->levels.count; i++)
        disk += tree->levels.items[i]->disk;
    return disk;
}

static uint64_t tree_depth(const Tree *tree)
{
    return tree->levels.count;
}

static const TreeMetric tree_metrics[] = {
    {{"family_block_reads_total", METRIC_COUNTER,
      "Data blocks that reads took from disk or cache."},
     tree_block_reads},
    {{"family_disk_bytes", METRIC_GAUGE, "Size of the family's SSTables."}, tree_disk},
    {{"family_sorted_runs", METRIC_GAUGE, "Sorted runs in the family's deepest region."},
     tree_depth},
};

static void write_table(Buffer *out, const TreeMetric *metric, LsmTable *table)
{
    Shape *shape = NULL;
    if (catalog_shape(table, &shape) < 0)
        return;
    for (size_t i = 0; i < shape->trees.count; i++) {
        const Tree *tree = &shape->trees.items[i];
        MetricLabel labels[] = {
            {table->table.space == SPACE_TABLES ? "table" : "database",
             slice_of(table->table.name)},
            {"family", slice_of(tree->family.name)},
        };
        metric_sample(out, &metric->metric, labels, COUNT_OF(labels), metric->read(tree));
    }
    shape_release(shape);
}

static void write_trees(LsmStore *store, Buffer *out)
{
    TableList tables = catalog_tables(store);
    for (size_t i = 0; i < COUNT_OF(tree_metrics); i++) {
        metric_describe(out, &tree_metrics[i].metric);
        for (size_t k = 0; k < tables.count; k++)
            write_table(out, &tree_metrics[i], tables.items[k]);
    }
    table_list_free(&tables);
}

void lsm_metrics(Store *base, Buffer *out)
{
    LsmStore *store = lsm_store(base);
    const LsmFigures *done = &store->figures;
    WalFigures wal = wal_figures(store->wal);
    CacheFigures cache = cache_figures(store->shelf.cache);
    const MetricValue figures[] = {
        {{"memory_budget_bytes", METRIC_GAUGE, "The memory= option."}, base->budget.limit},
        {{"memory_used_bytes", METRIC_GAUGE, "Memory charged to the budget, with the cache."},
         base->budget.charged + cache.bytes},
        {{"mutations_total", METRIC_COUNTER, "Cells put or deleted."}, done->mutations},
        {{"wal_batches_total", METRIC_COUNTER, "Batches appended to the log."}, wal.frames},
        {{"wal_bytes_total", METRIC_COUNTER, "Bytes appended to the log."}, wal.bytes},
        {{"wal_syncs_total", METRIC_COUNTER, "Syncs of the log."}, wal.syncs},
        {{"read_only", METRIC_GAUGE, "1 under -o ro or after a disk error."},
         base->traits.read_only || wal_check(store->wal) < 0},
        {{"memstore_bytes", METRIC_GAUGE, "Writes that are not yet flushed."},
         flush_pending_bytes(store)},
        {{"flushes_total", METRIC_COUNTER, "Flushes of the MemStores."}, done->flushes},
        {{"flush_bytes_total", METRIC_COUNTER, "Bytes written by flushes."}, done->flushed_bytes},
        {{"compactions_total", METRIC_COUNTER, "Compactions finished."}, done->compactions},
        {{"compaction_bytes_total", METRIC_COUNTER, "Bytes written by compactions."},
         done->compacted_bytes},
        {{"region_splits_total", METRIC_COUNTER, "Regions that split by size."}, done->splits},
        {{"write_stalls_total", METRIC_COUNTER, "Writes that waited for a flush or compaction."},
         done->stalls},
        {{"cache_bytes", METRIC_GAUGE, "Size of the block cache."}, cache.bytes},
        {{"cache_hits_total", METRIC_COUNTER, "Pages found in the cache."}, cache.hits},
        {{"cache_misses_total", METRIC_COUNTER, "Pages not found in the cache."}, cache.misses},
        {{"bloom_checks_total", METRIC_COUNTER, "Lookups put to an SSTable's Bloom filter."},
         store->shelf.bloom_checks},
        {{"bloom_rejections_total", METRIC_COUNTER, "Lookups that the filter turned away."},
         store->shelf.bloom_rejections},
    };
    metrics_write(out, figures, COUNT_OF(figures));
    write_trees(store, out);
}
