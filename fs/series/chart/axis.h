/* A chart's axes: their ranges, and labelled ticks at round values and round local times. */
#pragma once

#include "fs/series/chart/figure.h"

enum { AXIS_TICKS_MAX = 16, TICK_LABEL_SIZE = 40 };

typedef struct Tick {
    double position; /* from 0 to 1 */
    char label[TICK_LABEL_SIZE];
} Tick;

typedef struct Axis {
    double low;
    double high; /* above `low` */
    Tick ticks[AXIS_TICKS_MAX];
    size_t tick_count;
} Axis;

/* Each makes about `ticks` ticks, or fewer. */
Axis axis_of_values(const Panel *panel, unsigned ticks);
Axis axis_of_times(const Chart *chart, unsigned ticks);

/* The range of a panel of bars, which takes in zero. It has no ticks. */
Axis axis_of_bars(const Panel *panel);

/* A bar's tick: where it ends, and its value to four digits. */
Tick axis_bar_end(const Axis *axis, const Panel *panel, double value);

/* Where a value or a time lies, from 0 to 1. */
double axis_position(const Axis *axis, double value);

/* The most characters that a label has on any panel's axis of values. */
size_t axis_label_width(const Figure *figure, unsigned ticks);

/* Appends the chart's first and last time, and the zone. */
void axis_describe_times(const Chart *chart, Buffer *out);
