/* Rows that are points: all of them, or each series' newest values. */
#include "tsdb/query/pass.h"

typedef struct PointMaker {
    Visitor visitor;
    Pass *pass;
    uint32_t group;
    uint64_t rows;
} PointMaker;

static void set_column(Sorter *sorter, char *rows, size_t column, const Track *track, Times times)
{
    size_t size = sorter->row_size;
    size_t columns = sorter->columns;
    ValueType type = track->type;
    if (track->count == times.count && type != TYPE_STRING) {
        for (const Value *value = track->values, *end = value + track->count; value < end;
             value++, rows += size)
            sorter_set(sorter, rows, columns, column, (Datum){type, *value});
        return;
    }
    for (size_t i = 0, row = 0; i < track->count; i++, row++) {
        if (times.items[row] != track->times[i])
            row += times_before(times.items + row, times.count - row, track->times[i]);
        sorter_set(sorter, rows + row * size, columns, column, (Datum){type, track->values[i]});
    }
}

static uint32_t column_of(const Plan *plan, const Track *track)
{
    return (uint32_t)plan->inputs.items[plan->input_of[track->field]].first_output;
}

static void add_sparse_rows(Pass *pass, uint32_t group, const Frame *frame, size_t count)
{
    Keyed *order = ARENA_ARRAY(&pass->feed.arena, Keyed, count);
    for (size_t i = 0, at = 0; i < frame->count; i++)
        for (size_t j = 0; j < frame->tracks[i].count; j++)
            order[at++] = (Keyed){key_of_signed(frame->tracks[i].times[j]), i << 32 | j};
    keyed_sort(order, count);
    pass->placed.count = 0;
    for (size_t at = 0; at < count; at++) {
        const Track *track = &frame->tracks[order[at].item >> 32];
        Datum datum = {track->type, track->values[(uint32_t)order[at].item]};
        vector_push(&pass->placed, (PlacedDatum){column_of(&pass->plan, track), datum});
        if (at + 1 == count || order[at + 1].key != order[at].key) {
            sorter_add_sparse(&pass->sorter, signed_of_key(order[at].key), group, &pass->placed);
            pass->placed.count = 0;
        }
    }
}

static int add_rows(PointMaker *maker, const Frame *frame, Times times)
{
    Pass *pass = maker->pass;
    size_t values = 0;
    for (size_t i = 0; i < frame->count; i++)
        values += frame->tracks[i].count;
    if (sorter_prefers_sparse(&pass->sorter, times.count, values)) {
        add_sparse_rows(pass, maker->group, frame, values);
    } else {
        char *rows = sorter_add(&pass->sorter, times, maker->group);
        for (const Track *track = frame->tracks; track < frame->tracks + frame->count; track++)
            set_column(&pass->sorter, rows, column_of(&pass->plan, track), track, times);
    }
    maker->rows += times.count;
    return sorter_make_room(&pass->sorter);
}

/* Without the fields that are only tested. */
static Frame shown_part(const Plan *plan, const Frame *frame, Arena *arena)
{
    Frame shown = {ARENA_ARRAY(arena, Track, frame->count), 0};
    for (size_t i = 0; i < frame->count; i++)
        if (plan->inputs.items[plan->input_of[frame->tracks[i].field]].output_count)
            shown.tracks[shown.count++] = frame->tracks[i];
    return shown;
}

static int take_frames(Visitor *visitor, const Frame *points, const Frame *spans, int64_t width)
{
    (void)spans; /* raw has none */
    (void)width;
    PointMaker *maker = CONTAINER_OF(visitor, PointMaker, visitor);
    Pass *pass = maker->pass;
    const QuerySpec *spec = pass->plan.spec;
    Arena *arena = &pass->feed.arena;
    Frame frame = shown_part(&pass->plan, points, arena);
    Times rest = frame_times(&frame, arena);
    bool is_limited = spec->limit && spec->order != ORDER_NEWEST;
    if (spec->limit && !is_limited && rest.count > spec->limit)
        rest = (Times){rest.items + rest.count - spec->limit, spec->limit};
    size_t most = 1 + pass->memory / 8 / sorter_row_size(pass->sorter.columns);
    int result = 0;
    while (result == 0 && rest.count) {
        Times times = {rest.items, MIN(rest.count, most)};
        if (is_limited)
            times.count = MIN(times.count, spec->limit - maker->rows);
        Frame part = frame_slice(
            &frame, (TimeRange){times.items[0], times.items[times.count - 1] + 1}, arena);
        result = add_rows(maker, &part, times);
        if (result == 0 && is_limited && maker->rows == spec->limit)
            return 1;
        rest = (Times){rest.items + times.count, rest.count - times.count};
    }
    return result;
}

int pass_make_points(Pass *pass, uint32_t group, TimeRange window)
{
    PointMaker maker = {{NULL, take_frames}, pass, group, 0};
    pass->feed.finite_only = false;
    return feed_read(&pass->feed, pass_member(pass, pass->groups.starts[group]), window,
                     &maker.visitor);
}

int pass_make_last(Pass *pass, uint32_t group)
{
    const Plan *plan = &pass->plan;
    const Member *member = pass_member(pass, pass->groups.starts[group]);
    if (!range_contains(plan->range, member->newest))
        return 0;
    int result = feed_find_last(&pass->feed, member, ALL_TIME, false, pass->samples);
    bool found = false;
    for (size_t i = 0; i < plan->outputs.count; i++) {
        size_t input = plan->outputs.items[i].input;
        const Sample *sample = &pass->samples[input];
        pass->results[i] = (Datum){
            sample->time == NO_START ? TYPE_NONE : plan->inputs.items[input].type, sample->value};
        found |= sample->time != NO_START && i < plan->heading.column_count;
    }
    return result < 0 || !found ? result : pass_emit(pass, member->newest, group);
}
