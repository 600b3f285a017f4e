/* Rows that are buckets. */
#include "engine/base/cancel.h"
#include "tsdb/query/grid.h"
#include "tsdb/query/pass.h"

int pass_tally(Pass *pass, uint32_t group, int64_t first_index, size_t count, TimeRange range)
{
    tally_start(&pass->tally, first_index, count);
    int result = 0;
    for (size_t i = pass->groups.starts[group]; result == 0 && i < pass->groups.starts[group + 1];
         i++)
        result = tally_add(&pass->tally, pass_member(pass, i), range);
    return result;
}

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
    int64_t first = grid_index(&plan->period, window.from);
    size_t count = (size_t)(grid_index(&plan->period, window.to - 1) - first) + 1;
    bool fills = plan->spec->fill != FILL_NONE;
    pass->feed.finite_only = true;
    int result = fills ? fill_prepare(pass, group, first, first + (int64_t)count) : 0;
    if (result == 0)
        result = pass_tally(pass, group, first, count,
                            range_intersect(plan->range, (TimeRange){NO_START, plan->points_from}));
    pass->found_points |= fills || pass->tally.touched_stop;

    size_t stop = fills ? count : pass->tally.touched_stop;
    for (size_t position = fills ? 0 : pass->tally.touched_start; result == 0 && position < stop;
         position++) {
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
