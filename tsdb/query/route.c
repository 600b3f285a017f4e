/* Which tier answers for which stretch of time, and in what buckets. */
#include "engine/base/error.h"
#include "tsdb/query/grid.h"
#include "tsdb/query/plan.h"

/* What auto/ allows a series, counting raw as one point a second. */
enum { AUTO_BUCKETS_MAX = 50000 };

typedef struct Router {
    Plan *plan;
    const Settings *settings;
    const Measurement *measurement;
    int64_t now;
    TimeRange stored; /* in any tier, within the range asked */
} Router;

static int64_t complete_from(const Router *router, const Tier *tier)
{
    return MAX(tier_horizon(tier, router->now), router->measurement->complete_from[tier->slot]);
}

static bool has_data(const Router *router, const Tier *tier, TimeRange range)
{
    return !range_is_empty(measurement_range(router->measurement, tier, range));
}

/* Pieces are added from the latest back. */
static void prepend(Plan *plan, const Tier *tier, TimeRange range)
{
    if (!range_is_empty(range))
        vector_insert(&plan->pieces, 0, ((Piece){*tier, range}));
}

/* The next tier to fall back on that has something before `time`: the finest of those that
 * are made of whole buckets of `tier`, or else the coarsest of those that it is made of. */
static const Tier *fallback_for(const Router *router, const Tier *tier, int64_t time)
{
    const Settings *settings = router->settings;
    const Tier *finer = NULL;
    for (const Tier *other = settings->tiers; other < settings->tiers + settings->tier_count;
         other++) {
        TimeRange earlier = {tier_horizon(other, router->now), time};
        if (complete_from(router, other) >= time || !has_data(router, other, earlier))
            continue;
        if (other->width % tier->width == 0)
            return other;
        if (tier->width % other->width == 0)
            finer = other;
    }
    return finer;
}

/* Covers the time before `to` with `tier`, and with others where it has expired. */
static void route_with_fallbacks(Router *router, const Tier *tier, int64_t to)
{
    for (;;) {
        int64_t complete = complete_from(router, tier);
        const Tier *next = fallback_for(router, tier, complete);
        if (!next) {
            prepend(router->plan, tier, (TimeRange){tier_horizon(tier, router->now), to});
            return;
        }
        int64_t from = time_ceil(complete, MAX(next->width, tier->width));
        prepend(router->plan, tier, (TimeRange){from, to});
        to = MIN(to, from);
        tier = next;
    }
}

/* A range that starts inside the coarse bucket where `tier` becomes complete needs no fallback. */
static void route_from(Router *router, const Tier *tier, int64_t to)
{
    Plan *plan = router->plan;
    if (plan->spec->reading != READ_LAST && plan->range.from >= complete_from(router, tier))
        prepend(plan, tier, (TimeRange){tier_horizon(tier, router->now), to});
    else
        route_with_fallbacks(router, tier, to);
}

/* ---- auto/ ---- */

static const Tier *finest_for_range(const Router *router)
{
    TimeRange asked = router->plan->range;
    TimeRange range = router->stored;
    if (asked.from != NO_START)
        range = (TimeRange){asked.from, MAX(router->now, range.to)};
    if (asked.to != NO_END)
        range.to = asked.to;
    const Settings *settings = router->settings;
    const Tier *tier = settings->tiers;
    while (tier + 1 < settings->tiers + settings->tier_count &&
           (double)range_length(range) >
               (double)MAX(tier->width, NANOS_PER_SECOND) * AUTO_BUCKETS_MAX)
        tier++;
    return tier;
}

/* How many of the tests are of points; the others are of results. */
static size_t count_point_tests(const Router *router)
{
    const QuerySpec *spec = router->plan->spec;
    size_t count = 0;
    for (size_t i = 0; i < spec->where_count; i++)
        count += measurement_find_field(router->measurement, spec->wheres[i].column) != NULL;
    return count;
}

static const Tier *coarsest_for_period(const Router *router)
{
    const Settings *settings = router->settings;
    const Tier *tier =
        count_point_tests(router) ? settings->tiers : &settings->tiers[settings->tier_count - 1];
    TimeRange asked = router->plan->range;
    while (tier > settings->tiers &&
           (!grid_fits(&router->plan->spec->every, tier->width, router->stored) ||
            time_ceil(asked.from, tier->width) >= time_floor(asked.to, tier->width)))
        tier--;
    return tier;
}

/* The coarsest tier that can cut a bucket of `tier` at `edge`, or else the finest that has it. */
static const Tier *tier_for_edge(const Router *router, const Tier *tier, int64_t edge)
{
    const Tier *best = tier;
    for (const Tier *other = tier;
         time_floor(edge, best->width) != edge && other-- > router->settings->tiers;)
        if (tier->width % other->width == 0 &&
            complete_from(router, other) <= time_floor(edge, tier->width))
            best = other;
    return best;
}

/* Where the range cuts a bucket of `tier`, a finer tier answers for that bucket. */
static void route_with_edges(Router *router, const Tier *tier)
{
    Plan *plan = router->plan;
    int64_t whole_from = time_ceil(plan->range.from, tier->width);
    int64_t whole_to = time_floor(plan->range.to, tier->width);
    prepend(plan, tier_for_edge(router, tier, plan->range.to), (TimeRange){whole_to, NO_END});
    const Tier *first = tier_for_edge(router, tier, plan->range.from);
    if (first == tier || complete_from(router, tier) > whole_from) {
        route_from(router, tier, whole_to);
        return;
    }
    int64_t cut_from = time_floor(plan->range.from, tier->width);
    prepend(plan, tier, (TimeRange){whole_from, whole_to});
    prepend(plan, first, (TimeRange){cut_from, whole_from});
    route_with_fallbacks(router, tier, cut_from);
}

static Period period_of(int64_t width)
{
    return (Period){PERIOD_NANOSECONDS, MAX(width, NANOS_PER_SECOND), NULL};
}

static void route_auto(Router *router, const Tier *tier)
{
    Plan *plan = router->plan;
    const QuerySpec *spec = plan->spec;
    plan->names_aggregates = spec->aggregate_count > 0;
    if (spec->every.unit != PERIOD_NONE) {
        tier = coarsest_for_period(router);
        plan->chosen = *tier;
        route_with_edges(router, tier);
        return;
    }
    tier = tier ? tier : finest_for_range(router);
    plan->chosen = *tier;
    route_from(router, tier, NO_END);
    plan->period = period_of(tier->width);
    if (tier->width > 1 || spec->aggregate_count || spec->grouped ||
        count_point_tests(router) < spec->where_count)
        return;
    /* Raw points, after the means of the tiers that fill in. */
    size_t count = plan->pieces.count;
    plan->points_from = count > 1 ? plan->pieces.items[count - 1].range.from : NO_START;
    if (count > 1)
        plan->period = period_of(plan->pieces.items[count - 2].tier.width);
}

/* ---- One tier ---- */

static int route_tier(Router *router, const Tier *tier)
{
    Plan *plan = router->plan;
    const QuerySpec *spec = plan->spec;
    plan->chosen = *tier;
    prepend(plan, tier, (TimeRange){tier_horizon(tier, router->now), NO_END});
    if (!grid_fits(&spec->every, tier->width, router->stored))
        return error_set(EINVAL,
                         "every= does not fall on whole buckets of %s; use a finer tier, or auto/",
                         tier->name);
    bool is_raw = tier->width == 1;
    if (spec->every.unit == PERIOD_NONE && is_raw && !spec->aggregate_count && !spec->grouped)
        plan->points_from = NO_START;
    else if (spec->every.unit == PERIOD_NONE)
        plan->period = is_raw ? (Period){.unit = PERIOD_ALL} : period_of(tier->width);
    plan->names_aggregates = plan->points_from == NO_END;
    return 0;
}

static int route_last(Router *router)
{
    Plan *plan = router->plan;
    const QuerySpec *spec = plan->spec;
    if (spec->every.unit != PERIOD_NONE || spec->aggregate_count || spec->grouped)
        return error_set(EINVAL,
                         "last/ has one row a series, so every=, agg= and by= do not apply; "
                         "use auto/ with agg=last");
    plan->chosen = router->settings->tiers[0];
    plan->points_from = NO_START;
    route_from(router, router->settings->tiers, NO_END);
    return 0;
}

static int check_route(const Router *router)
{
    Plan *plan = router->plan;
    const QuerySpec *spec = plan->spec;
    const Tier *rollup = plan->chosen.width > 1 ? &plan->chosen : NULL;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        const Piece *piece = &plan->pieces.items[i];
        if (piece->tier.width > 1 &&
            has_data(router, &piece->tier, piece_range(piece, plan->range)))
            rollup = &piece->tier;
    }
    plan->exact_ranks = !rollup;
    if (rollup && spec->reading != READ_LAST && count_point_tests(router))
        return error_set(EINVAL,
                         "where=FIELD tests raw points, and this reads the tier %s; use raw/, or "
                         "test a result, as in where=FIELD_max>90",
                         rollup->name);
    if (spec->fill != FILL_NONE && plan->points_from != NO_END && spec->reading != READ_AUTO)
        return error_set(EINVAL, "fill= fills empty buckets; add every=");
    if (spec->follow && (plan->period.unit == PERIOD_ALL || spec->order == ORDER_NEWEST))
        return error_set(EINVAL,
                         "follow=yes goes forward without end, so it needs buckets that end "
                         "(every=) and cannot have order=newest");
    return 0;
}

int plan_route(Plan *plan, const Settings *settings, const Measurement *measurement, int64_t now,
               const Tier *tier)
{
    Router router = {plan, settings, measurement, now, NO_TIME};
    for (size_t i = 0; i < settings->tier_count; i++) {
        const Tier *other = &settings->tiers[i];
        TimeRange retained = {MAX(tier_horizon(other, now), plan->range.from), plan->range.to};
        router.stored = range_hull(router.stored, measurement_range(measurement, other, retained));
    }
    plan->period = plan->spec->every;
    plan->points_from = NO_END;
    int result = 0;
    if (plan->spec->reading == READ_AUTO) {
        route_auto(&router, tier);
    } else if (plan->spec->reading == READ_LAST) {
        result = route_last(&router);
    } else {
        result = settings_select_tier(settings, plan->spec->tier, &tier);
        if (result == 0)
            result = route_tier(&router, tier);
    }
    return result < 0 ? result : check_route(&router);
}
