/* How much a pass will read, judged from the extents, and so how long to make its windows. */
#include "tsdb/query/grid.h"
#include "tsdb/query/pass.h"

/* A window that gives each series fewer rows than a chunk has decodes that chunk again and again.
 */
enum { CHUNK_ROWS_USUAL = 360 };

static int compare_densities(const void *a, const void *b)
{
    const Density *left = a;
    const Density *right = b;
    return (left->range.from > right->range.from) - (left->range.from < right->range.from);
}

static void survey_shelf(Pass *pass, Shelf shelf, TimeRange range)
{
    double share =
        (double)pass->members.count / (double)MAX(pass->feed.report.measurement_series, 1);
    Extents extents = extents_within(&pass->feed.extents, shelf, range);
    for (size_t i = 0; i < extents.count; i++) {
        const Extent *extent = &extents.items[i];
        TimeRange part = range_intersect(extent->range, range);
        double fraction = (double)range_length(part) / (double)range_length(extent->range);
        vector_push(&pass->densities, (Density){part, (double)extent->rows * share * fraction});
    }
}

static double likely_rows(const Pass *pass)
{
    double likely = 0;
    for (size_t i = 0; i < pass->densities.count; i++)
        likely += pass->densities.items[i].rows;
    return likely;
}

static void advise_readers(Pass *pass)
{
    Store *store = pass->database->store;
    size_t budget = store_budget(store)->limit;
    double values = likely_rows(pass) * (double)pass->feed.stored_fields; /* about a byte each */
    for (size_t i = 0; i < LANE_COUNT; i++) {
        ShelfReader *reader = &pass->feed.lanes[i].reader;
        /* Dashboards ask again and again. What they read is kept, unless it would sweep the cache.
         */
        reader->recurs = values < (double)budget / 8;
        /* Each place holds a block, or on a cluster far more. */
        reader->keeps_places = reader->reads_most && pass->plan.spec->order != ORDER_SERIES &&
                               pass->memory >= 256 * KIB && !store_traits(store).shared;
    }
}

void pass_survey(Pass *pass)
{
    const Plan *plan = &pass->plan;
    TimeRange asked = plan->spec->reading == READ_LAST ? ALL_TIME : plan->range;
    pass->range = NO_TIME;
    for (size_t i = 0; pass->members.count && i < plan->pieces.count; i++) {
        const Piece *piece = &plan->pieces.items[i];
        pass->range = range_hull(pass->range, feed_stored_range(&pass->feed, piece, asked));
        survey_shelf(pass, SHELF_LIVE, piece_range(piece, asked));
        survey_shelf(pass, shelf_of_points(piece->tier.slot), piece_range(piece, asked));
        survey_shelf(pass, shelf_of_spans(piece->tier.slot), piece_range(piece, asked));
    }
    vector_sort(&pass->densities, compare_densities);
    advise_readers(pass);
    if (plan->spec->fill != FILL_NONE && plan->points_from == NO_END && pass->members.count) {
        /* Buckets that a tier shows start in the range. */
        int64_t width = plan->spec->every.unit == PERIOD_NONE || plan->spec->reading == READ_TIER
                            ? plan->chosen.width
                            : 1;
        pass->range.from = asked.from != NO_START ? time_ceil(asked.from, width) : pass->range.from;
        pass->range.to = asked.to != NO_END ? asked.to : pass->range.to;
    }
    pass->range = range_intersect(pass->range, asked);
}

/* ---- Windows ---- */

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

/* ---- An upper bound ---- */

static uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

/* The rows of the chunks that the pass will read, from their headers. */
static bool count_rows(Pass *pass, Shelf shelf, TimeRange range, uint64_t *rows)
{
    ShelfReader reader = pass->feed.lanes[LANE_LIVE].reader;
    reader.shelf = shelf;
    int result = 0;
    for (size_t i = 0; result == 0 && i < pass->members.count; i++) {
        Chunk chunk;
        shelf_seek(&reader, pass->members.items[i].series->id, range);
        while ((result = shelf_next(&reader, &chunk)) > 0)
            *rows += chunk.rows;
    }
    shelf_close(&reader);
    return result == 0;
}

/* Those of all series, unless it is quick to count the few that are selected. */
static uint64_t bound_shelf(Pass *pass, Shelf shelf, TimeRange range)
{
    enum { QUICK_SERIES = 16, QUICK_ROWS = 1 << 17 };
    Extents extents = extents_within(&pass->feed.extents, shelf, range);
    uint64_t all = 0;
    for (size_t i = 0; i < extents.count; i++)
        all += extents.items[i].rows;
    double likely = likely_rows(pass);
    uint64_t counted = 0;
    bool worth_counting = pass->plan.points_from != NO_END &&
                          (double)all > 4 * likely + CHUNK_ROWS_MAX && likely < QUICK_ROWS &&
                          pass->members.count <= QUICK_SERIES;
    return worth_counting && count_rows(pass, shelf, range, &counted) ? counted : all;
}

uint64_t pass_row_bound(Pass *pass)
{
    const Plan *plan = &pass->plan;
    if (range_is_empty(pass->range))
        return 0;
    if (plan->spec->reading == READ_LAST)
        return pass->members.count;
    uint64_t points = pass->feed.recent.len / ROW_HEADER;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        const Piece *piece = &plan->pieces.items[i];
        TimeRange range = piece_range(piece, plan->range);
        points += bound_shelf(pass, SHELF_LIVE, range) +
                  bound_shelf(pass, shelf_of_points(piece->tier.slot), range) +
                  bound_shelf(pass, shelf_of_spans(piece->tier.slot), range);
    }
    if (plan->points_from != NO_END)
        return points;

    uint64_t groups = 1;
    for (size_t i = 0; i < plan->keys.count; i++)
        groups = saturating_multiply(groups, plan->heading.tags[i].values + 1);
    uint64_t buckets = (uint64_t)grid_index(&plan->period, pass->range.to - 1) -
                       (uint64_t)grid_index(&plan->period, pass->range.from) + 1;
    uint64_t filled = saturating_multiply(MIN(groups, pass->members.count), buckets);
    return plan->spec->fill == FILL_NONE ? MIN(filled, points) : filled;
}

bool pass_is_light(const Pass *pass)
{
    /* The last bounds the work where the selected series are far denser than the rest. */
    enum { SERIES_MAX = 16, LIKELY_VALUES_MAX = 1 << 18, STORED_ROWS_MAX = 1 << 24 };
    uint64_t stored = 0;
    for (size_t i = 0; i < pass->feed.extents.count; i++)
        stored += pass->feed.extents.items[i].rows;
    return pass->members.count <= SERIES_MAX && stored <= STORED_ROWS_MAX &&
           likely_rows(pass) * (double)pass->plan.inputs.count <= LIKELY_VALUES_MAX;
}
