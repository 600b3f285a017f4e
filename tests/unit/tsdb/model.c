#include "tests/unit/tsdb/model.h"

const char *const model_field_names[] = {"counter", "decimal", "double", "text"};
const ValueType model_field_types[] = {TYPE_INTEGER, TYPE_FLOAT, TYPE_FLOAT, TYPE_STRING};
const char *const model_hosts[] = {"a", "a-long-name", "a-long-name-1", "a-long-name-2", "b", "é"};
const char *const model_zones[] = {"east", "west"};
const char *const model_tier_names[] = {"raw", "1m", "5m", "1h"};
const int64_t model_tier_widths[] = {1, MINUTES(1), MINUTES(5), HOURS(1)};

void series_model_put(SeriesModel *model, size_t series, size_t field, int64_t time, double value)
{
    ModelPoints *points = &model->points[series][field];
    size_t position = points->count;
    while (position && points->items[position - 1].time >= time)
        position--;
    ModelPoint point = {time, value, (1U << MODEL_TIERS) - 1};
    if (position < points->count && points->items[position].time == time)
        points->items[position] = point;
    else
        vector_insert(points, position, point);
}

void series_model_remove(SeriesModel *model, unsigned series, unsigned fields, unsigned tiers,
                         TimeRange range)
{
    for (size_t i = 0; i < (size_t)MODEL_SERIES * MODEL_FIELDS; i++) {
        ModelPoints *points = &model->points[i / MODEL_FIELDS][i % MODEL_FIELDS];
        if (!(series >> i / MODEL_FIELDS & 1) || !(fields >> i % MODEL_FIELDS & 1))
            continue;
        for (size_t j = 0; j < points->count; j++)
            if (range_contains(range, points->items[j].time))
                points->items[j].tiers &= ~tiers;
    }
}

TimeRange series_model_shown(const SeriesModel *model, size_t tier, TimeRange range)
{
    if (model->retentions[tier] != KEEP_FOREVER)
        range.from = MAX(range.from, model->now - model->retentions[tier]);
    return range_of_buckets(range, model_tier_widths[tier]);
}

void series_model_free(SeriesModel *model)
{
    for (size_t i = 0; i < (size_t)MODEL_SERIES * MODEL_FIELDS; i++)
        vector_free(&model->points[i / MODEL_FIELDS][i % MODEL_FIELDS]);
}
