/* Rows that are buckets. */
#include "engine/base/cancel.h"
#include "tsdb/query/grid.h"
#include "tsdb/query/pass.h"

int pass_tally_bucket(Pass *pass, uint32_t group, int64_t index, TimeRange range)
{
    tally_start(&pass->tally, index, 1);
    int result = 0;
    for (size_t i = pass->groups.starts[group]; result == 0 && i < pass->groups.starts[group + 1];
         i++)
        result = tally_add(&pass->tally, pass_member(pass, i), range);
    return result;
}

/* ---- Passing over series, and times, that have no points ---- */

static TimeRange buckets_within(const Pass *pass, TimeRange range)
{
    return range_intersect(range, (TimeRange){NO_START, pass->plan.points_from});
}

static bool is_dormant(const Pass *pass, size_t position, TimeRange window)
{
    if (!pass->dormant_until)
        return false;
    int64_t time = pass->dormant_until[position];
    return pass_goes_backward(pass) ? time < window.from : time >= window.to;
}

static int note_dormant(Pass *pass, size_t position)
{
    bool backward = pass_goes_backward(pass);
    TimeRange rest = buckets_within(pass, pass->rest);
    if (range_is_empty(rest))
        return 0;
    if (!pass->dormant_until) {
        pass->dormant_until = NEW_ARRAY(int64_t, pass->members.count);
        for (size_t i = 0; i < pass->members.count; i++)
            pass->dormant_until[i] = backward ? NO_END : NO_START;
    }
    int64_t time;
    int result = pass_find_edge(pass, position, position + 1, rest, backward, &time);
    pass->dormant_until[position] = time == NO_START && !backward ? NO_END : time;
    return result;
}

void pass_skip_gap(Pass *pass)
{
    const Plan *plan = &pass->plan;
    TimeRange rest = buckets_within(pass, pass->rest);
    if (!pass->dormant_until || plan->spec->fill != FILL_NONE || range_is_empty(rest))
        return;
    bool one_group = plan->spec->order == ORDER_SERIES;
    size_t stop = one_group ? pass->groups.starts[pass->group + 1] : pass->members.count;
    TimeRange waking = NO_TIME;
    for (size_t i = one_group ? pass->groups.starts[pass->group] : 0; i < stop; i++)
        waking = range_hull(waking, (TimeRange){pass->dormant_until[i], pass->dormant_until[i]});
    const Period *period = &plan->period;
    if (pass_goes_backward(pass) && waking.to < rest.to)
        pass->rest.to = waking.to == NO_START
                            ? NO_START
                            : MIN(rest.to, grid_start(period, grid_index(period, waking.to) + 1));
    else if (!pass_goes_backward(pass) && waking.from > rest.from)
        pass->rest.from = waking.from == NO_END
                              ? rest.to
                              : MAX(rest.from, grid_start(period, grid_index(period, waking.from)));
}

static bool is_group_dormant(const Pass *pass, uint32_t group, TimeRange window)
{
    for (size_t i = pass->groups.starts[group]; i < pass->groups.starts[group + 1]; i++)
        if (!is_dormant(pass, i, window))
            return false;
    return true;
}

static int tally_window(Pass *pass, uint32_t group, TimeRange window)
{
    int result = 0;
    for (size_t i = pass->groups.starts[group]; result == 0 && i < pass->groups.starts[group + 1];
         i++) {
        if (is_dormant(pass, i, window))
            continue;
        uint64_t parts = pass->tally.parts;
        result =
            tally_add(&pass->tally, pass_member(pass, i), buckets_within(pass, pass->plan.range));
        if (result == 0 && pass->tally.parts == parts)
            result = note_dormant(pass, i);
    }
    return result;
}

/* ---- Rows ---- */

/* 1 if a column has something in this bucket, else 0. */
static int compute_results(Pass *pass, size_t position)
{
    const Plan *plan = &pass->plan;
    Bucket *buckets = tally_buckets(&pass->tally, position);
    bool found = false;
    for (size_t i = 0; i < plan->outputs.count; i++) {
        const Output *output = &plan->outputs.items[i];
        pass->results[i].type = TYPE_NONE;
        if (!buckets[output->input].summary.count)
            continue;
        found |= i < plan->heading.column_count;
        int result = aggregate_compute(&output->aggregate, &buckets[output->input],
                                       &pass->tally.spill, &pass->results[i]);
        if (result < 0)
            return result;
    }
    return found;
}

/* The one bucket of every=all is at the start of the range asked for, or else of the data. */
static int64_t time_of_bucket(const Pass *pass, size_t position)
{
    if (pass->plan.period.unit != PERIOD_ALL)
        return pass->tally.edges.items[position];
    return pass->plan.range.from != NO_START ? pass->plan.range.from : pass->range.from;
}

int pass_make_buckets(Pass *pass, uint32_t group, TimeRange window)
{
    const Plan *plan = &pass->plan;
    bool fills = plan->spec->fill != FILL_NONE;
    if (!fills && is_group_dormant(pass, group, window))
        return 0;
    int64_t first = grid_index(&plan->period, window.from);
    size_t count = (size_t)(grid_index(&plan->period, window.to - 1) - first) + 1;
    pass->feed.finite_only = true;
    int result = fills ? fill_prepare(pass, group, first, first + (int64_t)count) : 0;
    tally_start(&pass->tally, first, count);
    if (result == 0)
        result = tally_window(pass, group, window);

    for (size_t position = 0; result == 0 && position < count; position++) {
        if (!fills && (position = tally_next(&pass->tally, position)) == NO_POSITION)
            break;
        result = compute_results(pass, position);
        if (result >= 0 && fills)
            result = fill_results(pass, position);
        else if (result == 0)
            continue;
        if (result >= 0)
            result = pass_emit(pass, time_of_bucket(pass, position), group);
    }
    return result < 0 ? result : cancel_check();
}
