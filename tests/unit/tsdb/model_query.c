#include "tests/unit/tsdb/model.h"

#include <math.h>

/* A point of a group, with the one before it in its series. */
typedef struct Sighting {
    int64_t bucket;
    size_t series;
    ModelPoint point;
    ModelPoint previous;
} Sighting;

typedef VECTOR(Sighting) Sightings;

static size_t group_of(const ModelQuery *query, size_t series)
{
    return query->zones ? series % query->zones : series;
}

static int64_t bucket_of(const ModelQuery *query, int64_t time)
{
    return !query->every ? time : query->every == NO_END ? 0 : time_floor(time, query->every);
}

static int compare_sightings(const void *a, const void *b)
{
    const Sighting *left = a;
    const Sighting *right = b;
    return (left->point.time > right->point.time) - (left->point.time < right->point.time);
}

/* Those that the tier shows of a group in `range`, in time order. */
static Sightings find_sightings(const SeriesModel *model, const ModelQuery *query, size_t group,
                                TimeRange range)
{
    Sightings found = {0};
    TimeRange retained = series_model_shown(model, query->tier, ALL_TIME);
    range = series_model_shown(model, query->tier, range);
    for (size_t series = 0; series < MODEL_SERIES; series++) {
        const ModelPoints *points = &model->points[series][query->field];
        const ModelPoint *previous = NULL;
        for (size_t i = 0;
             query->series >> series & 1 && group_of(query, series) == group && i < points->count;
             i++) {
            const ModelPoint *point = &points->items[i];
            if (!(point->tiers >> query->tier & 1) || !range_contains(retained, point->time) ||
                (query->filtered && !(point->value > query->threshold)) ||
                (query->every && !isfinite(point->value)))
                continue;
            if (range_contains(range, point->time))
                vector_push(&found, (Sighting){bucket_of(query, point->time), series, *point,
                                               previous ? *previous : *point});
            previous = point;
        }
    }
    vector_sort(&found, compare_sightings);
    return found;
}

/* ---- Aggregates ---- */

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(const Sighting *sightings, size_t count, double fraction)
{
    double *values = NEW_ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = sightings[i].point.value;
    qsort(values, count, sizeof *values, compare_doubles);
    double value = values[(size_t)fmax(ceil(fraction * (double)count - 1e-9), 1) - 1];
    free(values);
    return value;
}

static double gain(const Sighting *sightings, size_t count, bool per_second)
{
    double total = per_second ? NAN : 0;
    for (size_t series = 0; series < MODEL_SERIES; series++) {
        double gained = 0;
        TimeRange time = NO_TIME;
        for (const Sighting *at = sightings; at < sightings + count; at++) {
            if (at->series != series)
                continue;
            gained +=
                at->point.value - (at->point.value < at->previous.value ? 0 : at->previous.value);
            time = range_hull(time, (TimeRange){at->previous.time, at->point.time});
        }
        if (!per_second)
            total += gained;
        else if (!range_is_empty(time))
            total = (isnan(total) ? 0 : total) + gained / ((double)range_length(time) / 1e9);
    }
    return total;
}

/* The greatest of the values at one time. */
static double value_at(const Sighting *sightings, size_t count, int64_t time)
{
    double value = -INFINITY;
    for (size_t i = 0; i < count; i++)
        value = sightings[i].point.time == time ? fmax(value, sightings[i].point.value) : value;
    return value;
}

static double aggregate_of(const Aggregate *aggregate, const Sighting *sightings, size_t count)
{
    long double sum = 0;
    long double squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += sightings[i].point.value;
    for (size_t i = 0; i < count; i++)
        squares +=
            (sightings[i].point.value - sum / count) * (sightings[i].point.value - sum / count);
    Slice name = slice_of(aggregate->name);
    if (slice_is(name, "count"))
        return (double)count;
    if (slice_is(name, "sum") || slice_is(name, "mean"))
        return (double)(slice_is(name, "sum") ? sum : sum / count);
    if (slice_is(name, "stddev"))
        return count > 1 ? sqrt((double)(squares / (count - 1))) : NAN;
    if (slice_is(name, "first") || slice_is(name, "last"))
        return value_at(sightings, count,
                        sightings[slice_is(name, "last") ? count - 1 : 0].point.time);
    if (slice_is(name, "increase") || slice_is(name, "rate"))
        return gain(sightings, count, slice_is(name, "rate"));
    return percentile(sightings, count, slice_is(name, "max") ? 1 : aggregate->percentile / 1e6);
}

static void add_rows(const SeriesModel *model, const ModelQuery *query, size_t group,
                     TimeRange range, ModelRows *rows)
{
    Sightings found = find_sightings(model, query, group, range);
    for (size_t start = 0, stop; start < found.count; start = stop) {
        for (stop = start + 1;
             stop < found.count && found.items[stop].bucket == found.items[start].bucket;)
            stop++;
        ModelRow row = {found.items[start].bucket, group, {found.items[start].point.value}};
        for (size_t i = 0; i < query->aggregate_count; i++)
            row.values[i] = aggregate_of(&query->aggregates[i], found.items + start, stop - start);
        vector_push(rows, row);
    }
    vector_free(&found);
}

/* ---- Filling. The range is closed, and in whole buckets. ---- */

static double fill_value(const ModelQuery *query, size_t column, int64_t time,
                         const ModelRow *before, const ModelRow *after)
{
    if (query->fill == FILL_NUMBER)
        return MODEL_FILLER;
    if (query->fill == FILL_NULL)
        return strcmp(query->aggregates[column].name, "count") == 0 ? 0 : NAN;
    if (!before || query->fill == FILL_PREVIOUS)
        return before ? before->values[column] : NAN;
    if (!after)
        return NAN;
    double share = (double)(time - before->time) / (double)(after->time - before->time);
    return before->values[column] + (after->values[column] - before->values[column]) * share;
}

static void add_filled_rows(const SeriesModel *model, const ModelQuery *query, size_t group,
                            ModelRows *rows)
{
    ModelRows known = {0};
    add_rows(model, query, group, (TimeRange){NO_START, query->range.to}, &known);
    size_t next = 0;
    for (int64_t time = query->range.from; time < query->range.to; time += query->every) {
        while (next < known.count && known.items[next].time < time)
            next++;
        const ModelRow *after = next < known.count ? &known.items[next] : NULL;
        ModelRow row = {time, group, {0}};
        for (size_t i = 0; i < query->aggregate_count; i++)
            row.values[i] = fill_value(query, i, time, next ? &known.items[next - 1] : NULL, after);
        vector_push(rows, after && after->time == time ? *after : row);
    }
    vector_free(&known);
}

/* ---- The whole ---- */

static int compare_oldest_first(const void *a, const void *b)
{
    const ModelRow *left = a;
    const ModelRow *right = b;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (int)left->group - (int)right->group;
}

static int compare_newest_first(const void *a, const void *b)
{
    int order = compare_oldest_first(a, b);
    return ((const ModelRow *)a)->time == ((const ModelRow *)b)->time ? order : -order;
}

void series_model_answer(const SeriesModel *model, const ModelQuery *query, ModelRows *rows)
{
    unsigned groups = 0;
    for (size_t series = 0; series < MODEL_SERIES; series++)
        groups |= (query->series >> series & 1) << group_of(query, series);
    for (size_t group = 0; group < MODEL_SERIES; group++) {
        if (groups >> group & 1 && query->fill != FILL_NONE)
            add_filled_rows(model, query, group, rows);
        else if (groups >> group & 1)
            add_rows(model, query, group, query->range, rows);
    }
    if (query->order != ORDER_SERIES)
        vector_sort(rows, query->order == ORDER_TIME ? compare_oldest_first : compare_newest_first);
    if (query->limit)
        rows->count = MIN(rows->count, query->limit);
}
