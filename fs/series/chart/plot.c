/*
 * A chart as text for a terminal of 80 columns, with no escape codes. One line is drawn in Braille
 * dots, eight to a character, and a few with a letter each. More would be a tangle, so they get a
 * strip each, one row high. So do bars.
 */
#include "fs/series/chart/axis.h"

#include <math.h>

enum { WIDTH = 80, TALLEST = 17, DOTS_ACROSS = 2, DOTS_DOWN = 4 };
enum { FEW_LINES = 4, STRIP_LABEL_WIDTH = 32, VALUE_TICKS = 6, TIME_TICKS = 7 };
enum { BRAILLE = 0x2800, SHADE = 0x2591, MIDDLE_DOT = 0xb7, LOWEST_BLOCK = 0x2581, BLOCKS = 8 };

typedef struct Canvas {
    const Panel *panel;
    Axis values;
    Axis times;
    int left; /* the width of the value labels and the axis */
    int columns;
    int rows;
    gunichar cells[TALLEST][WIDTH];
} Canvas;

/* In dots from the top left. */
typedef struct Dot {
    int x;
    int y;
} Dot;

/* Positions 0 and 1 are the middles of the outer characters, where their labels point. */
static int dot_at(double position, int characters, int dots)
{
    return (int)floor((position * (characters - 1) + 0.5) * dots);
}

static Dot dot_of(const Canvas *canvas, double time, double value)
{
    return (Dot){dot_at(axis_position(&canvas->times, time), canvas->columns, DOTS_ACROSS),
                 dot_at(1 - axis_position(&canvas->values, value), canvas->rows, DOTS_DOWN)};
}

static char letter_of(size_t line)
{
    return (char)('a' + line);
}

static void put_dot(Canvas *canvas, size_t line, Dot dot)
{
    static const gunichar bits[DOTS_DOWN][DOTS_ACROSS] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    gunichar *cell = &canvas->cells[dot.y / DOTS_DOWN][dot.x / DOTS_ACROSS];
    if (canvas->panel->line_count > 1)
        *cell = (gunichar)letter_of(line);
    else
        *cell = MAX(*cell, BRAILLE) | bits[dot.y % DOTS_DOWN][dot.x % DOTS_ACROSS];
}

static Dot dot_between(Dot from, Dot to, int step, int steps)
{
    double share = (double)step / steps;
    return (Dot){from.x + (int)round((to.x - from.x) * share),
                 from.y + (int)round((to.y - from.y) * share)};
}

static void put_segment(Canvas *canvas, size_t line, const Bin *from, const Bin *to)
{
    Dot start = dot_of(canvas, from->time, from->value);
    Dot end = dot_of(canvas, to->time, to->value);
    int steps = MAX(1, MAX(abs(end.x - start.x), abs(end.y - start.y)));
    for (int step = 0; step <= steps; step++)
        put_dot(canvas, line, dot_between(start, end, step, steps));
}

static void put_band(Canvas *canvas, const Bin *from, const Bin *to)
{
    Dot tops[] = {dot_of(canvas, from->time, from->high), dot_of(canvas, to->time, to->high)};
    Dot bottoms[] = {dot_of(canvas, from->time, from->low), dot_of(canvas, to->time, to->low)};
    int steps = MAX(1, tops[1].x - tops[0].x);
    for (int step = 1; step <= steps; step++) {
        Dot top = dot_between(tops[0], tops[1], step, steps);
        Dot bottom = dot_between(bottoms[0], bottoms[1], step, steps);
        if (bottom.y - top.y <= DOTS_DOWN)
            continue; /* it would only blur the line */
        for (int row = top.y / DOTS_DOWN; row <= bottom.y / DOTS_DOWN; row++) {
            gunichar *cell = &canvas->cells[row][top.x / DOTS_ACROSS];
            if (!*cell)
                *cell = canvas->panel->line_count > 1 ? MIDDLE_DOT : SHADE;
        }
    }
}

/* Merges a line's bins into columns that are `grain` dots wide. */
static void gather(const Canvas *canvas, const ChartLine *line, int grain, Bin *columns)
{
    for (size_t i = 0; i < CHART_BINS; i++) {
        const Bin *bin = chart_bin(canvas->panel->chart, line, i);
        bin_merge(&columns[dot_of(canvas, bin->time, bin->value).x / grain], bin);
    }
}

static void put_line(Canvas *canvas, size_t index)
{
    const ChartLine *line = &canvas->panel->lines[index];
    Bin columns[WIDTH * DOTS_ACROSS] = {0};
    gather(canvas, line, canvas->panel->line_count > 1 ? DOTS_ACROSS : 1, columns);

    double gap = chart_gap(canvas->panel->chart, line);
    const Bin *previous = NULL;
    for (const Bin *bin = columns; bin < columns + COUNT_OF(columns); bin++) {
        if (!bin->count)
            continue;
        bool joined = previous && (previous + 1 == bin || bin->time - previous->time <= gap);
        put_segment(canvas, index, joined ? previous : bin, bin);
        put_band(canvas, joined ? previous : bin, bin);
        previous = bin;
    }
}

static void append_spaces(Buffer *out, int count)
{
    buffer_printf(out, "%*s", MAX(count, 0), "");
}

static void append_cell(Buffer *out, gunichar cell)
{
    int len = g_unichar_to_utf8(cell ? cell : ' ', buffer_reserve(out, 6));
    out->len += (size_t)len;
}

static void end_line(Buffer *out)
{
    while (out->len && out->data[out->len - 1] == ' ')
        out->len--;
    buffer_append_byte(out, '\n');
}

static const Tick *tick_at(const Axis *axis, int place, int places)
{
    for (size_t i = 0; i < axis->tick_count; i++) {
        if (dot_at(axis->ticks[i].position, places, 1) == place)
            return &axis->ticks[i];
    }
    return NULL;
}

static void write_rows(const Canvas *canvas, Buffer *out)
{
    for (int row = 0; row < canvas->rows; row++) {
        const Tick *tick = tick_at(&canvas->values, canvas->rows - 1 - row, canvas->rows);
        const char *label = tick ? tick->label : "";
        append_spaces(out, canvas->left - 2 - (int)g_utf8_strlen(label, -1));
        buffer_printf(out, "%s %s", label, tick ? "┤" : "│");
        for (int column = 0; column < canvas->columns; column++)
            append_cell(out, canvas->cells[row][column]);
        end_line(out);
    }
}

static void write_times(const Canvas *canvas, Buffer *out)
{
    append_spaces(out, canvas->left - 1);
    buffer_append(out, SLICE("└"));
    for (int column = 0; column < canvas->columns; column++)
        buffer_printf(out, "%s", tick_at(&canvas->times, column, canvas->columns) ? "┬" : "─");
    end_line(out);

    int written = 0;
    for (size_t i = 0; i < canvas->times.tick_count; i++) {
        const Tick *tick = &canvas->times.ticks[i];
        int len = (int)strlen(tick->label);
        int start = canvas->left + dot_at(tick->position, canvas->columns, 1) - len / 2;
        start = CLAMP(start, 0, WIDTH - len);
        if (written && start <= written)
            continue;
        buffer_printf(out, "%*s%s", start - written, "", tick->label);
        written = start + len;
    }
    end_line(out);
}

static void write_legend(const Panel *panel, Buffer *out)
{
    enum { KEY = 2, SPACING = 3 };
    size_t widest = panel_widest_label(panel, WIDTH - KEY);
    size_t columns = (WIDTH + SPACING) / (KEY + widest + SPACING);
    for (size_t i = 0; i < panel->line_count; i++) {
        if (panel->line_count > 1)
            buffer_printf(out, "%c ", letter_of(i));
        else
            buffer_append(out, SLICE("⠒ "));
        size_t width = chart_append_text(out, buffer_slice(&panel->lines[i].label), widest);
        append_spaces(out, (int)(widest - width + SPACING));
        if ((i + 1) % columns == 0 || i + 1 == panel->line_count)
            end_line(out);
    }
}

static void set_margin(Canvas *canvas, size_t label_width)
{
    canvas->left = (int)label_width + 2;
    canvas->columns = WIDTH - canvas->left;
}

static void write_lines(const Figure *figure, Canvas *canvas, Buffer *out)
{
    set_margin(canvas, axis_label_width(figure, VALUE_TICKS));
    /* So that each tick has a row to itself, evenly spaced. */
    int spaces = MAX(1, (int)canvas->values.tick_count - 1);
    canvas->rows = (TALLEST - 1) / spaces * spaces + 1;
    for (size_t i = 0; i < canvas->panel->line_count; i++)
        put_line(canvas, i);
    write_rows(canvas, out);
    write_times(canvas, out);
    if (panel_needs_legend(canvas->panel))
        write_legend(canvas->panel, out);
}

static void start_strip(const ChartLine *line, size_t width, Buffer *out)
{
    size_t used = chart_append_text(out, buffer_slice(&line->label), width);
    buffer_printf(out, "%*s │", (int)(width - used), "");
}

static void write_bars(const Panel *panel, Buffer *out)
{
    enum { VALUE_WIDTH = 14 };
    size_t widest = panel_widest_label(panel, STRIP_LABEL_WIDTH);
    double columns = (double)(WIDTH - 2 - widest - VALUE_WIDTH);
    Axis axis = axis_of_bars(panel);
    int zero = (int)round(axis_position(&axis, 0) * columns);
    for (size_t i = 0; i < panel->line_count; i++) {
        start_strip(&panel->lines[i], widest, out);
        Tick tick = axis_bar_end(&axis, panel, chart_total(&panel->lines[i]).value);
        int end = (int)round(tick.position * columns);
        for (int column = 0; column < MAX(zero, end); column++)
            append_cell(out, column < MIN(zero, end) ? 0 : LOWEST_BLOCK + BLOCKS - 2);
        buffer_printf(out, " %s\n", tick.label);
    }
}

static void write_strips(Canvas *canvas, Buffer *out)
{
    const Panel *panel = canvas->panel;
    size_t widest = panel_widest_label(panel, STRIP_LABEL_WIDTH);
    set_margin(canvas, widest);
    for (size_t i = 0; i < panel->line_count; i++) {
        start_strip(&panel->lines[i], widest, out);
        Bin columns[WIDTH] = {0};
        gather(canvas, &panel->lines[i], DOTS_ACROSS, columns);
        for (const Bin *bin = columns; bin < columns + canvas->columns; bin++) {
            double height = MIN(axis_position(&canvas->values, bin->high) * BLOCKS, BLOCKS - 1);
            append_cell(out, bin->count ? LOWEST_BLOCK + (gunichar)height : 0);
        }
        end_line(out);
    }
    write_times(canvas, out);
    buffer_printf(out, "Peaks, from ▁ at %s to █ at %s\n", canvas->values.ticks[0].label,
                  canvas->values.ticks[canvas->values.tick_count - 1].label);
}

static void write_heading(Slice text, Buffer *out)
{
    chart_append_text(out, text, WIDTH);
    end_line(out);
}

void figure_write_plot(const Figure *figure, Buffer *out)
{
    const Chart *chart = figure->chart;
    write_heading(chart->title, out);
    if (!figure->panel_count) {
        buffer_append(out, SLICE(FIGURE_EMPTY "\n"));
        return;
    }
    axis_describe_times(chart, out);
    end_line(out);

    bool shows_band = false;
    for (size_t i = 0; i < figure->panel_count; i++) {
        const Panel *panel = &figure->panels[i];
        end_line(out);
        if (panel->column.len)
            write_heading(panel->column, out);
        Canvas canvas = {panel, axis_of_values(panel, VALUE_TICKS),
                         axis_of_times(chart, TIME_TICKS), .rows = 1};
        if (figure->bars) {
            write_bars(panel, out);
        } else if (panel->line_count > FEW_LINES) {
            write_strips(&canvas, out);
        } else {
            write_lines(figure, &canvas, out);
            shows_band = chart->banded;
        }
    }
    if (shows_band)
        buffer_append(out, SLICE(FIGURE_BANDED "\n"));
    if (chart->lines_left_out)
        buffer_append(out, SLICE(FIGURE_LEFT_OUT "\n"));
}
