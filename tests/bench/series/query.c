#include "tests/bench/series/query.h"

#include <math.h>

Answer answer_from_csv(Slice csv, size_t columns)
{
    Answer answer = {0};
    Slice line;
    slice_cut(&csv, '\n', &line);
    while (slice_cut(&csv, '\n', &line)) {
        for (size_t column = 0; column < columns; column++) {
            const char *comma = memrchr(line.data, ',', line.len);
            bench_check(comma, "too few columns in: %.*s", SLICE_ARGS(line));
            answer_add(&answer, strtod(comma + 1, NULL));
            line = slice_between(line.data, comma);
        }
    }
    return answer;
}

/* Half-open ranges of hosts and of their points. */
typedef struct Block {
    size_t host, host_end;
    size_t point, point_end;
} Block;

static double aggregate(QueryKind kind, double *values, size_t count)
{
    if (kind == QUERY_P99)
        return bench_quantile(values, count, 0.99);
    double sum = 0;
    double max = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        max = fmax(max, values[i]);
    }
    return kind == QUERY_MAX ? max : kind == QUERY_SUM ? sum : sum / (double)count;
}

static void add_bucket(Answer *answer, const Query *query, const Dataset *dataset, Block bucket)
{
    VECTOR(double) values = {0};
    for (size_t field = 0; field < query->fields; field++) {
        values.count = 0;
        for (size_t point = bucket.point; point < bucket.point_end; point++) {
            for (size_t host = bucket.host; host < bucket.host_end; host++)
                vector_push(&values, dataset_point(dataset, host, point)[field]);
        }
        answer_add(answer, aggregate(query->kind, values.items, values.count));
    }
    vector_free(&values);
}

static void add_points(Answer *answer, const Query *query, const Dataset *dataset, Block block)
{
    for (size_t point = block.point; point < block.point_end; point++) {
        for (size_t host = block.host; host < block.host_end; host++) {
            const double *values = dataset_point(dataset, host, point);
            if (query->kind == QUERY_HIGH && values[0] <= HIGH_USAGE)
                continue;
            for (size_t field = 0; field < query->fields; field++)
                answer_add(answer, values[field]);
        }
    }
}

Answer query_expect(const Query *query, const Dataset *dataset)
{
    Block all = {
        .host = query->first_host,
        .host_end = query->hosts ? query->first_host + query->hosts : dataset->hosts,
        .point = query->kind == QUERY_LAST ? dataset->points - 1
                                           : (query->from - DATASET_START) / INTERVAL,
        .point_end = MIN(dataset->points, (query->to - DATASET_START) / INTERVAL),
    };
    Answer answer = {0};
    if (!query->every) {
        add_points(&answer, query, dataset, all);
        return answer;
    }
    size_t hosts = query->by_host ? 1 : all.host_end - all.host;
    size_t points = query->every / INTERVAL;
    for (size_t host = all.host; host < all.host_end; host += hosts) {
        for (size_t point = all.point; point < all.point_end; point += points) {
            Block bucket = {host, host + hosts, point, MIN(point + points, all.point_end)};
            add_bucket(&answer, query, dataset, bucket);
        }
    }
    return answer;
}

Text query_fields(const Query *query, const char *before, const char *after, const char *between)
{
    Text list = {0};
    for (size_t i = 0; i < query->fields; i++)
        list =
            text_format("%s%s%s%s%s", list.text, i ? between : "", before, field_names[i], after);
    return list;
}

Text query_hosts(const Query *query, const char *before, const char *after, const char *between)
{
    Text list = {0};
    for (size_t i = 0; i < query->hosts; i++) {
        list = text_format("%s%s%shost_%zu%s", list.text, i ? between : "", before,
                           query->first_host + i, after);
    }
    return list;
}
