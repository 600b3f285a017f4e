/* Figures about the daemon, written as Prometheus text. */
#pragma once

#include "engine/base/buffer.h"

typedef enum MetricType { METRIC_COUNTER, METRIC_GAUGE } MetricType;

typedef struct Metric {
    const char *name; /* without the "cellfs_" that all have; a counter's ends in "_total" */
    MetricType type;
    const char *help;
} Metric;

typedef struct MetricLabel {
    const char *name;
    Slice value;
} MetricLabel;

/* The lines that introduce a metric. All of its samples must follow at once. */
void metric_describe(Buffer *out, const Metric *metric);

/* NAME="VALUE", escaped. */
void metric_append_label(Buffer *out, const MetricLabel *label);

void metric_sample(Buffer *out, const Metric *metric, const MetricLabel *labels, size_t label_count,
                   uint64_t value);

/* A whole metric that has one sample and no labels. */
void metric_write(Buffer *out, const Metric *metric, uint64_t value);

typedef struct MetricValue {
    Metric metric;
    uint64_t value;
} MetricValue;

/* metric_write() for each. */
void metrics_write(Buffer *out, const MetricValue *values, size_t count);
