/*
 * last/M.prom: Prometheus text. The field `value` is the metric M, and any other is M_FIELD;
 * strings are left out. The format wants each metric's samples together, so those of the later
 * fields are held back, as far as memory allows.
 */
#include "engine/base/metrics.h"
#include "fs/series/output/output.h"

typedef struct PrometheusOutput {
    Output output;
    VECTOR(Buffer) held; /* by column */
    size_t held_bytes;
} PrometheusOutput;

static PrometheusOutput *prometheus_of(Output *output)
{
    return CONTAINER_OF(output, PrometheusOutput, output);
}

/* With an underscore for each byte that a name may not have. */
static void append_name(Buffer *out, Slice name, bool starts, bool allows_colons)
{
    if (starts && g_ascii_isdigit(*name.data))
        buffer_append_byte(out, '_');
    for (size_t i = 0; i < name.len; i++) {
        bool allowed = g_ascii_isalnum(name.data[i]) || (allows_colons && name.data[i] == ':');
        buffer_append_byte(out, allowed ? name.data[i] : '_');
    }
}

static int describe_group(const Output *output, const Slice *tag_values, Buffer *out)
{
    Buffer name = {0};
    for (size_t i = 0; i < output->heading->tag_count; i++) {
        if (!tag_values[i].len)
            continue;
        name.len = 0;
        append_name(&name, output->heading->tags[i].name, true, false);
        buffer_append_byte(out, out->len ? ',' : '{');
        metric_append_label(out, &(MetricLabel){buffer_text(&name), tag_values[i]});
    }
    buffer_free(&name);
    buffer_append(out, out->len ? SLICE("} ") : SLICE(" "));
    return 0;
}

static int describe_column(const Output *output, const ResultColumn *column, Buffer *out)
{
    append_name(out, output->heading->measurement, true, true);
    if (!slice_is(column->name, "value")) {
        buffer_append_byte(out, '_');
        append_name(out, column->name, false, true);
    }
    return 0;
}

static int release_held(Output *output, Buffer *out)
{
    PrometheusOutput *self = prometheus_of(output);
    for (size_t i = 0; i < self->held.count; i++) {
        buffer_append(out, buffer_slice(&self->held.items[i]));
        buffer_free(&self->held.items[i]);
    }
    self->held_bytes = 0;
    return 0;
}

static int write_row(Output *output, const Row *row, Buffer *out)
{
    PrometheusOutput *self = prometheus_of(output);
    Slice labels;
    int result = output_group_text(output, row->group, &labels);
    while (self->held.count < output->heading->column_count)
        vector_push(&self->held, (Buffer){0});
    for (size_t i = 0; i < output->heading->column_count; i++) {
        ValueType type = row->types[i];
        if (type == TYPE_NONE || type == TYPE_STRING)
            continue;
        Buffer *to = i ? &self->held.items[i] : out;
        Slice name = output_column_text(output, i);
        char *at = buffer_reserve(to, name.len + labels.len + REAL_ROOM + TIME_TEXT_MAX);
        at = bytes_copy(bytes_copy(at, name), labels);
        at = output_number(at, type == TYPE_BOOLEAN ? TYPE_UNSIGNED : type, row->values[i]);
        *at++ = ' ';
        at = output_epoch(at, row->time, UNIT_MILLISECOND);
        *at++ = '\n';
        self->held_bytes += i ? (size_t)(at - to->data) - to->len : 0;
        buffer_commit(to, at);
    }
    return result >= 0 && self->held_bytes > output->group_bytes_max ? release_held(output, out)
                                                                     : result;
}

static void close_prometheus(Output *output)
{
    PrometheusOutput *self = prometheus_of(output);
    for (size_t i = 0; i < self->held.count; i++)
        buffer_free(&self->held.items[i]);
    vector_free(&self->held);
}

static uint64_t bound(const Output *output, uint64_t rows)
{
    return output_bound(output, rows, 2, true, output->heading->column_count);
}

const Format prometheus_format = {
    .extension = "prom",
    .only_last = true,
    .size = sizeof(PrometheusOutput),
    .describe_group = describe_group,
    .describe_column = describe_column,
    .begin = release_held,
    .row = write_row,
    .finish = release_held,
    .close = close_prometheus,
    .bound = bound,
};
