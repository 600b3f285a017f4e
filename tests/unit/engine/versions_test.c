/* Versions, deletes, times and the clock. */
#include "tests/unit/engine/fixture.h"

/* The answer is the same in memory, after a flush, a major compaction and a reopening. */
static void expect_always(Fixture *fixture, const char *expected)
{
    Scan all = {.versions = VERSIONS_ALL};
    assert_string_equal(scan_text(fixture, &all), expected);
    assert_ok(table_flush(fixture->table));
    assert_string_equal(scan_text(fixture, &all), expected);
    assert_ok(table_compact(fixture->table, COMPACT_MAJOR));
    fixture_reopen(fixture);
    assert_string_equal(scan_text(fixture, &all), expected);
}

static void alter(Fixture *fixture, FamilyOptions options)
{
    assert_ok(table_alter_family(fixture->table, SLICE("f"), &options));
}

static int64_t newest_time(Fixture *fixture, const char *row)
{
    Cell cell = cell_at(row, "f:q");
    assert_int_equal(table_get(fixture->table, &cell, &fixture->text), 1);
    return cell.time;
}

static void a_version_that_was_pushed_out_never_returns(void **state)
{
    Fixture *fixture = *state;
    alter(fixture, (FamilyOptions){.versions = 2});
    put(fixture, "r", "f:q", "one", 1);
    assert_ok(table_flush(fixture->table));
    put(fixture, "r", "f:q", "two", 2);
    put(fixture, "r", "f:q", "three", 3);
    Cell cell = cell_at("r", "f:q");
    assert_ok(table_delete_versions(fixture->table, &cell, &(int64_t){3}, 1));
    alter(fixture, (FamilyOptions){.versions = 5});
    expect_always(fixture, "r f:q two\n");
}

/* Lets the TTL pass at the first write to an SSTable, and counts the rows then. */
typedef struct SlowRewrite {
    SimWatcher watcher;
    Fixture *fixture;
    bool has_passed;
    uint64_t rows;
} SlowRewrite;

static SimVerdict let_time_pass(SimWatcher *watcher, SimOperation operation, const char *name)
{
    SlowRewrite *rewrite = CONTAINER_OF(watcher, SlowRewrite, watcher);
    if (operation == SIM_WRITE && strstr(name, ".sst") && !rewrite->has_passed) {
        rewrite->has_passed = true;
        manual_clock_advance(&rewrite->fixture->clock, 2 * MINUTE);
        rewrite->rows = count_rows(rewrite->fixture->table, &(Scan){0});
    }
    return SIM_PROCEED;
}

static void nothing_vanishes_and_returns_while_a_ttl_is_raised(void **state)
{
    Fixture *fixture = *state;
    alter(fixture, (FamilyOptions){.versions = 1, .ttl = MINUTE});
    put(fixture, "expired", "f:q", "old", FIXTURE_START - HOUR);
    put(fixture, "live", "f:q", "new", TIME_AUTO);
    SlowRewrite rewrite = {{let_time_pass}, fixture, false, 0};
    sim_disk_watch(fixture->sim, &rewrite.watcher);
    alter(fixture, (FamilyOptions){.versions = 1, .ttl = DAY});
    sim_disk_watch(fixture->sim, NULL);
    assert_int_equal(rewrite.rows, 1);
    expect_always(fixture, "live f:q new\n");
}

static void a_delete_affects_only_earlier_writes(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "r", "f:q", "deleted", TIME_AUTO);
    assert_ok(table_flush(fixture->table));
    assert_ok(table_delete_matching(fixture->table, &(Scan){0}, &(uint64_t){0}));
    put(fixture, "r", "f:q", "older", 5);
    put(fixture, "r", "f:q", "same millisecond", FIXTURE_START);
    expect_always(fixture, "r f:q same millisecond\nr f:q older\n");
}

static void a_write_with_no_time_is_always_the_newest(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "r", "f:q", "1", TIME_AUTO);
    assert_int_equal(newest_time(fixture, "r"), FIXTURE_START);
    put(fixture, "r", "f:q", "2", TIME_AUTO);
    assert_int_equal(newest_time(fixture, "r"), FIXTURE_START + 1);

    fixture->clock.wall = FIXTURE_START - DAY + 1;
    fixture_reopen(fixture);
    put(fixture, "r", "f:q", "3", TIME_AUTO);
    put(fixture, "s", "f:q", "4", TIME_AUTO);
    assert_int_equal(newest_time(fixture, "r"), FIXTURE_START + 2);
    assert_int_equal(newest_time(fixture, "s"), FIXTURE_START - DAY);
}

static void expired_versions_stay_gone_but_for_min_versions(void **state)
{
    Fixture *fixture = *state;
    alter(fixture, (FamilyOptions){.versions = 3, .min_versions = 1, .ttl = HOUR});
    put(fixture, "r", "f:q", "first", TIME_AUTO);
    put(fixture, "r", "f:q", "second", TIME_AUTO);
    assert_ok(table_flush(fixture->table));
    manual_clock_advance(&fixture->clock, 2 * HOUR);
    assert_string_equal(scan_text(fixture, &(Scan){.versions = 9}), "r f:q second\n");

    fixture->clock.wall = FIXTURE_START;
    assert_string_equal(scan_text(fixture, &(Scan){.versions = 9}), "r f:q second\n");
    alter(fixture, FAMILY_DEFAULTS);
    expect_always(fixture, "r f:q second\n");
}

static void expiry_frees_space_by_itself(void **state)
{
    Fixture *fixture = *state;
    alter(fixture, (FamilyOptions){.versions = 1, .ttl = DAY});
    put_rows(fixture, 0, 2000);
    manual_clock_advance(&fixture->clock, 2 * DAY);
    fixture_settle(fixture);
    assert_int_equal(read_metric(fixture->store, "family_disk_bytes{table=\"t\",family=\"f\"}"), 0);
}

static void a_clock_that_leaps_forward_expires_nothing_for_a_day(void **state)
{
    Fixture *fixture = *state;
    alter(fixture, (FamilyOptions){.versions = 1, .ttl = 30 * DAY});
    put(fixture, "r", "f:q", "kept", TIME_AUTO);
    fixture->clock.wall = FIXTURE_START + 3650 * DAY;
    expect_always(fixture, "r f:q kept\n");
    manual_clock_advance(&fixture->clock, 23 * HOUR);
    assert_string_equal(scan_text(fixture, &(Scan){0}), "r f:q kept\n");

    fixture->clock.wall = FIXTURE_START + DAY;
    expect_always(fixture, "r f:q kept\n");

    fixture->clock.wall = FIXTURE_START + 3650 * DAY;
    assert_string_equal(scan_text(fixture, &(Scan){0}), "r f:q kept\n");
    manual_clock_advance(&fixture->clock, 25 * HOUR);
    assert_string_equal(scan_text(fixture, &(Scan){0}), "");
}

static void a_long_absence_is_believed_a_day_later_even_between_mounts(void **state)
{
    Fixture *fixture = *state;
    alter(fixture, (FamilyOptions){.versions = 1, .ttl = 30 * DAY});
    put(fixture, "r", "f:q", "old", TIME_AUTO);
    static const struct {
        int64_t closed_for;
        const char *shown;
    } mounts[] = {{200 * DAY, "r f:q old\n"}, {HOUR, "r f:q old\n"}, {DAY, ""}};
    for (size_t i = 0; i < COUNT_OF(mounts); i++) {
        fixture_reopen(fixture);
        SimDisk *closed = sim_disk_after_kill(fixture->sim);
        manual_clock_advance(&fixture->clock, mounts[i].closed_for);
        fixture_move_to(fixture, closed);
        assert_string_equal(scan_text(fixture, &(Scan){0}), mounts[i].shown);
    }
}

static void new_data_is_safe_once_a_clock_that_was_ahead_is_put_right(void **state)
{
    Fixture *fixture = *state;
    alter(fixture, (FamilyOptions){.versions = 1, .ttl = 30 * DAY});
    manual_clock_advance(&fixture->clock, 3650 * DAY);
    fixture_reopen(fixture);
    fixture->clock.wall = FIXTURE_START;
    put(fixture, "r", "f:q", "new", TIME_AUTO);
    expect_always(fixture, "r f:q new\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_version_that_was_pushed_out_never_returns),
        fixture_test(nothing_vanishes_and_returns_while_a_ttl_is_raised),
        fixture_test(a_delete_affects_only_earlier_writes),
        fixture_test(a_write_with_no_time_is_always_the_newest),
        fixture_test(expired_versions_stay_gone_but_for_min_versions),
        fixture_test(expiry_frees_space_by_itself),
        fixture_test(a_clock_that_leaps_forward_expires_nothing_for_a_day),
        fixture_test(a_long_absence_is_believed_a_day_later_even_between_mounts),
        fixture_test(new_data_is_safe_once_a_clock_that_was_ahead_is_put_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
