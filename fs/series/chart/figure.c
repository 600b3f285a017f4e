#include "fs/series/chart/figure.h"

#include <math.h>

/* A column so many times smaller than the first of a panel would lie flat on its axis. */
enum { UNLIKE_SIZE = 100 };

static void measure_columns(Chart *chart)
{
    ChartLine *lines = chart->lines.items;
    for (size_t i = 0; i < chart->lines.count; i++) {
        Bin total = chart_total(&lines[i]);
        double size = fmax(fabs(total.low), fabs(total.high));
        for (size_t other = 0; other < chart->lines.count; other++) {
            if (slice_equal(lines[other].column, lines[i].column))
                lines[other].column_size = fmax(lines[other].column_size, size);
        }
    }
}

static int compare_by_unit_and_size(const void *first, const void *second)
{
    const ChartLine *a = first;
    const ChartLine *b = second;
    int order = strcmp(a->unit, b->unit);
    return order ? order : (a->column_size < b->column_size) - (a->column_size > b->column_size);
}

static int compare_by_label(const void *a, const void *b)
{
    return strverscmp(((const ChartLine *)a)->label.data, ((const ChartLine *)b)->label.data);
}

static bool suits(const Panel *panel, const ChartLine *line)
{
    return strcmp(line->unit, panel->lines->unit) == 0 &&
           (line->column_size == 0 || line->column_size > panel->lines->column_size / UNLIKE_SIZE);
}

/* The line follows the panel's last. */
static void add_line(Panel *panel, const ChartLine *line)
{
    Bin total = chart_total(line);
    panel->low = fmin(panel->low, fmin(total.low, total.value));
    panel->high = fmax(panel->high, fmax(total.high, total.value));
    if (!slice_equal(panel->column, line->column))
        panel->column = SLICE_EMPTY;
    if (strcmp(panel->unit, line->unit) != 0)
        panel->unit = "";
    panel->line_count++;
}

static void finish_labels(Panel *panel)
{
    for (ChartLine *line = panel->lines; line < panel->lines + panel->line_count; line++) {
        if (!panel->column.len || !line->label.len)
            chart_extend_label(line, line->column);
        buffer_text(&line->label);
    }
    qsort(panel->lines, panel->line_count, sizeof(ChartLine), compare_by_label);
}

Figure figure_arrange(Chart *chart)
{
    Figure figure = {chart, .bars = true};
    measure_columns(chart);
    vector_sort(&chart->lines, compare_by_unit_and_size);
    Panel *panel = NULL;
    for (size_t i = 0; i < chart->lines.count; i++) {
        ChartLine *line = &chart->lines.items[i];
        if (!panel || (!suits(panel, line) && figure.panel_count < FIGURE_PANELS_MAX)) {
            panel = &figure.panels[figure.panel_count++];
            *panel = (Panel){chart, line, 0, line->column, line->unit, INFINITY, -INFINITY};
        }
        add_line(panel, line);
        figure.bars &= chart_total(line).count == 1;
    }
    for (size_t i = 0; i < figure.panel_count; i++)
        finish_labels(&figure.panels[i]);
    return figure;
}

size_t panel_widest_label(const Panel *panel, size_t limit)
{
    Buffer scratch = {0};
    size_t widest = 0;
    for (size_t i = 0; i < panel->line_count; i++) {
        size_t width = chart_append_text(&scratch, buffer_slice(&panel->lines[i].label), limit);
        widest = MAX(widest, width);
    }
    buffer_free(&scratch);
    return widest;
}
