/* M.svg and M.plot: a query's rows as a chart, with a line for each group and numeric column. */
#include "fs/series/chart/figure.h"
#include "fs/series/output/output.h"

#include <math.h>

/* The columns that make a line. Without a band, all three are the same. */
typedef struct Trace {
    size_t value;
    size_t low;
    size_t high;
} Trace;

typedef struct ChartOutput {
    Output output;
    Chart chart;
    VECTOR(Trace) traces;
} ChartOutput;

static ChartOutput *chart_output(Output *output)
{
    return CONTAINER_OF(output, ChartOutput, output);
}

/* A line's key is its group and its trace. */
static uint64_t line_key(uint32_t group, size_t trace)
{
    return (uint64_t)group << 32 | trace;
}

static uint32_t line_group(const ChartLine *line)
{
    return (uint32_t)(line->key >> 32);
}

/* ---- Choosing what to draw ---- */

/* Wherever rows are buckets, the default is their mean inside a band. */
static void ask_for_band(SeriesView *view)
{
    QuerySpec *spec = &view->spec;
    bool raw = spec->reading == READ_TIER && slice_is(spec->tier, RAW_TIER);
    bool points = raw && spec->every.unit == PERIOD_NONE && !spec->grouped;
    if (points || spec->reading == READ_LAST || spec->aggregate_count)
        return;
    static const char *const names[] = {"mean", "min", "max"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Aggregate aggregate;
        aggregate_parse(slice_of(names[i]), &aggregate);
        vector_push(&view->aggregates, aggregate);
    }
    spec->aggregates = view->aggregates.items;
    spec->aggregate_count = view->aggregates.count;
}

static bool holds(const ResultColumn *column, const char *aggregate)
{
    return !slice_equal(column->name, column->field) && !strcmp(column->aggregate.name, aggregate);
}

/* The mean, min and max among one field's columns, if it has all three. */
static bool find_band(const Heading *heading, size_t first, size_t end, Trace *band)
{
    *band = (Trace){end, end, end};
    for (size_t i = first; i < end; i++) {
        band->value = holds(&heading->columns[i], "mean") ? i : band->value;
        band->low = holds(&heading->columns[i], "min") ? i : band->low;
        band->high = holds(&heading->columns[i], "max") ? i : band->high;
    }
    return band->value < end && band->low < end && band->high < end;
}

static int choose_traces(Output *output, Buffer *out)
{
    (void)out;
    ChartOutput *self = chart_output(output);
    const Heading *heading = output->heading;
    for (size_t first = 0, end = 0; first < heading->column_count; first = end) {
        while (end < heading->column_count &&
               slice_equal(heading->columns[end].field, heading->columns[first].field))
            end++;
        Trace band;
        bool banded = find_band(heading, first, end, &band);
        for (size_t i = first; i < end; i++) {
            if (banded && i == band.value)
                vector_push(&self->traces, band);
            else if (heading->columns[i].type != TYPE_STRING &&
                     !(banded && (i == band.low || i == band.high)))
                vector_push(&self->traces, (Trace){i, i, i});
        }
    }
    return 0;
}

static double number_at(const Row *row, size_t column)
{
    ValueType type = row->types[column];
    return type == TYPE_NONE || type == TYPE_STRING ? NAN
                                                    : value_as_double(type, row->values[column]);
}

/* Once lines are being left out, most rows are of no use. */
static bool is_of_use(const Chart *chart, uint32_t group)
{
    for (size_t i = 0; chart->lines_left_out && i < chart->lines.count; i++)
        if (line_group(&chart->lines.items[i]) == group)
            return true;
    return !chart->lines_left_out;
}

static int add_row(Output *output, const Row *row, Buffer *out)
{
    (void)out;
    ChartOutput *self = chart_output(output);
    size_t count = is_of_use(&self->chart, row->group) ? self->traces.count : 0;
    for (size_t i = 0; i < count; i++) {
        Trace trace = self->traces.items[i];
        chart_add(&self->chart, line_key(row->group, i), row->time, number_at(row, trace.value),
                  number_at(row, trace.low), number_at(row, trace.high));
    }
    return 0;
}

/* ---- Naming it ---- */

static Slice tag_of(ChartOutput *self, const ChartLine *line, size_t tag)
{
    query_group_tags(self->output.query, line_group(line), self->output.tag_values);
    return self->output.tag_values[tag];
}

/* How many pairs of lines, alike in their labels so far, the tag would tell apart. */
static size_t pairs_told_apart(ChartOutput *self, size_t tag)
{
    const ChartLine *lines = self->chart.lines.items;
    size_t pairs = 0;
    for (size_t a = 0; a < self->chart.lines.count; a++)
        for (size_t b = 0; b < a; b++)
            pairs += slice_equal(buffer_slice(&lines[a].label), buffer_slice(&lines[b].label)) &&
                     !slice_equal(tag_of(self, &lines[a], tag), tag_of(self, &lines[b], tag));
    return pairs;
}

/* The tag that tells the most lines apart, or among equals the one with the most values. */
static size_t most_telling_tag(ChartOutput *self, size_t *most_pairs)
{
    const Heading *heading = self->output.heading;
    size_t best = 0;
    *most_pairs = 0;
    for (size_t tag = 0; tag < heading->tag_count; tag++) {
        size_t pairs = pairs_told_apart(self, tag);
        if (pairs > *most_pairs ||
            (pairs == *most_pairs && heading->tags[tag].values > heading->tags[best].values)) {
            best = tag;
            *most_pairs = pairs;
        }
    }
    return best;
}

/* Labels each line with one tag, and with more only as far as needed to tell it from the others. */
static void label_with_tags(ChartOutput *self)
{
    const Heading *heading = self->output.heading;
    for (size_t used = 0; used < heading->tag_count; used++) {
        size_t pairs;
        size_t tag = most_telling_tag(self, &pairs);
        if (used && !pairs)
            return;
        for (size_t i = 0; i < self->chart.lines.count; i++) {
            ChartLine *line = &self->chart.lines.items[i];
            Slice value = tag_of(self, line, tag);
            if (value.len) {
                chart_extend_label(line, heading->tags[tag].name);
                buffer_append_byte(&line->label, '=');
                buffer_append(&line->label, value);
            }
        }
    }
}

/* By the convention that a name ends in its unit, before any _total. Empty if there is none. */
static const char *unit_of(const Heading *heading, const ResultColumn *column)
{
    static const struct {
        const char *ending;
        const char *symbol;
        const char *rate;
    } units[] = {
        {"bytes", "B", "B/s"},     {"seconds", "s", "s/s"}, {"percent", "%", "%/s"},
        {"celsius", "°C", "°C/s"}, {"", "", "/s"},
    };
    Slice name = slice_is(column->field, "value") ? heading->measurement : column->field;
    if (slice_ends_with(name, SLICE("_total")))
        name.len -= strlen("_total");
    size_t i = 0;
    while (!slice_ends_with(name, slice_of(units[i].ending)))
        i++;
    return holds(column, "count") ? "" : holds(column, "rate") ? units[i].rate : units[i].symbol;
}

static Figure arrange(ChartOutput *self)
{
    Chart *chart = &self->chart;
    const Heading *heading = self->output.heading;
    chart->zone = self->output.view.view.times.zone;
    chart->title = heading->measurement;
    label_with_tags(self);
    for (size_t i = 0; i < chart->lines.count; i++) {
        ChartLine *line = &chart->lines.items[i];
        const Trace *trace = &self->traces.items[(uint32_t)line->key];
        line->column = heading->columns[trace->value].name;
        line->unit = unit_of(heading, &heading->columns[trace->value]);
        chart->banded |= trace->low != trace->high;
    }
    return figure_arrange(chart);
}

static int write_svg(Output *output, Buffer *out)
{
    Figure figure = arrange(chart_output(output));
    figure_write_svg(&figure, out);
    return 0;
}

static int write_plot(Output *output, Buffer *out)
{
    Figure figure = arrange(chart_output(output));
    figure_write_plot(&figure, out);
    return 0;
}

static void close_chart(Output *output)
{
    chart_free(&chart_output(output)->chart);
    vector_free(&chart_output(output)->traces);
}

#define CHART_FORMAT(extension_, write)                                                            \
    {                                                                                              \
        .extension = (extension_), .size = sizeof(ChartOutput), .prepare = ask_for_band,           \
        .begin = choose_traces, .row = add_row, .finish = (write), .close = close_chart,           \
    }

const Format svg_format = CHART_FORMAT("svg", write_svg);
const Format plot_format = CHART_FORMAT("plot", write_plot);
