/* The time-series rows: ingest, queries and bytes on disk. */
#include "tests/bench/harness/report.h"
#include "tests/bench/series/database.h"
#include "tests/unit/random.h"

#include <math.h>

enum { MINUTE = 60, HOUR = 3600, DAY_POINTS = 24 * HOUR / INTERVAL, DAY_HOSTS = 250 };

static const Database *const databases[] = {&cellfs_database, &victoria_database, &influx_database};

/* How many of the first `count` databases to measure. */
static size_t contenders(size_t count)
{
    return bench_has_peers() ? count : 1;
}

static void record(Comparison *comparison, size_t database, double cost)
{
    if (database == 0)
        comparison->cellfs = cost;
    else
        comparison->peers[database - 1] = (Cost){databases[database]->name, cost};
}

/* Asks, checks the answer, and returns the seconds that it took to come. */
static double ask(const Database *database, const Query *query, const Dataset *dataset)
{
    static Buffer reply; /* kept, so that its pages are touched once for all */
    Text request = database->phrase(query);
    reply.len = 0;
    double start = bench_now();
    database->fetch(request.text, &reply);
    double seconds = bench_now() - start;

    Answer got = database->parse(query, buffer_slice(&reply));
    Answer expected = query_expect(query, dataset);
    bench_check(got.count == expected.count &&
                    fabs(got.sum - expected.sum) <= (got.tolerance + 1e-9) * fabs(expected.sum),
                "%s gave %zu values that sum to %.15g, not %zu that sum to %.15g, for %s",
                database->name, got.count, got.sum, expected.count, expected.sum, request.text);
    return seconds;
}

/* Starts a database and fills it; returns the seconds that the filling took. */
static double load(const Database *database, const Dataset *dataset)
{
    database->start();
    double start = bench_now();
    database->ingest();
    double seconds = bench_now() - start;

    Query totals = {.kind = QUERY_SUM, .fields = 2, .from = DATASET_START, .every = HOUR};
    totals.to = DATASET_START + dataset_hours(dataset) * HOUR;
    ask(database, &totals, dataset);
    return seconds;
}

void bench_ingest(void)
{
    static const size_t host_counts[] = {100, 4000, 100000};
    for (size_t i = 0; i < COUNT_OF(host_counts); i++) {
        size_t hosts = host_counts[i];
        Text row = text_format("ingest/%zu", hosts);
        if (!bench_wants(row.text))
            continue;
        Dataset dataset = dataset_generate(VALUES_WALKS, hosts, bench_scaled(2000000 / hosts));
        Text work =
            text_format("Line protocol, %s values of %s hosts",
                        report_count(dataset_value_count(&dataset)).text, report_count(hosts).text);
        Comparison comparison = {.row = row.text, .work = work.text, .target = 4};
        for (size_t at = 0; at < contenders(COUNT_OF(databases)); at++) {
            record(&comparison, at, load(databases[at], &dataset));
            databases[at]->stop();
        }
        report_comparison(&comparison);
        dataset_free(&dataset);
    }
}

/* A day of DAY_HOSTS hosts; a smaller scale has fewer hosts. */
static Dataset generate_day(ValueKind kind)
{
    return dataset_generate(kind, MAX(bench_scaled(DAY_HOSTS), 8), DAY_POINTS);
}

void bench_size(void)
{
    static const struct {
        const char *row;
        const char *work;
    } kinds[] = {
        [VALUES_WALKS] = {"size/walks", "Disk for each value: integer walks"},
        [VALUES_FLOATS] = {"size/floats", "Disk for each value: two-decimal floats"},
        [VALUES_COUNTERS] = {"size/counters", "Disk for each value: counters"},
    };
    for (ValueKind kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (!bench_wants(kinds[kind].row))
            continue;
        Dataset dataset = generate_day(kind);
        Comparison comparison = {kinds[kind].row, kinds[kind].work, UNIT_BYTES, .target = 1};
        /* InfluxDB cannot be told to compact, so its size would mean little. */
        for (size_t at = 0; at < contenders(2); at++) {
            load(databases[at], &dataset);
            record(&comparison, at, databases[at]->stop() / (double)dataset_value_count(&dataset));
        }
        report_comparison(&comparison);
        dataset_free(&dataset);
    }
}

typedef struct Shape {
    const char *row;
    const char *work;
    size_t hours;
    Query query; /* but for its range and its first host */
} Shape;

static const Shape shapes[] = {
    {"query/single-1-1-12",
     "Max by minute: 1 field, 1 host, 12 h",
     12,
     {QUERY_MAX, .fields = 1, .hosts = 1, .every = MINUTE}},
    {"query/single-5-8-1",
     "Max by minute: 5 fields, 8 hosts, 1 h",
     1,
     {QUERY_MAX, .fields = 5, .hosts = 8, .every = MINUTE}},
    {"query/max-all-8",
     "Max by hour: 10 fields, 8 hosts, 8 h",
     8,
     {QUERY_MAX, .fields = 10, .hosts = 8, .every = HOUR}},
    {"query/double-1",
     "Mean by hour and host: 1 field, 12 h",
     12,
     {QUERY_MEAN, .fields = 1, .every = HOUR, .by_host = true}},
    {"query/double-all",
     "Mean by hour and host: 10 fields, 12 h",
     12,
     {QUERY_MEAN, .fields = 10, .every = HOUR, .by_host = true}},
    {"query/high-cpu-1",
     "Points above 90: 1 host, 12 h",
     12,
     {QUERY_HIGH, .fields = 10, .hosts = 1}},
    {"query/high-cpu-all", "Points above 90: all hosts, 12 h", 12, {QUERY_HIGH, .fields = 10}},
    {"query/last-point", "Last point of each host", 24, {QUERY_LAST, .fields = 10}},
    {"query/p99",
     "p99 by hour over all hosts: 1 field, 24 h",
     24,
     {QUERY_P99, .fields = 1, .every = HOUR}},
    {"query/export", "Raw points: all hosts, 4 h", 4, {QUERY_POINTS, .fields = 10}},
};

/* The median over hosts and ranges drawn at random, the same for every database. */
static double time_shape(const Database *database, const Shape *shape, const Dataset *dataset)
{
    enum { FEW_RUNS = 11, MANY_RUNS = 101 };
    double times[MANY_RUNS];
    Query query = shape->query;
    size_t runs = query.hosts ? MANY_RUNS : FEW_RUNS;
    Random random = {1};
    for (size_t run = 0; run < runs; run++) {
        query.from = DATASET_START + random_below(&random, 24 - shape->hours + 1) * HOUR;
        query.to = query.from + shape->hours * HOUR;
        if (query.hosts)
            query.first_host = random_below(&random, dataset->hosts - query.hosts + 1);
        times[run] = ask(database, &query, dataset);
    }
    return bench_quantile(times, runs, 0.5);
}

void bench_query(void)
{
    Dataset dataset = generate_day(VALUES_WALKS);
    Comparison comparisons[COUNT_OF(shapes)] = {0};
    for (size_t at = 0; at < contenders(COUNT_OF(databases)); at++) {
        load(databases[at], &dataset);
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            if (bench_wants(shapes[i].row))
                record(&comparisons[i], at, time_shape(databases[at], &shapes[i], &dataset));
        }
        databases[at]->stop();
    }
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        comparisons[i].row = shapes[i].row;
        comparisons[i].work = shapes[i].work;
        comparisons[i].target = shapes[i].query.every ? 5 : 2; /* more where a tier can answer */
        if (bench_wants(shapes[i].row))
            report_comparison(&comparisons[i]);
    }
    dataset_free(&dataset);
}
