/* What queries cost, and how the database behaves when its disk does not. */
#include "tests/unit/tsdb/rig.h"

#include "engine/table.h"

#include <stdio.h>

typedef struct HostName {
    char text[16];
} HostName;

static HostName host_name(int number)
{
    HostName name;
    snprintf(name.text, sizeof name.text, "h%d", number);
    return name;
}

/* Every second, with the second of the hour as the value. */
static void write_hours(Rig *rig, int hosts, int hours)
{
    for (int second = 0; second < 3600 * hours; second++) {
        for (int host = 0; host < hosts; host++)
            assert_ok(
                rig_add(rig, host_name(host).text, RIG_START + SECONDS(second), second % 3600));
        if (second % 600 == 0)
            rig_commit(rig);
    }
    rig_commit(rig);
    assert_ok(database_compact(rig->database));
}

static void a_query_reads_only_its_series_and_its_hours(void **state)
{
    Rig *rig = *state;
    write_hours(rig, 10, 4);
    QuerySpec spec = rig_spec("raw", "stddev");
    assert_int_equal(rig_explain(rig, &spec).chunks, 40);
    spec.selector.filters = &(TagFilter){SLICE("host"), TAG_IS, &SLICE("h3"), 1, NULL};
    spec.selector.filter_count = 1;
    assert_int_equal(rig_explain(rig, &spec).chunks, 4);
    spec.selector.range = (TimeRange){RIG_START + MINUTES(70), RIG_START + MINUTES(80)};
    assert_int_equal(rig_explain(rig, &spec).chunks, 1);
}

static void hours_and_last_values_need_no_decoding(void **state)
{
    Rig *rig = *state;
    write_hours(rig, 2, 2);
    QuerySpec spec = rig_spec("1h", "count,mean,max");
    assert_string_equal(rig_read(rig, &spec),
                        "0 h0 3600 1799.5 3599\n0 h1 3600 1799.5 3599\n"
                        "3600 h0 3600 1799.5 3599\n3600 h1 3600 1799.5 3599\n");
    assert_int_equal(rig_explain(rig, &spec).chunks_decoded, 0);
    spec = rig_spec("last", "");
    assert_string_equal(rig_read(rig, &spec), "7199 h0 3599\n7199 h1 3599\n");
    QueryReport report = rig_explain(rig, &spec);
    assert_int_equal(report.chunks, 2);
    assert_int_equal(report.chunks_decoded, 0);
}

static void a_slow_writers_chunks_are_joined(void **state)
{
    Rig *rig = *state;
    for (int hour = 0; hour < 48; hour++) {
        assert_ok(rig_add(rig, "a", rig_now(rig), hour));
        rig_commit(rig);
        rig_advance(rig, HOURS(1));
        rig_settle(rig);
    }
    QuerySpec spec = rig_spec("raw", "");
    QueryReport report = rig_explain(rig, &spec);
    assert_in_range(report.chunks, 1, 9);
    assert_int_equal(report.unflushed_points, 0);
}

static void sparse_series_are_not_read_for_every_window(void **state)
{
    Rig *rig = *state;
    for (int host = 0; host < 500; host++) {
        assert_ok(rig_add(rig, host_name(host).text, RIG_START + MINUTES(host), 1));
        assert_ok(rig_add(rig, host_name(host).text, RIG_START + DAYS(3) + MINUTES(host), 1));
    }
    rig_commit(rig);
    assert_ok(database_flush(rig->database));
    QuerySpec spec = rig_spec("raw", "count");
    spec.selector.range.to = RIG_START + DAYS(2);
    spec.every = (Period){PERIOD_NANOSECONDS, SECONDS(1) / 10, NULL};
    for (spec.order = ORDER_TIME; spec.order <= ORDER_NEWEST; spec.order++)
        assert_in_range(rig_explain(rig, &spec).chunks, 500, 5 * 500);
}

static void exact_percentiles_spill_rather_than_grow(void **state)
{
    Rig *rig = *state;
    write_hours(rig, 30, 2);
    QuerySpec spec = rig_spec("raw", "count,p1,p50,p99.9");
    spec.grouped = true;
    assert_string_equal(rig_read(rig, &spec), "0 216000 35 1799 3596\n");
}

static void a_query_keeps_its_snapshot(void **state)
{
    Rig *rig = *state;
    write_hours(rig, 1, 1);
    assert_ok(rig_add(rig, "new", RIG_START, 1));
    rig_commit(rig);
    QuerySpec spec = rig_spec("raw", "");
    Query *query;
    assert_ok(query_open(rig->database, &spec, &query));
    assert_ok(database_delete(rig->database, &spec.selector));
    assert_ok(rig_add(rig, "other", RIG_START, 2));
    rig_commit(rig);
    assert_ok(database_drop(rig->database));
    size_t rows = 0;
    for (Row row; query_next(query, &row) == QUERY_ROW;)
        rows++;
    query_close(query);
    assert_int_equal(rows, 3601);
    assert_ok(rig_add(rig, "a", RIG_START, 3));
    assert_refused(ingest_commit(rig->ingest), ENOENT, "dropped");
}

static void a_write_to_a_full_disk_leaves_no_trace(void **state)
{
    Rig *rig = *state;
    assert_ok(rig_add(rig, "a", RIG_START, 1));
    rig_commit(rig);
    sim_disk_set_capacity(rig->sim, sim_disk_used(rig->sim));
    for (int i = 1; i < 300000; i++)
        assert_ok(rig_add(rig, i % 2 ? "a" : "b", RIG_START + i, i));
    assert_int_equal(ingest_commit(rig->ingest), -ENOSPC);

    QuerySpec spec = rig_spec("last", "");
    assert_string_equal(rig_read(rig, &spec), "0 a 1\n");
    assert_int_equal(rig_explain(rig, &spec).measurement_series, 1);
    sim_disk_set_capacity(rig->sim, GIB);
    assert_ok(rig_add(rig, "b", RIG_START + SECONDS(1), 2));
    rig_commit(rig);
    rig_reopen(rig, true);
    assert_string_equal(rig_read(rig, &spec), "0 a 1\n1 b 2\n");
}

static void a_newer_format_is_refused_by_name(void **state)
{
    Rig *rig = *state;
    Table *table;
    Batch batch = {0};
    Database *database;
    assert_ok(store_create_table(rig->store, SPACE_SERIES, SLICE("newer")));
    assert_ok(store_open_table(rig->store, SPACE_SERIES, SLICE("newer"), &table));
    assert_ok(table_add_family(table, SLICE("meta"), &FAMILY_DEFAULTS));
    assert_ok(batch_put(
        &batch, &(Cell){SLICE("D"), SLICE("meta"), .value = SLICE("\x07"), .time = TIME_AUTO}));
    assert_ok(table_write(table, &batch));
    assert_refused(tsdb_open_database(rig->tsdb, SLICE("newer"), &database), ENOTSUP, "version 7");
    batch_free(&batch);
    table_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_query_reads_only_its_series_and_its_hours),
        rig_test(hours_and_last_values_need_no_decoding),
        rig_test(a_slow_writers_chunks_are_joined),
        rig_test(sparse_series_are_not_read_for_every_window),
        rig_test(exact_percentiles_spill_rather_than_grow),
        rig_test(a_query_keeps_its_snapshot),
        rig_test(a_write_to_a_full_disk_leaves_no_trace),
        rig_test(a_newer_format_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
