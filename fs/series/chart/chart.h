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

/* Its user fills in `label`, `column` and `unit` once the points have been added. */
typedef struct ChartLine {
    uint64_t key;
    Bin *bins; /* a ring of CHART_BINS; chart_bin() reads it in order */
    Buffer label;
    Slice column;
    const char *unit;   /* the symbol for the values, or "" */
    double column_size; /* the largest magnitude among the lines of that column */
} ChartLine;

/* All zeroes is an empty chart. Its user fills in the first three members. */
typedef struct Chart {
    Slice title;
    bool banded;     /* the points came with a least and a greatest value */
    GTimeZone *zone; /* borrowed; NULL for UTC */
    VECTOR(ChartLine) lines;
    bool lines_left_out;
    int64_t first; /* the times of the points, in nanoseconds */
    int64_t last;
    unsigned shift; /* a bin is 2^shift nanoseconds wide */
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

/* How far apart, in seconds, two neighbours on the line must be to count as a gap in the data. */
double chart_gap(const Chart *chart, const ChartLine *line);

/* Adds a word to the line's label. */
void chart_extend_label(ChartLine *line, Slice word);

void chart_free(Chart *chart);

/* Appends users' text as at most `width` printable characters, and returns how many. */
size_t chart_append_text(Buffer *out, Slice text, size_t width);
