#include "mountctl/progress.h"

#include "engine/io/clock.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };
#define REDRAW_TIME (100 * MILLISECOND)

void progress_start(ProgressBar *bar, const char *label)
{
    *bar = (ProgressBar){label, isatty(STDERR_FILENO), .start = clock_steady(clock_system())};
}

void progress_update(ProgressBar *bar, uint64_t done, uint64_t total)
{
    int64_t now = bar->on_terminal ? clock_steady(clock_system()) : 0;
    if (!bar->on_terminal || (bar->drawn && now - bar->last_drawn < REDRAW_TIME))
        return;
    bar->drawn = true;
    bar->last_drawn = now;
    double seconds = (double)MAX(now - bar->start, 1) / SECOND;
    g_autofree char *amount = g_format_size(done);
    g_autofree char *rate = g_format_size((guint64)((double)done / seconds));
    fprintf(stderr, "\r%s ", bar->label);
    if (total) {
        double share = (double)MIN(done, total) / (double)total;
        g_autofree char *filled = g_strnfill((gsize)(share * BAR_WIDTH), '#');
        fprintf(stderr, "[%-*s] %3.0f%% ", BAR_WIDTH, filled, share * 100);
    }
    fprintf(stderr, "%s, %s/s\033[K", amount, rate);
}

void progress_finish(ProgressBar *bar)
{
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}
