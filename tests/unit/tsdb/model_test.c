/*
 * Random writes (late, dense, overwriting), deletes, removals, expiry, upkeep and reopening, with
 * random queries of every tier checked against the model. The store is small enough for queries to
 * take many windows and to spill.
 */
#include "tests/unit/random.h"
#include "tests/unit/tsdb/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { ALL_SERIES = (1 << MODEL_SERIES) - 1, ALL_FIELDS = (1 << MODEL_FIELDS) - 1 };

typedef struct Trial {
    Rig rig;
    SeriesModel model;
    Random random;
    uint64_t seed;
    bool may_be_sealed;
    bool lost_raw; /* tiers may differ from raw */
    size_t heartbeats;
    size_t rows_checked;
    /* What a selector points to. */
    Slice hosts[MODEL_SERIES];
    TagFilter filter;
    Slice field;
} Trial;

static uint64_t below(Trial *trial, uint64_t bound)
{
    return random_below(&trial->random, bound);
}

static bool one_in(Trial *trial, uint64_t odds)
{
    return random_one_in(&trial->random, odds);
}

/* Mostly in the last few hours, but reaching over several partitions. */
static int64_t random_time(Trial *trial)
{
    static const int64_t reaches[] = {MINUTES(10), HOURS(3), HOURS(3), DAYS(1), DAYS(20)};
    static const int64_t grains[] = {1, SECONDS(1), SECONDS(10), MINUTES(1), HOURS(1)};
    int64_t time =
        trial->model.now - (int64_t)below(trial, reaches[below(trial, COUNT_OF(reaches))]);
    return time_floor(time, grains[below(trial, COUNT_OF(grains))]);
}

static TimeRange random_range(Trial *trial)
{
    int64_t a = random_time(trial);
    int64_t b = random_time(trial);
    return (TimeRange){one_in(trial, 4) ? NO_START : MIN(a, b),
                       one_in(trial, 4) ? NO_END : MAX(a, b)};
}

static Selector selector_of(Trial *trial, unsigned series, TimeRange range)
{
    trial->filter =
        (TagFilter){SLICE("host"), one_in(trial, 2) ? TAG_IS : TAG_IS_NOT, trial->hosts, 0, NULL};
    for (size_t i = 0; i < MODEL_SERIES; i++)
        if ((series >> i & 1) == (trial->filter.test == TAG_IS))
            trial->hosts[trial->filter.value_count++] = slice_of(model_hosts[i]);
    return (Selector){MEASUREMENT, &trial->filter, series != ALL_SERIES, &trial->field, 0, range};
}

static unsigned random_series(Trial *trial)
{
    return one_in(trial, 2) ? ALL_SERIES : 1 + (unsigned)below(trial, ALL_SERIES);
}

/* ---- Changes ---- */

static double random_value(Trial *trial, size_t field, int64_t time)
{
    if (field == FIELD_COUNTER)
        return (double)(time / SECONDS(1) % 5000 * 3 + (int64_t)below(trial, 2));
    if (field == FIELD_DECIMAL)
        return (double)((int64_t)below(trial, 2000) - 500) / 100;
    if (field == FIELD_TEXT)
        return (double)(100 + below(trial, 900));
    return one_in(trial, 200) ? INFINITY : 50 + (double)random_next(&trial->random) / 1e18;
}

static void write_point(Trial *trial, size_t series, unsigned fields, int64_t time)
{
    Tag tags[] = {{SLICE("zone"), slice_of(model_zones[series % MODEL_ZONES])},
                  {SLICE("host"), slice_of(model_hosts[series])}};
    PointField given[MODEL_FIELDS];
    double values[MODEL_FIELDS];
    char text[16];
    Point point = {MEASUREMENT, tags, COUNT_OF(tags), given, 0, true, time};
    for (size_t i = 0; i < MODEL_FIELDS; i++) {
        values[i] = random_value(trial, i, time);
        PointField field = {
            slice_of(model_field_names[i]), model_field_types[i], {.real = values[i]}, {0}};
        if (i == FIELD_COUNTER)
            field.value.integer = (int64_t)values[i];
        if (i == FIELD_TEXT)
            field.text = (Slice){text, (size_t)snprintf(text, sizeof text, "%.0f", values[i])};
        if (fields >> i & 1)
            given[point.field_count++] = field;
    }
    ingest_recall(trial->rig.ingest, tags[1].value);
    int result = ingest_add(trial->rig.ingest, &point);

    int64_t longest = 0;
    for (size_t i = 0; i < MODEL_TIERS; i++)
        longest = MAX(longest, trial->model.retentions[i]);
    if (time < trial->model.now - longest)
        assert_refused(result, ERANGE, "older than the retention of every tier");
    else if (result != -EPERM || !trial->may_be_sealed)
        assert_ok(result);
    for (size_t i = 0; result == 0 && i < MODEL_FIELDS; i++)
        if (fields >> i & 1)
            series_model_put(&trial->model, series, i, time, values[i]);
}

static void write_points(Trial *trial)
{
    static const int64_t steps[] = {SECONDS(1) / 4, SECONDS(2), SECONDS(10),
                                    SECONDS(10),    MINUTES(7), -SECONDS(10)};
    int64_t step = steps[below(trial, COUNT_OF(steps))];
    int64_t time = random_time(trial);
    unsigned series = one_in(trial, 3) ? random_series(trial) : 1U << below(trial, MODEL_SERIES);
    unsigned fields = one_in(trial, 3) ? (unsigned)below(trial, ALL_FIELDS + 1) : ALL_FIELDS;
    for (size_t left = 1 + below(trial, one_in(trial, 3) ? 800 : 10); left; left--, time += step) {
        for (size_t i = 0; i < MODEL_SERIES; i++)
            if (series >> i & 1)
                write_point(trial, i, fields ? fields : 1 + (unsigned)below(trial, ALL_FIELDS),
                            time);
        if (one_in(trial, 100))
            rig_commit(&trial->rig);
    }
    rig_commit(&trial->rig);
}

static void delete_points(Trial *trial)
{
    unsigned series = random_series(trial);
    size_t field = below(trial, 3 * MODEL_FIELDS);
    TimeRange range = random_range(trial);
    Selector selector =
        selector_of(trial, series, one_in(trial, 2) ? range : range_of_buckets(range, HOURS(1)));
    trial->field = slice_of(model_field_names[field % MODEL_FIELDS]);
    selector.field_count = field < MODEL_FIELDS;
    int result = database_delete(trial->rig.database, &selector);
    bool cuts_bucket = !range_covers(selector.range, range_of_buckets(selector.range, HOURS(1))) ||
                       !range_covers(range_of_buckets(selector.range, HOURS(1)), selector.range);
    if (result == -EINVAL && trial->may_be_sealed && cuts_bucket) {
        assert_refused(result, EINVAL, "cuts a");
        return;
    }
    assert_ok(result);
    series_model_remove(&trial->model, series, selector.field_count ? 1U << field : ALL_FIELDS, ~0U,
                        selector.range);
}

static void remove_points(Trial *trial)
{
    unsigned series = random_series(trial);
    size_t tier = below(trial, MODEL_TIERS);
    Selector selector = selector_of(trial, series, random_range(trial));
    assert_ok(database_remove(trial->rig.database, slice_of(model_tier_names[tier]), &selector));
    series_model_remove(&trial->model, series, ALL_FIELDS, 1U << tier,
                        series_model_shown(&trial->model, tier, selector.range));
    trial->may_be_sealed = trial->lost_raw = true;
}

static void shorten_retention(Trial *trial)
{
    static const int64_t retentions[] = {MINUTES(90), HOURS(5), DAYS(2), DAYS(9)};
    size_t tier = one_in(trial, 2) ? 0 : below(trial, MODEL_TIERS);
    int64_t *retention = &trial->model.retentions[tier];
    int64_t chosen = retentions[below(trial, COUNT_OF(retentions))];
    *retention = MIN(*retention, chosen);
    rig_set_retention(&trial->rig, model_tier_names[tier], *retention);
    trial->may_be_sealed = trial->lost_raw = true;
}

/* Keeps every series and field in being, as the model assumes: each beat is past every seal. */
static void write_heartbeat(Trial *trial)
{
    for (size_t i = 0; i < MODEL_SERIES; i++)
        write_point(trial, i, ALL_FIELDS, RIG_START + DAYS(400) + HOURS(trial->heartbeats++));
    rig_commit(&trial->rig);
}

static void change(Trial *trial, bool destructive)
{
    Rig *rig = &trial->rig;
    uint64_t choice = below(trial, 100);
    if (choice < 55) {
        write_points(trial);
    } else if (choice < 65) {
        rig_advance(rig, (int64_t)below(trial, one_in(trial, 5) ? DAYS(3) : HOURS(2)));
        trial->model.now = rig_now(rig);
    } else if (choice < 75) {
        rig_settle(rig);
    } else if (choice < 87) {
        assert_ok((choice < 82   ? database_flush
                   : choice < 84 ? database_compact
                                 : database_expire)(rig->database));
    } else if (choice < 91) {
        assert_ok(store_sync(rig->store));
        rig_reopen(rig, one_in(trial, 2));
    } else if (choice < 94) {
        delete_points(trial);
        write_heartbeat(trial);
    } else if (destructive) {
        (choice < 97 ? remove_points : shorten_retention)(trial);
        write_heartbeat(trial);
    }
}

/* ---- Queries ---- */

static size_t find_name(Slice name, const char *const *names)
{
    size_t position = 0;
    while (!slice_is(name, names[position]))
        position++;
    return position;
}

static double number_in(const Row *row, size_t column)
{
    if (row->types[column] == TYPE_NONE)
        return NAN;
    if (row->types[column] != TYPE_STRING)
        return value_as_double(row->types[column], row->values[column]);
    char text[16] = {0};
    memcpy(text, value_text(row->values[column]).data,
           MIN(value_text(row->values[column]).len, 15));
    return strtod(text, NULL);
}

static void check_row(Trial *trial, const ModelQuery *asked, bool exact_ranks, const Query *query,
                      const Row *row, const ModelRow *expected)
{
    Slice tags[2];
    query_group_tags(query, row->group, tags);
    size_t group =
        asked->zones == 1 ? 0 : find_name(tags[0], asked->zones ? model_zones : model_hosts);
    if (group != expected->group || (asked->every != NO_END && row->time != expected->time))
        fail_test("seed %" PRIu64 ": row %" PRId64 " of group %zu, not %" PRId64 " of %zu",
                  trial->seed, row->time, group, expected->time, expected->group);
    for (size_t i = 0; i < MAX(asked->aggregate_count, 1); i++) {
        const char *name = asked->every ? asked->aggregates[i].name : "the point";
        double actual = number_in(row, i);
        double wanted = expected->values[i];
        double tolerance = !asked->every ? 0 : 1e-9 * (1 + fabs(wanted));
        if (*name == 'p' && !exact_ranks) /* a line between two estimates may pass through 0 */
            tolerance +=
                asked->fill == FILL_LINEAR ? 0.01 * (fabs(wanted) + 15) : 0.01 * fabs(wanted);
        if (isnan(actual) != isnan(wanted) ||
            (actual != wanted && fabs(actual - wanted) > tolerance))
            fail_test("seed %" PRIu64 ": %s at %" PRId64 " in %s is %.17g, not %.17g", trial->seed,
                      name, row->time, model_tier_names[asked->tier], actual, wanted);
    }
    trial->rows_checked++;
}

static void check_answer(Trial *trial, const ModelQuery *asked, const QuerySpec *spec)
{
    ModelRows expected = {0};
    series_model_answer(&trial->model, asked, &expected);
    Query *query;
    assert_ok(query_open(trial->rig.database, spec, &query));
    assert_true(query_row_bound(query) >= expected.count);
    Row row;
    size_t count = 0;
    for (int state;; count++) {
        assert_ok(state = query_next(query, &row));
        if (state == QUERY_END || count == expected.count) {
            if (state != QUERY_END || count != expected.count)
                fail_test("seed %" PRIu64 ": %s rows than %zu", trial->seed,
                          state == QUERY_END ? "fewer" : "more", expected.count);
            break;
        }
        check_row(trial, asked, slice_is(spec->tier, RAW_TIER), query, &row,
                  &expected.items[count]);
    }
    query_close(query);
    vector_free(&expected);
}

static void choose_buckets(Trial *trial, ModelQuery *asked)
{
    static const int64_t periods[] = {SECONDS(7), MINUTES(1), MINUTES(5), MINUTES(90),
                                      HOURS(1),   DAYS(1),    NO_END};
    do
        asked->every = periods[below(trial, COUNT_OF(periods))];
    while (asked->every != NO_END && asked->every % model_tier_widths[asked->tier]);
    asked->zones = below(trial, MODEL_ZONES + 1);
    if (asked->every == NO_END || asked->field == FIELD_TEXT || !one_in(trial, 3))
        return;
    asked->fill = (Fill)(FILL_NULL + below(trial, 4));
    asked->range.from = time_floor(random_time(trial), asked->every);
    asked->range.to = asked->range.from + (int64_t)below(trial, 300) * asked->every;
}

static void check_query(Trial *trial)
{
    static const char *const lists[] = {"count,sum,mean,min,max,last",
                                        "first,last,stddev,p50,p99,p10", "increase,rate,count"};
    ModelQuery asked = {
        below(trial, MODEL_TIERS),       random_series(trial),
        below(trial, MODEL_FIELDS),      random_range(trial),
        .order = (Order)below(trial, 3), .limit = one_in(trial, 5) ? 1 + below(trial, 500) : 0};
    if (asked.tier || one_in(trial, 2))
        choose_buckets(trial, &asked);
    const char *list =
        asked.field == FIELD_TEXT ? "count,first,last" : lists[below(trial, COUNT_OF(lists))];
    /* With every=, auto/ must agree with raw, whichever tiers it reads. */
    bool automatic = !asked.tier && asked.every && !trial->lost_raw && one_in(trial, 2);
    QuerySpec spec =
        rig_spec(automatic ? "auto" : model_tier_names[asked.tier], asked.every ? list : "");
    asked.aggregates = spec.aggregates;
    asked.aggregate_count = spec.aggregate_count;
    asked.filtered = !asked.tier && asked.field != FIELD_TEXT && one_in(trial, 4);
    asked.threshold = random_value(trial, asked.field, random_time(trial));

    trial->field = slice_of(model_field_names[asked.field]);
    spec.selector = selector_of(trial, asked.series, asked.range);
    spec.selector.field_count = 1;
    Where where = {trial->field, COMPARE_GREATER,           SLICE_EMPTY,
                   TYPE_FLOAT,   {.real = asked.threshold}, NULL};
    spec.wheres = &where;
    spec.where_count = asked.filtered;
    spec.every = (Period){!asked.every            ? PERIOD_NONE
                          : asked.every == NO_END ? PERIOD_ALL
                                                  : PERIOD_NANOSECONDS,
                          asked.every, NULL};
    spec.grouped = asked.zones > 0;
    spec.by = &SLICE("zone");
    spec.by_count = asked.zones > 1;
    spec.fill = asked.fill;
    spec.filler_type = TYPE_INTEGER;
    spec.filler.integer = MODEL_FILLER;
    spec.order = asked.order;
    spec.limit = asked.limit;
    check_answer(trial, &asked, &spec);
}

static size_t run_trial(uint64_t seed)
{
    enum { STEPS = 120 };
    Trial trial = {.random = {seed}, .seed = seed, .model.now = RIG_START};
    rig_start(&trial.rig, sim_disk_new(), seed % 2 ? 512 * KIB : 64 * MIB, RIG_START);
    assert_ok(database_add_tier(trial.rig.database, SLICE("5m"), MINUTES(5)));
    for (size_t i = 0; i < MODEL_TIERS; i++)
        trial.model.retentions[i] = KEEP_FOREVER;
    write_heartbeat(&trial);
    for (size_t step = 0; step < STEPS; step++) {
        change(&trial, step > STEPS / 4);
        for (size_t i = 0; i < 3; i++)
            check_query(&trial);
    }
    rig_stop(&trial.rig);
    series_model_free(&trial.model);
    return trial.rows_checked;
}

static void every_tier_matches_the_model(void **state)
{
    (void)state;
    size_t rows = 0;
    for (uint64_t seed = 1; seed <= 16 * test_effort(); seed++)
        rows += run_trial(seed);
    assert_true(rows > 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_tier_matches_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
