#include "fs/series/chart/axis.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

double axis_position(const Axis *axis, double value)
{
    /* In halves, since the range of doubles is wider than the largest one. */
    return CLAMP((value / 2 - axis->low / 2) / (axis->high / 2 - axis->low / 2), 0, 1);
}

static Tick *add_tick(Axis *axis, double value)
{
    Tick *tick = &axis->ticks[axis->tick_count++];
    tick->position = axis_position(axis, value);
    return tick;
}

/* The least of 1, 2 or 5 times a power of ten that is no less than `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    double factor = least / power;
    return power * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 5 ? 5 : 10);
}

/* With a prefix that suits numbers up to `largest`, and enough decimals to show a `step`. */
static void label_value(Tick *tick, double value, double step, double largest, Slice unit)
{
    static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
    enum { NO_PREFIX = 3 };
    if (largest >= 1e21 || largest < 1e-9) {
        int digits = (int)(floor(log10(largest)) - floor(log10(step))) + 1;
        snprintf(tick->label, sizeof(tick->label), "%.*g", digits, value);
        return;
    }
    bool plain =
        slice_is(unit, "s") ? largest >= 1 && largest < 1e9 : largest >= 0.01 && largest < 1e4;
    int thousands = plain ? 0 : (int)CLAMP(floor(log10(largest) / 3), -NO_PREFIX, 6);
    double scale = pow(1000, thousands);
    int decimals = (int)fmax(0, -floor(log10(step / scale) + 1e-9));
    if (value == 0 && !plain)
        thousands = decimals = 0;
    snprintf(tick->label, sizeof(tick->label), "%.*f%s%s%.*s", decimals, value / scale,
             unit.len ? " " : "", prefixes[thousands + NO_PREFIX], SLICE_ARGS(unit));
}

Axis axis_of_values(const Panel *panel, unsigned ticks)
{
    double low = panel->low;
    double high = panel->high;
    double largest = fmax(fabs(low), fabs(high));
    if (high / 2 - low / 2 <= fmax(largest * 1e-13, 1e-300)) { /* a flat line */
        double margin = largest > 1e-299 ? largest / 10 : 1;
        low = low == 0 ? 0 : fmax(low - margin, -DBL_MAX);
        high = fmin(high + margin, DBL_MAX);
    }
    double step = round_step(high / ticks - low / ticks);
    double first = floor(low / step + 1e-9);
    double last = ceil(high / step - 1e-9);
    Axis axis = {.low = fmax(first * step, -DBL_MAX), .high = fmin(last * step, DBL_MAX)};
    for (int i = 0; i <= last - first && i < AXIS_TICKS_MAX; i++) {
        double value = (first + i) * step + 0.0; /* never -0 */
        if (isfinite(value))
            label_value(add_tick(&axis, value), value, step, fmax(-axis.low, axis.high),
                        slice_of(panel->unit));
    }
    return axis;
}

size_t axis_label_width(const Figure *figure, unsigned ticks)
{
    size_t widest = 0;
    for (size_t panel = 0; panel < figure->panel_count; panel++) {
        Axis axis = axis_of_values(&figure->panels[panel], ticks);
        for (size_t i = 0; i < axis.tick_count; i++)
            widest = MAX(widest, (size_t)g_utf8_strlen(axis.ticks[i].label, -1));
    }
    return widest;
}

Axis axis_of_bars(const Panel *panel)
{
    return (Axis){.low = fmin(panel->low, 0),
                  .high = fmax(panel->high, panel->low < -1e-300 ? 0 : 1e-300)};
}

Tick axis_bar_end(const Axis *axis, const Panel *panel, double value)
{
    Tick tick = {.position = axis_position(axis, value)};
    double size = fabs(value) > 1e-300 ? fabs(value) : 1;
    double step = pow(10, floor(log10(size)) - 3);
    label_value(&tick, value, value == round(value) ? fmax(step, 1) : step, size,
                slice_of(panel->unit));
    return tick;
}

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MONTH = 2629746, YEAR = 12 * MONTH };

typedef struct TimeStep {
    int64_t unit; /* in seconds */
    int count;
} TimeStep;

static const TimeStep time_steps[] = {
    {1, 1},      {1, 2},      {1, 5},       {1, 15},      {1, 30},    {MINUTE, 1},
    {MINUTE, 2}, {MINUTE, 5}, {MINUTE, 15}, {MINUTE, 30}, {HOUR, 1},  {HOUR, 2},
    {HOUR, 3},   {HOUR, 6},   {HOUR, 12},   {DAY, 1},     {DAY, 2},   {DAY, 7},
    {DAY, 14},   {MONTH, 1},  {MONTH, 2},   {MONTH, 3},   {MONTH, 6}, {YEAR, 1},
    {YEAR, 2},   {YEAR, 5},   {YEAR, 10},   {YEAR, 20},   {YEAR, 50}, {YEAR, 200},
};

static GDateTime *local_time(const Chart *chart, double seconds)
{
    GDateTime *time = g_date_time_new_from_unix_utc((int64_t)floor(seconds));
    if (!chart->zone)
        return time;
    GDateTime *local = g_date_time_to_timezone(time, chart->zone);
    g_date_time_unref(time);
    return local;
}

/* Whether a tick falls here, and then how it reads. Weeks start on Monday. */
static const char *tick_format(GDateTime *time, TimeStep step)
{
    int64_t of_day = g_date_time_get_hour(time) * HOUR + g_date_time_get_minute(time) * MINUTE +
                     g_date_time_get_second(time);
    if (step.unit < DAY) {
        if (of_day % (step.unit * step.count))
            return NULL;
        return !of_day ? "%b %-d" : step.unit == 1 ? "%H:%M:%S" : "%H:%M";
    }
    if (step.unit == DAY) {
        int64_t local =
            g_date_time_to_unix(time) + g_date_time_get_utc_offset(time) / G_USEC_PER_SEC;
        return ((local - of_day) / DAY + 3) % step.count ? NULL : "%b %-d";
    }
    int months = g_date_time_get_year(time) * 12 + g_date_time_get_month(time) - 1;
    if (g_date_time_get_day_of_month(time) != 1 || months % (step.count * (step.unit / MONTH)))
        return NULL;
    return months % 12 ? "%b" : "%Y";
}

/* The next time at which a tick could fall. It releases `time`. */
static GDateTime *next_candidate(GDateTime *time, TimeStep step)
{
    /* An hour's tick is looked for each quarter, since some zones are offset by that. */
    GDateTime *next = step.unit >= MONTH ? g_date_time_add_months(time, 1)
                      : step.unit == DAY ? g_date_time_add_days(time, 1)
                                         : g_date_time_add_seconds(time, MIN(step.unit, 900));
    g_date_time_unref(time);
    return next;
}

/* A candidate at or before `seconds`. */
static GDateTime *first_candidate(const Chart *chart, double seconds, TimeStep step)
{
    if (step.unit < DAY) {
        double grain = (double)MIN(step.unit, 900);
        return local_time(chart, floor(seconds / grain) * grain);
    }
    GDateTime *time = local_time(chart, seconds);
    GDateTime *month = g_date_time_new(g_date_time_get_timezone(time), g_date_time_get_year(time),
                                       g_date_time_get_month(time), 1, 0, 0, 0);
    g_date_time_unref(time);
    return month;
}

Axis axis_of_times(const Chart *chart, unsigned ticks)
{
    Axis axis = {.low = (double)chart->first / 1e9, .high = (double)chart->last / 1e9};
    if (axis.high - axis.low < 1) {
        axis.low = ceil(axis.low) - 1;
        axis.high = floor(axis.high) + 1;
    }
    const TimeStep *step = time_steps;
    while (step < &time_steps[COUNT_OF(time_steps) - 1] &&
           (double)(step->unit * step->count) * ticks < axis.high - axis.low)
        step++;

    GDateTime *time = first_candidate(chart, axis.low, *step);
    for (; axis.tick_count < AXIS_TICKS_MAX; time = next_candidate(time, *step)) {
        double seconds = (double)g_date_time_to_unix(time);
        if (seconds > axis.high)
            break;
        const char *format = seconds >= axis.low ? tick_format(time, *step) : NULL;
        if (format) {
            char *label = g_date_time_format(time, format);
            g_strlcpy(add_tick(&axis, seconds)->label, label, TICK_LABEL_SIZE);
            g_free(label);
        }
    }
    g_date_time_unref(time);
    return axis;
}

static void append_time(const Chart *chart, int64_t nanoseconds, const char *format, Buffer *out)
{
    GDateTime *time = local_time(chart, (double)nanoseconds / 1e9);
    char *text = g_date_time_format(time, format);
    buffer_append(out, slice_of(text));
    g_free(text);
    g_date_time_unref(time);
}

void axis_describe_times(const Chart *chart, Buffer *out)
{
    if (chart->first < chart->last)
        append_time(chart, chart->first, "%F %T to ", out);
    append_time(chart, chart->last, "%F %T %Z", out);
}
