/* Retention under a clock that the test moves: what is shown, what is freed, and when. */
#include "tests/unit/random.h"
#include "tests/unit/tsdb/rig.h"
#include "tsdb/state.h"

#include <stdio.h>

static const char *read_totals(Rig *rig, const char *tier)
{
    QuerySpec spec = rig_spec(tier, "count,sum");
    spec.every.unit = PERIOD_ALL;
    spec.grouped = true;
    const char *totals = strchr(rig_read(rig, &spec), ' ');
    return totals ? totals + 1 : "";
}

/* Ones, every second. */
static void write_ones(Rig *rig, const char *host, int64_t from, int64_t duration)
{
    for (int64_t time = from; time < from + duration; time += SECONDS(1))
        assert_ok(rig_add(rig, host, time, 1));
    rig_commit(rig);
}

static void pass_time(Rig *rig, int64_t duration)
{
    rig_advance(rig, duration);
    rig_settle(rig);
}

static void a_slip_can_be_undone_within_the_hour(void **state)
{
    Rig *rig = *state;
    write_ones(rig, "a", RIG_START - DAYS(2), MINUTES(2));
    pass_time(rig, HOURS(5));
    rig_set_retention(rig, "raw", HOURS(1));
    rig_set_retention(rig, "1m", HOURS(1));
    assert_string_equal(read_totals(rig, "raw"), "");
    pass_time(rig, MINUTES(59));
    rig_reopen(rig, false);
    rig_settle(rig);
    rig_set_retention(rig, "raw", KEEP_FOREVER);
    assert_string_equal(read_totals(rig, "raw"), "120 120\n");

    rig_set_retention(rig, "raw", HOURS(1));
    pass_time(rig, MINUTES(61));
    rig_set_retention(rig, "raw", KEEP_FOREVER);
    rig_set_retention(rig, "1m", KEEP_FOREVER);
    assert_string_equal(read_totals(rig, "raw"), "");
    assert_string_equal(read_totals(rig, "1m"), "");
    assert_string_equal(read_totals(rig, "1h"), "120 120\n");
    assert_string_equal(read_totals(rig, "auto"), "120 120\n");
}

static void old_points_reach_the_tiers_and_are_sealed_an_hour_later(void **state)
{
    Rig *rig = *state;
    int64_t then = RIG_START - DAYS(30);
    rig_set_retention(rig, "raw", DAYS(7));
    pass_time(rig, HOURS(2));
    write_ones(rig, "a", then, MINUTES(2));
    pass_time(rig, MINUTES(50));
    write_ones(rig, "a", then, MINUTES(3));
    assert_string_equal(read_totals(rig, "raw"), "");
    assert_string_equal(read_totals(rig, "1m"), "180 180\n");

    pass_time(rig, MINUTES(50));
    assert_ok(rig_add(rig, "a", then, 1));
    rig_commit(rig);
    pass_time(rig, MINUTES(61));
    rig_reopen(rig, true);
    assert_refused(rig_add(rig, "a", then, 1), EPERM, "is sealed");
    assert_refused(rig_add(rig, "b", then + MINUTES(59), 1), EPERM, "count twice");
    assert_ok(rig_add(rig, "a", then + HOURS(1), 1));
    rig_commit(rig);
    assert_string_equal(read_totals(rig, "1h"), "181 181\n");

    assert_ok(
        database_delete(rig->database, &(Selector){MEASUREMENT, .range = {then, then + HOURS(1)}}));
    write_ones(rig, "a", then, SECONDS(5));
    assert_string_equal(read_totals(rig, "1h"), "6 6\n");
}

static void a_bucket_that_is_freed_in_parts_keeps_its_order(void **state)
{
    Rig *rig = *state;
    int64_t then = RIG_START - DAYS(2);
    for (int second = 0; second < 3600; second++)
        assert_ok(rig_add(rig, "a", then + SECONDS(second),
                          1e6 + second + (double)(second * second % 997) / 1000));
    rig_commit(rig);
    Selector middle = {MEASUREMENT, .range = {then + MINUTES(20), then + MINUTES(40)}};
    assert_ok(database_remove(rig->database, SLICE("raw"), &middle));
    rig_set_retention(rig, "raw", DAYS(1));
    assert_ok(database_expire(rig->database));
    QuerySpec spec = rig_spec("1h", "count,increase");
    assert_string_equal(rig_read(rig, &spec), "-172800 a 3600 3599.774\n");
    middle.range.to = then + MINUTES(50);
    assert_refused(database_delete(rig->database, &middle), EINVAL, "cuts a 1h bucket");
}

static void a_clock_that_leaps_expires_nothing(void **state)
{
    Rig *rig = *state;
    rig_set_retention(rig, "raw", DAYS(7));
    write_ones(rig, "a", RIG_START, MINUTES(1));
    pass_time(rig, HOURS(3));
    rig->clock.wall += 3650 * DAY;
    pass_time(rig, HOURS(3));
    assert_string_equal(read_totals(rig, "raw"), "60 60\n");
}

static void a_new_tier_covers_what_raw_has_lost(void **state)
{
    Rig *rig = *state;
    write_ones(rig, "a", RIG_START - DAYS(3), MINUTES(7));
    write_ones(rig, "a", RIG_START, MINUTES(1));
    rig_set_retention(rig, "raw", DAYS(1));
    assert_ok(database_expire(rig->database));
    assert_ok(database_add_tier(rig->database, SLICE("5m"), MINUTES(5)));
    assert_ok(database_drop_tier(rig->database, SLICE("1m")));
    assert_ok(database_add_tier(rig->database, SLICE("30s"), SECONDS(30)));
    rig_reopen(rig, false);
    QuerySpec spec = rig_spec("5m", "count");
    assert_string_equal(rig_read(rig, &spec), "-259200 a 300\n-258900 a 120\n0 a 60\n");
    assert_string_equal(read_totals(rig, "30s"), "60 60\n");
    assert_refused(database_add_tier(rig->database, SLICE("60m"), HOURS(1)), EEXIST, "1h");
}

static void series_that_expire_make_room_for_others(void **state)
{
    enum { SERIES = 3000 };
    Rig *rig = *state;
    assert_ok(database_set_max_series(rig->database, 2 * SERIES));
    rig_set_retention(rig, "raw", HOURS(1));
    rig_set_retention(rig, "1m", HOURS(2));
    rig_set_retention(rig, "1h", HOURS(3));
    size_t memory = 0;
    for (int day = 0; day < 12; day++) {
        for (int i = 0; i < SERIES; i++) {
            char host[32];
            snprintf(host, sizeof host, "pod-%d-%d", day, i);
            assert_ok(rig_add(rig, host, rig_now(rig), 1));
        }
        rig_commit(rig);
        assert_string_equal(read_totals(rig, "1h"), "3000 3000\n");
        pass_time(rig, DAYS(1));
        assert_false(database_shows(rig->database, SLICE_EMPTY, MEASUREMENT));
        size_t charged = store_budget(rig->store)->charged;
        assert_true(day < 4 || charged < 2 * memory);
        memory = day < 4 ? MAX(memory, charged) : memory;
    }
}

static const char *tiers_for(Rig *rig, int64_t duration)
{
    static QueryReport report;
    QuerySpec spec = rig_spec("auto", "");
    spec.selector.range.from = rig_now(rig) - duration;
    report = rig_explain(rig, &spec);
    return report.tiers;
}

static void six_years_leave_the_disk_level(void **state)
{
    enum { POINTS_A_DAY = 24 * 60, DAYS_A_STEP = 5, STEPS_A_YEAR = 73 };
    Rig *rig = *state;
    rig_set_retention(rig, "raw", DAYS(7));
    rig_set_retention(rig, "1m", DAYS(365));
    rig_set_retention(rig, "1h", DAYS(5 * 365));
    Random random = {5};
    uint64_t most[7] = {0}; /* by year */
    for (int step = 0; step < 7 * STEPS_A_YEAR; step++) {
        int64_t start = rig_now(rig);
        rig_advance(rig, DAYS(DAYS_A_STEP));
        for (int i = 0; i < POINTS_A_DAY * DAYS_A_STEP; i++)
            assert_ok(rig_add(rig, "a", start + MINUTES(i),
                              2000 + (double)random_below(&random, 100000) / 1000));
        rig_commit(rig);
        rig_settle(rig);
        most[step / STEPS_A_YEAR] = MAX(most[step / STEPS_A_YEAR], sim_disk_used(rig->sim));
    }

    /* What has been rewritten waits for a compaction, so the level is a saw-tooth. */
    assert_in_range(most[6], most[5] * 0.85, most[5] * 1.15);
    assert_ok(database_compact(rig->database));
    assert_true(most[6] < 2 * sim_disk_used(rig->sim));
    assert_true(sim_disk_used(rig->sim) < most[4]);
    assert_string_equal(tiers_for(rig, HOURS(1)), "raw");
    assert_string_equal(tiers_for(rig, DAYS(30)), "1m");
    assert_string_equal(tiers_for(rig, DAYS(365)), "1h");
    assert_memory_equal(read_totals(rig, "raw"), "10080 ", 6);
    assert_memory_equal(read_totals(rig, "1m"), "525600 ", 7);
    assert_memory_equal(read_totals(rig, "1h"), "2628000 ", 8);
}

static void coarser_tiers_fill_in_for_auto(void **state)
{
    Rig *rig = *state;
    for (int hour = -6; hour < 0; hour += 2) {
        assert_ok(rig_add(rig, "a", RIG_START + HOURS(hour) + SECONDS(70), 1));
        assert_ok(rig_add(rig, "a", RIG_START + HOURS(hour) + SECONDS(80), 2));
    }
    rig_commit(rig);
    rig_set_retention(rig, "raw", HOURS(3));
    rig_set_retention(rig, "1m", HOURS(5));
    for (int round = 0; round < 2; round++) {
        QuerySpec spec = rig_spec("auto", "");
        assert_string_equal(rig_read(rig, &spec),
                            "-21600 a 1.5\n-14340 a 1.5\n-7130 a 1\n-7120 a 2\n");
        assert_string_equal(rig_explain(rig, &spec).tiers, "1h, 1m, raw");
        spec.order = ORDER_NEWEST;
        assert_string_equal(rig_read(rig, &spec),
                            "-7120 a 2\n-7130 a 1\n-14340 a 1.5\n-21600 a 1.5\n");
        spec = rig_spec("auto", "count");
        spec.every = (Period){PERIOD_NANOSECONDS, SECONDS(10), NULL};
        assert_string_equal(rig_read(rig, &spec), "-21600 a 2\n-14340 a 2\n-7130 a 1\n-7120 a 1\n");
        assert_ok(database_expire(rig->database));
    }
    pass_time(rig, DAYS(1));
    QuerySpec spec = rig_spec("last", "");
    assert_string_equal(rig_read(rig, &spec), "-7120 a 2\n");
}

static uint64_t count_seeks(Rig *rig)
{
    RegionList regions = {0};
    assert_ok(table_regions(rig->database->table, &regions));
    uint64_t seeks = regions.items[0].reads;
    region_list_free(&regions);
    return seeks;
}

static void short_lived_series_are_not_sought_in_every_week(void **state)
{
    enum { SERIES = 2000 };
    Rig *rig = *state;
    for (int i = 0; i < SERIES; i++) {
        char host[16];
        snprintf(host, sizeof host, "pod%d", i);
        write_ones(rig, host, RIG_START - DAYS(400) + HOURS(4 * i), SECONDS(3));
    }
    rig_set_retention(rig, "raw", DAYS(1));
    uint64_t before = count_seeks(rig);
    assert_ok(database_expire(rig->database));
    assert_in_range(count_seeks(rig) - before, 1, SERIES / 2);
    assert_string_equal(read_totals(rig, "raw"), "");
    assert_string_equal(read_totals(rig, "1h"), "6000 6000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_slip_can_be_undone_within_the_hour),
        rig_test(old_points_reach_the_tiers_and_are_sealed_an_hour_later),
        rig_test(a_bucket_that_is_freed_in_parts_keeps_its_order),
        rig_test(a_clock_that_leaps_expires_nothing),
        rig_test(a_new_tier_covers_what_raw_has_lost),
        rig_test(series_that_expire_make_room_for_others),
        rig_test(short_lived_series_are_not_sought_in_every_week),
        rig_test(six_years_leave_the_disk_level),
        rig_test(coarser_tiers_fill_in_for_auto),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
