/* One measurement as plain lists of points, and queries answered from them by brute force. */
#pragma once

#include "tests/unit/tsdb/rig.h"

enum { MODEL_SERIES = 6, MODEL_FIELDS = 4, MODEL_TIERS = 4, MODEL_ZONES = 2 };

/* The fields, in the order of their names: a counter, decimals, any doubles, and strings. */
extern const char *const model_field_names[MODEL_FIELDS];
extern const ValueType model_field_types[MODEL_FIELDS];
enum { FIELD_COUNTER, FIELD_DECIMAL, FIELD_DOUBLE, FIELD_TEXT };

/* Series are in the order of their tags. Series `i` is in zone `i % MODEL_ZONES`. */
extern const char *const model_hosts[MODEL_SERIES];
extern const char *const model_zones[MODEL_ZONES];

extern const char *const model_tier_names[MODEL_TIERS];
extern const int64_t model_tier_widths[MODEL_TIERS];

typedef struct ModelPoint {
    int64_t time;
    double value;   /* a string is this number, printed */
    unsigned tiers; /* a bit for each that has not had it removed */
} ModelPoint;

typedef VECTOR(ModelPoint) ModelPoints;

typedef struct SeriesModel {
    ModelPoints points[MODEL_SERIES][MODEL_FIELDS]; /* in time order */
    int64_t retentions[MODEL_TIERS];
    int64_t now;
} SeriesModel;

void series_model_put(SeriesModel *model, size_t series, size_t field, int64_t time, double value);

/* Each of the masks has a bit for each that is affected. */
void series_model_remove(SeriesModel *model, unsigned series, unsigned fields, unsigned tiers,
                         TimeRange range);

/* What a tier shows of a range. */
TimeRange series_model_shown(const SeriesModel *model, size_t tier, TimeRange range);

void series_model_free(SeriesModel *model);

/* ---- model_query.c ---- */

/* A query in the model's terms. It has one field, and either no aggregate or all of
 * MODEL_AGGREGATES that are in `aggregates`. */
typedef struct ModelQuery {
    size_t tier;
    unsigned series; /* a mask */
    size_t field;
    TimeRange range;
    bool filtered; /* only the points above `threshold` */
    double threshold;
    int64_t every; /* 0 for points; NO_END for all */
    size_t
        zones; /* 0 for no grouping; else the groups that the series fall into: 1 or MODEL_ZONES */
    const Aggregate *aggregates;
    size_t aggregate_count;
    Fill fill;
    Order order;
    uint64_t limit;
} ModelQuery;

enum { MODEL_COLUMNS_MAX = 16, MODEL_FILLER = -7 };

typedef struct ModelRow {
    int64_t time;
    size_t group;
    double values[MODEL_COLUMNS_MAX]; /* NaN where there is none */
} ModelRow;

typedef VECTOR(ModelRow) ModelRows;

void series_model_answer(const SeriesModel *model, const ModelQuery *query, ModelRows *rows);
