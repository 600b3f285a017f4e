/* How much a pass will read, judged from the extents. */
#include "tsdb/query/grid.h"
#include "tsdb/query/pass.h"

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
    /* A few milliseconds. The last bounds the work where the selected series are far denser than
     * the rest. */
    enum { SEEKS_MAX = 1024, LIKELY_VALUES_MAX = 1 << 21, STORED_ROWS_MAX = 1 << 24 };
    size_t seeks = pass->members.count * MAX(pass->densities.count, 1);
    uint64_t stored = 0;
    for (size_t i = 0; i < pass->feed.extents.count; i++)
        stored += pass->feed.extents.items[i].rows;
    return seeks <= SEEKS_MAX && stored <= STORED_ROWS_MAX &&
           likely_rows(pass) * (double)pass->plan.inputs.count <= LIKELY_VALUES_MAX;
}
