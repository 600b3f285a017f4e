/* A chart as an SVG image: a heading, then each panel with its legend below it. */
#include "fs/series/chart/axis.h"

#include <math.h>

/* In pixels. Text is reckoned at CHARACTER pixels a character. */
enum { WIDTH = 960, MARGIN = 24, HEADING = 60, PLOT_HEIGHT = 300 };
enum { TOP = 28, BOTTOM = TOP + PLOT_HEIGHT }; /* of a plot, within its panel */
enum { VALUE_TICKS = 8, TIME_TICKS = 10 };
enum { CHARACTER = 8, TEXT_LINE = 18, SWATCH = 28, TEXT_WIDTH = (WIDTH - 2 * MARGIN) / CHARACTER };

/* Up to this many bins, each is marked with a dot. */
enum { FEW_POINTS = 40 };

static const char *const colours[] = {"#1f6fd0", "#e0661a", "#1a9850", "#d02f3f",
                                      "#8455c4", "#0f9fa8", "#a07d00", "#d6479f"};
static const char *const dashes[] = {"none", "7 3", "2 3"};
_Static_assert(COUNT_OF(colours) * COUNT_OF(dashes) >= CHART_LINES_MAX, "lines must look distinct");

typedef struct Drawing {
    const Panel *panel;
    Buffer *out;
    Axis values;
    Axis times;
    int left; /* of the plot */
} Drawing;

static double x_at(const Drawing *drawing, double position)
{
    return drawing->left + position * (WIDTH - MARGIN - drawing->left);
}

static double y_at(double position)
{
    return BOTTOM - position * PLOT_HEIGHT;
}

static void draw_text(Buffer *out, double x, double y, const char *attributes, Slice text,
                      size_t width)
{
    Buffer printable = {0};
    chart_append_text(&printable, text, width);
    char *escaped = g_markup_escape_text(buffer_text(&printable), -1);
    buffer_printf(out, "<text x='%.0f' y='%.0f'%s>%s</text>\n", x, y, attributes, escaped);
    g_free(escaped);
    buffer_free(&printable);
}

static void draw_axes(const Drawing *drawing)
{
    Buffer *out = drawing->out;
    for (size_t i = 0; i < drawing->values.tick_count; i++) {
        const Tick *tick = &drawing->values.ticks[i];
        double y = round(y_at(tick->position));
        buffer_printf(out, "<path d='M%d %.0f.5H%d' stroke='#e2e2e2'/>\n", drawing->left, y,
                      WIDTH - MARGIN);
        draw_text(out, drawing->left - 8, y + 4, " text-anchor='end'", slice_of(tick->label),
                  TICK_LABEL_SIZE);
    }
    for (size_t i = 0; i < drawing->times.tick_count; i++) {
        const Tick *tick = &drawing->times.ticks[i];
        double x = round(x_at(drawing, tick->position));
        buffer_printf(out, "<path d='M%.0f.5 %dV%d' stroke='#e2e2e2'/>\n", x, TOP, BOTTOM + 5);
        draw_text(out, x, BOTTOM + 20, " text-anchor='middle'", slice_of(tick->label),
                  TICK_LABEL_SIZE);
    }
    buffer_printf(out, "<path d='M%d.5 %dV%d.5H%d' fill='none' stroke='#777'/>\n", drawing->left,
                  TOP, BOTTOM, WIDTH - MARGIN);
}

static void add_vertex(const Drawing *drawing, Buffer *path, char command, double time,
                       double value)
{
    buffer_printf(path, "%c%.1f %.1f", command, x_at(drawing, axis_position(&drawing->times, time)),
                  y_at(axis_position(&drawing->values, value)));
}

/* The outlines of one line's marks. */
typedef struct Paths {
    Buffer band;
    Buffer stroke;
    Buffer dots;
} Paths;

/* Traces bins that have no gap between them. */
static void trace_run(const Drawing *drawing, Paths *paths, const Bin **bins, size_t count,
                      bool dotted)
{
    bool banded = false;
    for (size_t i = 0; i < count; i++) {
        add_vertex(drawing, &paths->stroke, i ? 'L' : 'M', bins[i]->time, bins[i]->value);
        if (dotted || count == 1) {
            add_vertex(drawing, &paths->dots, 'M', bins[i]->time, bins[i]->value);
            buffer_append(&paths->dots, SLICE("h.1"));
        }
        banded |= bins[i]->low < bins[i]->high;
    }
    if (!banded)
        return;
    for (size_t i = 0; i < count; i++)
        add_vertex(drawing, &paths->band, i ? 'L' : 'M', bins[i]->time, bins[i]->high);
    for (size_t i = count; i-- > 0;)
        add_vertex(drawing, &paths->band, 'L', bins[i]->time, bins[i]->low);
    buffer_append_byte(&paths->band, 'Z');
}

static Paths trace_line(const Drawing *drawing, const ChartLine *line)
{
    const Bin *bins[CHART_BINS];
    size_t count = 0;
    for (size_t i = 0; i < CHART_BINS; i++) {
        bins[count] = chart_bin(drawing->panel->chart, line, i);
        count += bins[count]->count > 0;
    }
    Paths paths = {0};
    double gap = chart_gap(drawing->panel->chart, line);
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end == count || bins[end]->time - bins[end - 1]->time > gap) {
            trace_run(drawing, &paths, bins + start, end - start, count <= FEW_POINTS);
            start = end;
        }
    }
    return paths;
}

static void draw_stroke(Buffer *out, size_t line, const char *path)
{
    buffer_printf(out,
                  "<path class='line' d='%s' fill='none' stroke='%s' stroke-width='1.5' "
                  "stroke-dasharray='%s' stroke-linejoin='round'/>\n",
                  path, colours[line % COUNT_OF(colours)], dashes[line / COUNT_OF(colours)]);
}

static void draw_lines(const Drawing *drawing)
{
    Buffer *out = drawing->out;
    Buffer above = {0}; /* so that no band covers a line */
    size_t count = drawing->panel->line_count;
    for (size_t i = 0; i < count; i++) {
        const char *colour = colours[i % COUNT_OF(colours)];
        Paths paths = trace_line(drawing, &drawing->panel->lines[i]);
        if (paths.band.len) {
            buffer_printf(out, "<path class='band' d='%s' fill='%s' stroke='%s' opacity='%s'/>\n",
                          buffer_text(&paths.band), colour, colour, count > 4 ? ".12" : ".22");
        }
        draw_stroke(&above, i, buffer_text(&paths.stroke));
        if (paths.dots.len) {
            buffer_printf(&above,
                          "<path d='%s' stroke='%s' stroke-width='5' stroke-linecap='round'/>\n",
                          buffer_text(&paths.dots), colour);
        }
        buffer_free(&paths.band);
        buffer_free(&paths.stroke);
        buffer_free(&paths.dots);
    }
    buffer_append(out, buffer_slice(&above));
    buffer_free(&above);
}

/* Returns where it ends. */
static int draw_legend(const Drawing *drawing, int top)
{
    const Panel *panel = drawing->panel;
    int room = WIDTH - MARGIN - drawing->left;
    int entry = MIN(room, 2 * SWATCH + (int)panel_widest_label(panel, TEXT_WIDTH) * CHARACTER);
    int columns = room / entry;
    int y = top;
    for (int i = 0; i < (int)panel->line_count; i++) {
        int x = drawing->left + i % columns * entry;
        y = top + i / columns * TEXT_LINE;
        char swatch[32];
        g_snprintf(swatch, sizeof(swatch), "M%d %dh%d", x, y - 4, SWATCH - 6);
        draw_stroke(drawing->out, (size_t)i, swatch);
        draw_text(drawing->out, x + SWATCH, y, "", buffer_slice(&panel->lines[i].label),
                  (size_t)(entry - SWATCH) / CHARACTER);
    }
    return y;
}

/* Returns where they end. Each has a whisker from its least value to its greatest. */
static int draw_bars(const Panel *panel, Buffer *out)
{
    enum { PITCH = 24, THICKNESS = 16, VALUE_ROOM = 100 };
    size_t widest = panel_widest_label(panel, TEXT_WIDTH / 3);
    int left = MARGIN + 8 + (int)widest * CHARACTER;
    int room = WIDTH - MARGIN - VALUE_ROOM - left;
    Axis axis = axis_of_bars(panel);
    double zero = left + room * axis_position(&axis, 0);
    int y = TOP + THICKNESS / 2;
    for (size_t i = 0; i < panel->line_count; i++, y += PITCH) {
        Bin bar = chart_total(&panel->lines[i]);
        Tick end = axis_bar_end(&axis, panel, bar.value);
        double high = left + room * axis_position(&axis, bar.high);
        draw_text(out, left - 8, y + 4, " text-anchor='end'", buffer_slice(&panel->lines[i].label),
                  widest);
        buffer_printf(out, "<path class='bar' d='M%.1f %dH%.1f' stroke='%s' stroke-width='%d'/>\n",
                      zero, y, left + room * end.position, colours[0], THICKNESS);
        if (bar.low < bar.high)
            buffer_printf(out,
                          "<path class='band' d='M%.1f %dH%.1f' stroke='#222' stroke-width='2'/>\n",
                          left + room * axis_position(&axis, bar.low), y, high);
        draw_text(out, fmax(zero, high) + 6, y + 4, "", slice_of(end.label), TICK_LABEL_SIZE);
    }
    return y - PITCH + THICKNESS / 2;
}

static int draw_plot(const Figure *figure, const Panel *panel, Buffer *out)
{
    Drawing drawing = {panel, out, axis_of_values(panel, VALUE_TICKS),
                       axis_of_times(panel->chart, TIME_TICKS),
                       MARGIN + 8 + (int)axis_label_width(figure, VALUE_TICKS) * CHARACTER};
    draw_axes(&drawing);
    draw_lines(&drawing);
    return panel_needs_legend(panel) ? draw_legend(&drawing, BOTTOM + 44) : BOTTOM + 20;
}

static void draw_subheading(const Chart *chart, Buffer *out)
{
    Buffer range = {0};
    axis_describe_times(chart, &range);
    draw_text(out, MARGIN, 47, " fill='#666'", buffer_slice(&range), TEXT_WIDTH);
    buffer_free(&range);
    if (chart->banded)
        draw_text(out, WIDTH - MARGIN, 47, " text-anchor='end' fill='#666'", SLICE(FIGURE_BANDED),
                  TEXT_WIDTH);
}

/* Returns the height of the image. */
static int draw_figure(const Figure *figure, Buffer *out)
{
    const Chart *chart = figure->chart;
    draw_text(out, MARGIN, 28, " font-size='16' font-weight='bold'", chart->title,
              TEXT_WIDTH * 2 / 3);
    if (!figure->panel_count) {
        draw_text(out, MARGIN, HEADING, " fill='#666'", SLICE(FIGURE_EMPTY), TEXT_WIDTH);
        return HEADING + MARGIN;
    }
    draw_subheading(chart, out);

    int y = HEADING;
    for (size_t i = 0; i < figure->panel_count; i++) {
        const Panel *panel = &figure->panels[i];
        buffer_printf(out, "<g transform='translate(0 %d)'>", y);
        draw_text(out, MARGIN, TOP - 12, " font-weight='bold'", panel->column, TEXT_WIDTH * 3 / 4);
        y += (figure->bars ? draw_bars(panel, out) : draw_plot(figure, panel, out)) + TEXT_LINE;
        buffer_append(out, SLICE("</g>\n"));
    }
    if (chart->lines_left_out) {
        draw_text(out, MARGIN, y + 4, " fill='#b02a37'", SLICE(FIGURE_LEFT_OUT), TEXT_WIDTH);
        y += TEXT_LINE;
    }
    return y;
}

void figure_write_svg(const Figure *figure, Buffer *out)
{
    Buffer body = {0};
    int height = draw_figure(figure, &body);
    buffer_printf(out,
                  "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                  "viewBox='0 0 %d %d' font-family='sans-serif' font-size='12' fill='#222'>\n"
                  "<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n",
                  WIDTH, height, WIDTH, height, buffer_text(&body));
    buffer_free(&body);
}
