/*
 * fill=: values for the fields that have no points in a bucket. `before` holds each field's results
 * in the latest bucket that had any, starting with one before the window, and `after` those in the
 * first one past the window.
 */
#include "tsdb/query/grid.h"
#include "tsdb/query/pass.h"

static void neighbours_reset(Neighbours *neighbours, const Plan *plan)
{
    if (!neighbours->indexes)
        *neighbours = (Neighbours){NEW_ARRAY(int64_t, plan->inputs.count),
                                   NEW_ARRAY(Datum, plan->outputs.count),
                                   NEW_ARRAY(Buffer, plan->outputs.count)};
    for (size_t i = 0; i < plan->inputs.count; i++)
        neighbours->indexes[i] = NO_START;
}

void neighbours_free(Neighbours *neighbours, const Plan *plan)
{
    for (size_t i = 0; neighbours->texts && i < plan->outputs.count; i++)
        buffer_free(&neighbours->texts[i]);
    free(neighbours->indexes);
    free(neighbours->results);
    free(neighbours->texts);
}

static void neighbours_keep(Neighbours *neighbours, size_t output, Datum datum)
{
    if (datum.type == TYPE_STRING) {
        buffer_assign(&neighbours->texts[output], value_text_stored(datum.value));
        datum.value.text = neighbours->texts[output].data;
    }
    neighbours->results[output] = datum;
}

/* Keeps the results of the fields whose index is that of the tally's one bucket. */
static int keep_results(Pass *pass, Neighbours *neighbours, const int64_t *indexes)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < pass->plan.outputs.count; i++) {
        const Output *output = &pass->plan.outputs.items[i];
        Bucket *bucket = &tally_buckets(&pass->tally, 0)[output->input];
        if (indexes[output->input] != pass->tally.first_index)
            continue;
        Datum datum = {TYPE_NONE, {0}};
        if (bucket->summary.count)
            result = aggregate_compute(&output->aggregate, bucket, &pass->tally.spill, &datum);
        neighbours_keep(neighbours, i, datum);
    }
    return result;
}

/* ---- Outside the window ---- */

static int find_indexes(Pass *pass, uint32_t group, TimeRange range, bool last, int64_t *indexes)
{
    int result = 0;
    for (size_t i = pass->groups.starts[group]; result == 0 && i < pass->groups.starts[group + 1];
         i++) {
        result = (last ? feed_find_last : feed_find_first)(&pass->feed, pass_member(pass, i), range,
                                                           false, pass->samples);
        for (size_t j = 0; j < pass->plan.inputs.count; j++) {
            const Sample *sample = &pass->samples[j];
            if (sample->time == NO_START)
                continue;
            int64_t index = grid_index(&pass->plan.period, time_floor(sample->time, sample->width));
            if (indexes[j] == NO_START || (last ? index > indexes[j] : index < indexes[j]))
                indexes[j] = index;
        }
    }
    return result;
}

/* For the fields that have no neighbour yet. */
static int find_neighbours(Pass *pass, uint32_t group, TimeRange range, Neighbours *neighbours)
{
    size_t count = pass->plan.inputs.count;
    int64_t *known = neighbours->indexes;
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += known[i] == NO_START;
    if (!missing || range_is_empty(range))
        return 0;
    int64_t *indexes = NEW_ARRAY(int64_t, count);
    for (size_t i = 0; i < count; i++)
        indexes[i] = NO_START;
    int result = find_indexes(pass, group, range, neighbours == &pass->before, indexes);
    for (size_t i = 0; i < count; i++) {
        indexes[i] = known[i] == NO_START ? indexes[i] : NO_START;
        known[i] = MAX(known[i], indexes[i]);
    }
    for (int64_t done = NO_START; result == 0;) {
        int64_t next = NO_END;
        for (size_t i = 0; i < count; i++)
            next = indexes[i] > done ? MIN(next, indexes[i]) : next;
        if (next == NO_END)
            break;
        result = pass_tally_bucket(pass, group, next, range);
        if (result == 0)
            result = keep_results(pass, neighbours, indexes);
        done = next;
    }
    free(indexes);
    return result;
}

int fill_prepare(Pass *pass, uint32_t group, int64_t first_index, int64_t stop_index)
{
    const Plan *plan = &pass->plan;
    Fill fill = plan->spec->fill;
    neighbours_reset(&pass->before, plan);
    neighbours_reset(&pass->after, plan);
    if (fill != FILL_PREVIOUS && fill != FILL_LINEAR)
        return 0;
    /* What is before `from` is looked at apart, since `from` may cut a bucket that is shown. */
    TimeRange earlier = {plan->range.from, grid_start(&plan->period, first_index)};
    TimeRange later = {grid_start(&plan->period, stop_index), plan->range.to};
    int result = find_neighbours(pass, group, earlier, &pass->before);
    if (result == 0)
        result =
            find_neighbours(pass, group, (TimeRange){NO_START, plan->range.from}, &pass->before);
    if (result == 0 && fill == FILL_LINEAR)
        result = find_neighbours(pass, group, later, &pass->after);
    return result;
}

/* ---- Inside the window ---- */

/* Sets `next` to an output's result in the next bucket that has any, and `index` to that one's. */
static int find_next(Pass *pass, size_t output, size_t position, int64_t *index, Datum *next)
{
    const Output *wanted = &pass->plan.outputs.items[output];
    size_t *ahead = &pass->lookahead[wanted->input];
    *ahead = tally_next(&pass->tally, MAX(*ahead, position));
    while (*ahead != NO_POSITION &&
           !tally_buckets(&pass->tally, *ahead)[wanted->input].summary.count)
        *ahead = tally_next(&pass->tally, *ahead + 1);
    if (*ahead == NO_POSITION) {
        *index = pass->after.indexes[wanted->input];
        *next = pass->after.results[output];
        return 0;
    }
    *index = pass->tally.first_index + (int64_t)*ahead;
    return aggregate_compute(&wanted->aggregate,
                             &tally_buckets(&pass->tally, *ahead)[wanted->input],
                             &pass->tally.spill, next);
}

static bool is_number(Datum datum)
{
    return datum.type == TYPE_FLOAT || datum.type == TYPE_INTEGER || datum.type == TYPE_UNSIGNED;
}

static int interpolate(Pass *pass, size_t output, size_t position, Datum *datum)
{
    int64_t from = pass->before.indexes[pass->plan.outputs.items[output].input];
    Datum start = pass->before.results[output];
    if (from == NO_START || !is_number(start))
        return 0;
    int64_t to;
    Datum end;
    int result = find_next(pass, output, position, &to, &end);
    if (result < 0 || to == NO_START || !is_number(end))
        return result;
    const Period *period = &pass->plan.period;
    int64_t origin = grid_start(period, from);
    long double share =
        (long double)range_length((TimeRange){origin, pass->tally.edges.items[position]}) /
        (long double)range_length((TimeRange){origin, grid_start(period, to)});
    long double low = value_as_double(start.type, start.value);
    *datum = (Datum){
        TYPE_FLOAT, {.real = (double)(low + (value_as_double(end.type, end.value) - low) * share)}};
    return 0;
}

static Datum filler_for(const Plan *plan, const Output *output)
{
    ValueType type = aggregate_type(&output->aggregate, plan->inputs.items[output->input].type);
    Datum filler = {plan->spec->filler_type, plan->spec->filler};
    if (type == TYPE_STRING || type == TYPE_BOOLEAN)
        filler.type = TYPE_NONE;
    else if (type == TYPE_FLOAT)
        filler = (Datum){TYPE_FLOAT, {.real = value_as_double(filler.type, filler.value)}};
    return filler;
}

static int fill_output(Pass *pass, size_t output, size_t position)
{
    const Output *wanted = &pass->plan.outputs.items[output];
    Datum *datum = &pass->results[output];
    switch (pass->plan.spec->fill) {
    case FILL_NUMBER:
        *datum = filler_for(&pass->plan, wanted);
        return 0;
    case FILL_PREVIOUS:
        if (pass->before.indexes[wanted->input] != NO_START)
            *datum = pass->before.results[output];
        return 0;
    case FILL_LINEAR:
        return interpolate(pass, output, position, datum);
    default:
        if (wanted->aggregate.kind->result == RESULT_COUNT)
            *datum = (Datum){TYPE_INTEGER, {0}};
        return 0;
    }
}

int fill_results(Pass *pass, size_t position)
{
    const Plan *plan = &pass->plan;
    const Bucket *buckets = tally_buckets(&pass->tally, position);
    if (!position)
        memset(pass->lookahead, 0, plan->inputs.count * sizeof *pass->lookahead);
    int result = 0;
    for (size_t i = 0; result == 0 && i < plan->outputs.count; i++) {
        size_t input = plan->outputs.items[i].input;
        if (buckets[input].summary.count) {
            pass->before.indexes[input] = pass->tally.first_index + (int64_t)position;
            neighbours_keep(&pass->before, i, pass->results[i]);
        } else {
            result = fill_output(pass, i, position);
        }
    }
    return result;
}
