/* How long to make a pass's windows, by what the survey found. */
#include "tsdb/query/grid.h"
#include "tsdb/query/pass.h"

/* A window with fewer rows of a series than a chunk has decodes that chunk again and again. */
enum { CHUNK_ROWS_USUAL = 360 };

/* The start of `range`, or its end if the pass goes backward, that holds about this many rows. */
static TimeRange reach(const Pass *pass, TimeRange range, double rows)
{
    bool backward = pass_goes_backward(pass);
    for (size_t i = 0; i < pass->densities.count; i++) {
        const Density *density =
            &pass->densities.items[backward ? pass->densities.count - 1 - i : i];
        TimeRange part = range_intersect(density->range, range);
        if (range_is_empty(part))
            continue;
        double per_nanosecond = density->rows / (double)range_length(density->range);
        double inside = per_nanosecond * (double)range_length(part);
        if (inside > rows) {
            int64_t length = (int64_t)MAX(rows / per_nanosecond, 1);
            return range_intersect(range, backward ? (TimeRange){part.to - length, NO_END}
                                                   : (TimeRange){NO_START, part.from + length});
        }
        rows -= inside;
    }
    return range;
}

/* Shortens a window to the partitions that the readers can keep their places in. */
static TimeRange fit_to_cursors(const Pass *pass, TimeRange window)
{
    const int64_t most = (SHELF_CURSORS - 1) * PARTITION_WIDTH;
    if (!pass->feed.lanes[LANE_LIVE].reader.keeps_places)
        return window;
    TimeRange start = reach(pass, window, 1);
    return range_intersect(window,
                           (TimeRange){time_add(start.from, -most), time_add(start.to, most)});
}

/* Moves a window's far end to a whole hour, where chunks end, if that changes it by little. */
static TimeRange round_to_hours(const Pass *pass, TimeRange window, TimeRange rest)
{
    int64_t slack = NANOS_PER_HOUR / 8;
    TimeRange rounded = window;
    if (range_length(window) < (uint64_t)(NANOS_PER_HOUR - slack))
        return window;
    if (pass_goes_backward(pass) && window.from != rest.from)
        rounded.from = time_ceil(time_add(window.from, -slack), NANOS_PER_HOUR);
    else if (!pass_goes_backward(pass) && window.to != rest.to)
        rounded.to = time_floor(time_add(window.to, slack), NANOS_PER_HOUR);
    return range_is_empty(rounded) ? window : range_intersect(rounded, rest);
}

/* How many groups' rows are in the sorter together. */
static double groups_at_once(const Pass *pass)
{
    return pass->plan.spec->order == ORDER_SERIES ? 1 : (double)pass->groups.count;
}

static double rows_in_memory(const Pass *pass)
{
    size_t row_size = sorter_row_size(pass->plan.heading.column_count) + 2 * sizeof(Keyed);
    double rows = (double)pass->memory * 0.8 / (double)row_size;
    return pass->plan.spec->limit ? MIN(rows, (double)pass->plan.spec->limit) : rows;
}

/* Spilling a row costs about as much as decoding it a few more times, so windows are long enough
 * to spill rather than shorter than a chunk; but only so far, to bound the file. */
static TimeRange window_of_points(const Pass *pass, TimeRange rest)
{
    enum { SPILL_RUNS_MAX = 64 };
    double series = groups_at_once(pass);
    double fitting = rows_in_memory(pass);
    double rows =
        MAX(fitting, MIN(CHUNK_ROWS_USUAL * series, MAX(SPILL_RUNS_MAX * fitting, series)));
    TimeRange window = reach(pass, rest, rows * (double)pass->members.count / series);
    return round_to_hours(pass, fit_to_cursors(pass, window), rest);
}

static TimeRange first_buckets(const Pass *pass, TimeRange range, double count)
{
    const Period *period = &pass->plan.period;
    int64_t buckets = (int64_t)MAX(count, 1);
    if (pass_goes_backward(pass))
        return range_intersect(
            range,
            (TimeRange){grid_start(period, time_add(grid_index(period, range.to - 1), 1 - buckets)),
                        NO_END});
    return range_intersect(
        range, (TimeRange){NO_START,
                           grid_start(period, time_add(grid_index(period, range.from), buckets))});
}

/* In whole buckets, and at least one. */
static TimeRange round_to_buckets(const Pass *pass, TimeRange window, TimeRange rest)
{
    const Period *period = &pass->plan.period;
    if (pass_goes_backward(pass) && window.from != rest.from)
        window.from = grid_start(period, grid_index(period, window.from - 1) + 1);
    else if (!pass_goes_backward(pass) && window.to != rest.to)
        window.to = grid_start(period, grid_index(period, window.to));
    return range_is_empty(window) ? first_buckets(pass, rest, 1) : window;
}

static TimeRange window_of_buckets(const Pass *pass, TimeRange rest)
{
    enum { BUCKETS_IN_CACHE = 4096, BUCKETS_IN_HOUR = 64 };
    const Plan *plan = &pass->plan;
    double inputs = (double)plan->inputs.count;
    double affordable = (double)pass->memory / (double)sizeof(Bucket) / inputs;
    TimeRange window =
        first_buckets(pass, rest, MIN(MAX(BUCKETS_IN_CACHE / inputs, BUCKETS_IN_HOUR), affordable));

    TimeRange fitting = first_buckets(pass, rest, rows_in_memory(pass) / groups_at_once(pass));
    TimeRange chunks = reach(pass, rest, CHUNK_ROWS_USUAL * (double)pass->members.count);
    TimeRange spillable =
        first_buckets(pass, rest, 64 * rows_in_memory(pass) / groups_at_once(pass));
    if (plan->spec->fill == FILL_NONE) /* then there are no more rows than points either */
        fitting = range_hull(fitting, reach(pass, rest, rows_in_memory(pass)));
    window = range_intersect(window, range_hull(fitting, range_intersect(chunks, spillable)));
    if (plan->needs & NEED_RANKS && plan->exact_ranks) {
        double per_group = (double)pass->memory / 2 / sizeof(uint64_t) / inputs;
        window = range_intersect(window, reach(pass, rest, per_group * (double)pass->groups.count));
    }
    return round_to_buckets(pass, round_to_hours(pass, fit_to_cursors(pass, window), rest), rest);
}

TimeRange pass_next_window(const Pass *pass)
{
    int64_t points_from = pass->plan.points_from;
    TimeRange buckets = range_intersect(pass->rest, (TimeRange){NO_START, points_from});
    TimeRange points = range_intersect(pass->rest, (TimeRange){points_from, NO_END});
    if (pass_goes_backward(pass) ? range_is_empty(points) : !range_is_empty(buckets))
        return window_of_buckets(pass, buckets);
    return window_of_points(pass, points);
}
