#include "engine/base/metrics.h"

#include <inttypes.h>

void metric_describe(Buffer *out, const Metric *metric)
{
    buffer_printf(out, "# HELP cellfs_%s %s\n# TYPE cellfs_%s %s\n", metric->name, metric->help,
                  metric->name, metric->type == METRIC_COUNTER ? "counter" : "gauge");
}

void metric_append_label(Buffer *out, const MetricLabel *label)
{
    buffer_printf(out, "%s=\"", label->name);
    for (size_t i = 0; i < label->value.len; i++) {
        char byte = label->value.data[i];
        if (byte == '\\' || byte == '"' || byte == '\n')
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, byte == '\n' ? 'n' : byte);
    }
    buffer_append_byte(out, '"');
}

void metric_sample(Buffer *out, const Metric *metric, const MetricLabel *labels, size_t label_count,
                   uint64_t value)
{
    buffer_printf(out, "cellfs_%s", metric->name);
    for (size_t i = 0; i < label_count; i++) {
        buffer_append_byte(out, i ? ',' : '{');
        metric_append_label(out, &labels[i]);
    }
    buffer_printf(out, "%s %" PRIu64 "\n", label_count ? "}" : "", value);
}

void metric_write(Buffer *out, const Metric *metric, uint64_t value)
{
    metric_describe(out, metric);
    metric_sample(out, metric, NULL, 0, value);
}

void metrics_write(Buffer *out, const MetricValue *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        metric_write(out, &values[i].metric, values[i].value);
}
