#include "fs/series/chart/chart.h"

#include <math.h>

/* Scaled so that it cannot overflow. */
static double weighted_mean(double a, double b, double share_of_b)
{
    return a == b ? a : a * (1 - share_of_b) + b * share_of_b;
}

void bin_merge(Bin *into, const Bin *other)
{
    if (!other->count)
        return;
    if (!into->count) {
        *into = *other;
        return;
    }
    into->count += other->count;
    double share = (double)other->count / (double)into->count;
    into->time += (other->time - into->time) * share;
    into->value = weighted_mean(into->value, other->value, share);
    into->low = MIN(into->low, other->low);
    into->high = MAX(into->high, other->high);
}

static Bin *slot(Bin *bins, int64_t number)
{
    return &bins[(uint64_t)number % CHART_BINS];
}

static void double_bin_width(Chart *chart)
{
    int64_t first = chart->first >> chart->shift;
    int64_t count = (chart->last >> chart->shift) - first + 1;
    for (size_t i = 0; i < chart->lines.count; i++) {
        ChartLine *line = &chart->lines.items[i];
        Bin *wider = NEW_ARRAY(Bin, CHART_BINS);
        for (int64_t at = 0; at < count; at++)
            bin_merge(slot(wider, (first + at) >> 1), slot(line->bins, first + at));
        free(line->bins);
        line->bins = wider;
    }
    chart->shift++;
}

static void make_room(Chart *chart, int64_t time)
{
    int64_t first = MIN(chart->first, time);
    int64_t last = MAX(chart->last, time);
    while ((uint64_t)(last >> chart->shift) - (uint64_t)(first >> chart->shift) >= CHART_BINS)
        double_bin_width(chart);
    chart->first = first;
    chart->last = last;
}

static ChartLine *find_line(Chart *chart, uint64_t key)
{
    for (size_t i = 0; i < chart->lines.count; i++) {
        if (chart->lines.items[i].key == key)
            return &chart->lines.items[i];
    }
    if (chart->lines.count == CHART_LINES_MAX) {
        chart->lines_left_out = true;
        return NULL;
    }
    vector_push(&chart->lines, (ChartLine){key, .bins = NEW_ARRAY(Bin, CHART_BINS)});
    return &chart->lines.items[chart->lines.count - 1];
}

void chart_add(Chart *chart, uint64_t key, int64_t time, double value, double low, double high)
{
    if (!isfinite(value) || !isfinite(low) || !isfinite(high))
        return;
    if (!chart->lines.count)
        chart->first = chart->last = time;
    ChartLine *line = find_line(chart, key);
    if (!line)
        return;
    make_room(chart, time);
    bin_merge(slot(line->bins, time >> chart->shift),
              &(Bin){1, (double)time / 1e9, value, low, high});
}

const Bin *chart_bin(const Chart *chart, const ChartLine *line, size_t index)
{
    return &line->bins[((uint64_t)(chart->first >> chart->shift) + index) % CHART_BINS];
}

Bin chart_total(const ChartLine *line)
{
    Bin total = {0};
    for (size_t i = 0; i < CHART_BINS; i++)
        bin_merge(&total, &line->bins[i]);
    return total;
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

double chart_gap(const Chart *chart, const ChartLine *line)
{
    enum { FEWEST_STEPS = 10, GAP_IN_STEPS = 5 };
    double steps[CHART_BINS];
    size_t count = 0;
    const Bin *previous = NULL;
    for (size_t i = 0; i < CHART_BINS; i++) {
        const Bin *bin = chart_bin(chart, line, i);
        if (bin->count && previous)
            steps[count++] = bin->time - previous->time;
        previous = bin->count ? bin : previous;
    }
    if (count < FEWEST_STEPS)
        return INFINITY;
    qsort(steps, count, sizeof(*steps), compare_doubles);
    return GAP_IN_STEPS * steps[count * 9 / 10];
}

void chart_extend_label(ChartLine *line, Slice word)
{
    if (line->label.len)
        buffer_append_byte(&line->label, ' ');
    buffer_append(&line->label, word);
}

void chart_free(Chart *chart)
{
    for (size_t i = 0; i < chart->lines.count; i++) {
        buffer_free(&chart->lines.items[i].label);
        free(chart->lines.items[i].bins);
    }
    vector_free(&chart->lines);
}

size_t chart_append_text(Buffer *out, Slice text, size_t width)
{
    char *valid = g_utf8_make_valid(text.len ? text.data : "", (gssize)text.len);
    size_t count = 0;
    for (const char *at = valid; *at && count < width; at = g_utf8_next_char(at), count++) {
        const char *next = g_utf8_next_char(at);
        if (count + 1 == width && *next)
            buffer_append(out, SLICE("…"));
        else if (g_unichar_isprint(g_utf8_get_char(at)))
            buffer_append(out, slice_between(at, next));
        else
            buffer_append(out, SLICE("\uFFFD"));
    }
    g_free(valid);
    return count;
}
