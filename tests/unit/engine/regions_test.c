/* Regions: splitting by size, hot spots, and what salt does about them. */
#include "tests/unit/engine/fixture.h"

static size_t count_hot(Fixture *fixture, size_t *last_hot)
{
    RegionList regions;
    assert_ok(table_regions(fixture->table, &regions));
    size_t hot = 0;
    for (size_t i = 0; i < regions.count; i++) {
        hot += regions.items[i].hot;
        if (regions.items[i].hot)
            *last_hot = i;
    }
    region_list_free(&regions);
    return hot;
}

static void regions_split_by_themselves_past_split_size(void **state)
{
    Fixture *fixture = *state;
    assert_ok(table_set_split_size(fixture->table, 16 * KIB));
    put_rows(fixture, 0, 5000);
    fixture_settle(fixture);
    RegionList regions;
    assert_ok(table_regions(fixture->table, &regions));
    assert_in_range(regions.count, 8, 64);
    for (size_t i = 0; i < regions.count; i++)
        assert_true(regions.items[i].bytes <= 16 * KIB);
    region_list_free(&regions);
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), 5000);
}

static void one_huge_row_is_never_split(void **state)
{
    Fixture *fixture = *state;
    assert_ok(table_set_split_size(fixture->table, 4 * KIB));
    for (size_t i = 0; i < 2000; i++) {
        RowName column = row_name(i);
        column.text[0] = 'f';
        column.text[1] = ':';
        put(fixture, "only", column.text, "value", TIME_AUTO);
    }
    fixture_settle(fixture);
    assert_int_equal(read_metric(fixture->store, "region_splits_total"), 0);
    assert_refused(table_split(fixture->table, NULL, 0), EINVAL, "rows enough");
}

static void ascending_keys_make_the_last_region_hot_for_a_while(void **state)
{
    Fixture *fixture = *state;
    Slice keys[] = {SLICE("a"), SLICE("g"), SLICE("m")};
    size_t which = 0;
    assert_ok(table_split(fixture->table, keys, COUNT_OF(keys)));
    put_rows(fixture, 0, 1000);
    assert_int_equal(count_hot(fixture, &which), 1);
    assert_int_equal(which, 3);
    manual_clock_advance(&fixture->clock, 10 * MINUTE);
    assert_int_equal(count_hot(fixture, &which), 0);
}

static void salt_spreads_ascending_keys(void **state)
{
    Fixture *fixture = *state;
    assert_ok(table_set_layout(fixture->table, (KeyLayout){LAYOUT_SALT, 8}));
    put_rows(fixture, 0, 1000);
    RegionList regions;
    assert_ok(table_regions(fixture->table, &regions));
    assert_int_equal(regions.count, 8);
    for (size_t i = 0; i < regions.count; i++) {
        assert_in_range(regions.items[i].writes, 80, 170);
        assert_false(regions.items[i].hot);
    }
    region_list_free(&regions);
    assert_refused(table_set_layout(fixture->table, (KeyLayout){LAYOUT_HASH, 0}), ENOTEMPTY,
                   "empty");
}

static void a_scattering_layout_refuses_ranges(void **state)
{
    Fixture *fixture = *state;
    assert_ok(table_set_layout(fixture->table, (KeyLayout){LAYOUT_HASH, 0}));
    assert_refused(list_cells(fixture->table, &(Scan){.prefix = SLICE("a")}, &fixture->text),
                   ENOTSUP, "scatters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(regions_split_by_themselves_past_split_size),
        fixture_test(one_huge_row_is_never_split),
        fixture_test(ascending_keys_make_the_last_region_hot_for_a_while),
        fixture_test(salt_spreads_ascending_keys),
        fixture_test(a_scattering_layout_refuses_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
