#include "tsdb/query/pass.h"

static void add_results(Pass *pass, int64_t time, uint32_t group)
{
    Sorter *sorter = &pass->sorter;
    size_t columns = sorter->columns;
    PlacedData *placed = &pass->placed;
    placed->count = 0;
    for (uint32_t i = 0; i < columns && sorter_prefers_sparse(sorter, 1, placed->count); i++)
        if (pass->results[i].type != TYPE_NONE)
            vector_push(placed, (PlacedDatum){i, pass->results[i]});
    if (sorter_prefers_sparse(sorter, 1, placed->count)) {
        sorter_add_sparse(sorter, time, group, placed);
        return;
    }
    char *row = sorter_add(sorter, (Times){&time, 1}, group);
    for (size_t i = 0; i < columns; i++)
        sorter_set(sorter, row, columns, i, pass->results[i]);
}

int pass_emit(Pass *pass, int64_t time, uint32_t group)
{
    const TestList *tests = &pass->plan.result_tests;
    for (size_t i = 0; i < tests->count; i++) {
        int passes = test_passes(&tests->items[i], pass->results[tests->items[i].output]);
        if (passes <= 0)
            return passes;
    }
    add_results(pass, time, group);
    return sorter_make_room(&pass->sorter);
}

int pass_find_edge(Pass *pass, size_t start, size_t stop, TimeRange range, bool last, int64_t *time)
{
    *time = NO_START;
    pass->feed.finite_only = true;
    int result = 0;
    for (size_t i = start; result == 0 && i < stop && !range_is_empty(range); i++) {
        result = (last ? feed_find_last : feed_find_first)(&pass->feed, pass_member(pass, i), range,
                                                           true, pass->samples);
        for (size_t j = 0; j < pass->plan.inputs.count; j++) {
            const Sample *sample = &pass->samples[j];
            int64_t found =
                sample->time == NO_START ? NO_START : time_floor(sample->time, sample->width);
            if (sample->time != NO_START && range_contains(range, found)) {
                *time = found;
                range = last ? (TimeRange){found + 1, range.to} : (TimeRange){range.from, found};
            }
        }
    }
    return result;
}

/* Where the range is open, filling starts and ends with the selected series' own points. */
static int fit_range_to_points(Pass *pass)
{
    TimeRange asked = pass->plan.range;
    int64_t time = 0;
    int result = 0;
    if (asked.from == NO_START) {
        result = pass_find_edge(pass, 0, pass->members.count, pass->range, false, &time);
        pass->range.from = time == NO_START ? NO_END : time;
    }
    if (result == 0 && asked.to == NO_END) {
        result = pass_find_edge(pass, 0, pass->members.count, pass->range, true, &time);
        pass->range.to = time == NO_START ? NO_START : time + 1;
    }
    return result;
}

static int start(Pass *pass)
{
    const Plan *plan = &pass->plan;
    Store *store = pass->database->store;
    pass->started = true;
    int result = pass_make_groups(pass);
    pass_choose_memory(pass);
    pass->sorter = (Sorter){store, plan->heading.column_count, pass->memory,
                            plan->spec->order == ORDER_NEWEST, .limit = plan->spec->limit};
    tally_init(&pass->tally, &pass->feed, store, pass->memory);
    pass->samples = samples_new(plan);
    pass->results = NEW_ARRAY(Datum, plan->outputs.count);
    pass->lookahead = NEW_ARRAY(size_t, plan->inputs.count);
    pass->plan.heading.group_count = pass->groups.count;
    if (result == 0 && plan->spec->fill != FILL_NONE && plan->points_from == NO_END)
        result = fit_range_to_points(pass);
    pass->rest = pass->groups.count ? pass->range : NO_TIME;
    return result;
}

static int make_rows(Pass *pass, uint32_t group, TimeRange window)
{
    if (pass->plan.spec->reading == READ_LAST)
        return pass_make_last(pass, group);
    if (window.from >= pass->plan.points_from)
        return pass_make_points(pass, group, window);
    return pass_make_buckets(pass, group, window);
}

/* 1 if the sorter has been given another window, or 0 at the end. */
static int load_window(Pass *pass)
{
    Order order = pass->plan.spec->order;
    if (range_is_empty(pass->rest)) {
        if (order != ORDER_SERIES || range_is_empty(pass->range) ||
            pass->group + 1 >= pass->groups.count)
            return 0;
        pass->group++;
        pass->rest = pass->range;
    }
    TimeRange window = pass->plan.spec->reading == READ_LAST ? pass->rest : pass_next_window(pass);
    if (order == ORDER_NEWEST)
        pass->rest.to = window.from;
    else
        pass->rest.from = window.to;

    int result = order == ORDER_SERIES ? make_rows(pass, (uint32_t)pass->group, window) : 0;
    for (size_t i = 0; order != ORDER_SERIES && result == 0 && i < pass->groups.count; i++)
        result = make_rows(pass, pass->groups.visits[i], window);
    if (result == 0 && window.from < pass->plan.points_from)
        pass_skip_gap(pass);
    if (result == 0)
        result = sorter_start_reading(&pass->sorter);
    pass_account(pass);
    return result < 0 ? result : 1;
}

int pass_next(Pass *pass, Row *row)
{
    int result = pass->started ? 0 : start(pass);
    while (result >= 0 && (result = sorter_next(&pass->sorter, row)) == 0)
        if ((result = load_window(pass)) == 0)
            break;
    return result;
}

static void plan_free(Plan *plan)
{
    vector_free(&plan->pieces);
    vector_free(&plan->keys);
    vector_free(&plan->inputs);
    vector_free(&plan->outputs);
    vector_free(&plan->point_tests);
    vector_free(&plan->result_tests);
    arena_free(&plan->arena);
}

void pass_free(Pass *pass)
{
    counter_add(&pass->database->tsdb->figures.chunks_read, pass->feed.report.chunks);
    neighbours_free(&pass->before, &pass->plan);
    neighbours_free(&pass->after, &pass->plan);
    free(pass->lookahead);
    free(pass->dormant_until);
    free(pass->results);
    vector_free(&pass->placed);
    samples_free(&pass->plan, pass->samples);
    tally_free(&pass->tally);
    sorter_free(&pass->sorter);
    vector_free(&pass->densities);
    groups_free(&pass->groups);
    feed_free(&pass->feed);
    vector_free(&pass->members);
    plan_free(&pass->plan);
    catalog_release(pass->catalog);
    pass_refund(pass);
}
