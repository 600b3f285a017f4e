/*
 * A chart arranged for drawing. Bytes beside percentages would flatten the percentages, so columns
 * of unlike units or sizes get a panel each, one above another over the same times.
 */
#pragma once

#include "fs/series/chart/chart.h"

enum { FIGURE_PANELS_MAX = 4 };

/* Lines that share an axis of values. */
typedef struct Panel {
    const Chart *chart;
    ChartLine *lines; /* some of the chart's, in the order of their labels: web2 before web10 */
    size_t line_count;
    Slice column;     /* if all the lines have the same, else empty and their labels name it */
    const char *unit; /* likewise, else "" */
    double low;       /* the extremes of their values */
    double high;
} Panel;

/* It points into the chart, and owns nothing. */
typedef struct Figure {
    const Chart *chart;
    bool bars; /* each line has one point, as under last/ or with every=all */
    Panel panels[FIGURE_PANELS_MAX];
    size_t panel_count; /* 0 if there is nothing to draw */
} Figure;

/* Reorders the chart's lines and completes their labels, so call it only once. */
Figure figure_arrange(Chart *chart);

/* Whether its labels say more than its column's name. */
static inline bool panel_needs_legend(const Panel *panel)
{
    return panel->line_count > 1 || !slice_equal(buffer_slice(&panel->lines->label), panel->column);
}

/* The most characters that a line's label has, up to `limit`. */
size_t panel_widest_label(const Panel *panel, size_t limit);

#define FIGURE_BANDED "Means, with the range from min to max"
#define FIGURE_EMPTY "No numbers to draw in this range."
#define FIGURE_LEFT_OUT "More lines were left out; choose some with fields=, TAG= or by=."

/* The first is always under 1 MiB, and the second under 32 KiB. */
void figure_write_svg(const Figure *figure, Buffer *out);
void figure_write_plot(const Figure *figure, Buffer *out);
