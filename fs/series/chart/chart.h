/*
 * The data of a chart, in bounded memory whatever the number of points. Points come in any order
 * and fall in bins of time, which double in width whenever the range outgrows them. A bin keeps
 * its least and greatest value, so no spike is lost.
 */
#pragma once

#include "engine/base/buffer.h"

#include <glib.h>

enum { CHART_BINS = 1024, CHART_LINES_MAX = 24 };

/* One point, or several merged. Times are in seconds. */
typedef struct Bin {
    uint64_t count; /* 0 for an empty bin */
    double time;    /* mean */
    double value;   /* mean */
    double low;
    double high;
} Bin;

void bin_merge(Bin *into, const Bin *other);

typedef struct ChartLine {
    uint64_t key;
    Buffer label;
    Bin *bins; /* a ring of CHART_BINS; chart_bin() reads it in order */
} ChartLine;

/* All zeroes is an empty chart. Its user fills in the first five members, and the lines' labels. */
typedef struct Chart {
    Slice title;
    Slice subtitle;
    bool banded;      /* the points came with a least and a greatest value */
    const char *unit; /* the symbol for the values, or "" */
    GTimeZone *zone;  /* borrowed; NULL for UTC */
    VECTOR(ChartLine) lines;
    bool lines_left_out;
    int64_t first; /* the times of the points, in nanoseconds */
    int64_t last;
    unsigned shift; /* a bin is 2^shift nanoseconds wide */
    double low;     /* the extremes of their values */
    double high;
} Chart;

/*
 * Adds a point to the line with this key, with a band from `low` to `high` around its value.
 * NaN and infinities are left out, and so are the lines after the first CHART_LINES_MAX.
 */
void chart_add(Chart *chart, uint64_t key, int64_t time, double value, double low, double high);

/* The line's bins in time order, for `index` from 0 to CHART_BINS - 1. */
const Bin *chart_bin(const Chart *chart, const ChartLine *line, size_t index);

/* All of the line's points together. */
Bin chart_total(const ChartLine *line);

/* Whether each line has one point, as under last/ or with every=all. They are drawn as bars. */
bool chart_is_bars(const Chart *chart);

/* How far apart, in seconds, two neighbours on the line must be to count as a gap in the data. */
double chart_gap(const Chart *chart, const ChartLine *line);

/* Puts the lines in the order of their labels, web2 before web10. */
void chart_sort(Chart *chart);

void chart_free(Chart *chart);

/* Appends users' text as at most `width` printable characters, and returns how many. */
size_t chart_append_text(Buffer *out, Slice text, size_t width);

/* The most characters that a line's label has, up to `limit`. */
size_t chart_widest_label(const Chart *chart, size_t limit);

#define CHART_BANDED "Means, with the range from min to max"
#define CHART_EMPTY "No numbers to draw in this range."
#define CHART_LEFT_OUT "More lines were left out; choose some with fields=, TAG= or by=."

/* The first is always under 1 MiB, and the second under 16 KiB. */
void chart_write_svg(const Chart *chart, Buffer *out);
void chart_write_plot(const Chart *chart, Buffer *out);
