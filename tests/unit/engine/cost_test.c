/* What operations cost, in blocks read and bytes written rather than time. */
#include "tests/unit/engine/fixture.h"

#include <stdio.h>

#define READS_OF(name) "family_block_reads_total{table=\"t\",family=\"" name "\"}"

static uint64_t blocks_for(Fixture *fixture, const Scan *scan, uint64_t rows)
{
    uint64_t before = read_metric(fixture->store, READS_OF("f"));
    assert_int_equal(count_rows(fixture->table, scan), rows);
    return read_metric(fixture->store, READS_OF("f")) - before;
}

static uint64_t bytes_written(Fixture *fixture)
{
    return read_metric(fixture->store, "flush_bytes_total") +
           read_metric(fixture->store, "compaction_bytes_total");
}

static void load(Fixture *fixture, size_t rows)
{
    put_rows(fixture, 0, rows);
    assert_ok(table_compact(fixture->table, COMPACT_MAJOR));
}

static void a_narrow_scan_reads_few_blocks(void **state)
{
    Fixture *fixture = *state;
    load(fixture, 5000);
    Slice row = SLICE("row00002500");
    assert_in_range(blocks_for(fixture, &(Scan){.rows = &row, .row_count = 1}, 1), 1, 2);
    assert_in_range(blocks_for(fixture, &(Scan){.prefix = SLICE("row0000250")}, 10), 1, 3);
    assert_in_range(blocks_for(fixture, &(Scan){.after = row, .limit = 3}, 3), 1, 2);
    assert_in_range(blocks_for(fixture, &(Scan){.reverse = true, .limit = 3}, 3), 1, 4);
    assert_int_equal(blocks_for(fixture, &(Scan){.from = FIXTURE_START + HOUR}, 0), 0);
}

static void old_blocks_are_not_read_for_new_versions(void **state)
{
    Fixture *fixture = *state;
    put_rows(fixture, 0, 5000);
    put(fixture, "row00002500", "f:q", "ahead of the clock", FIXTURE_START + HOUR);
    assert_ok(table_compact(fixture->table, COMPACT_MAJOR));
    assert_int_equal(blocks_for(fixture, &(Scan){.from = FIXTURE_START + HOUR}, 1), 1);

    manual_clock_advance(&fixture->clock, MINUTE);
    uint64_t before = read_metric(fixture->store, READS_OF("f"));
    put_rows(fixture, 2400, 200);
    assert_in_range(read_metric(fixture->store, READS_OF("f")) - before, 1, 30);
}

static void taking_from_the_head_of_a_queue_does_not_slow_down(void **state)
{
    Fixture *fixture = *state;
    load(fixture, 2000);
    Batch batch = {0};
    for (size_t i = 0; i < 600; i++, batch_clear(&batch)) {
        assert_in_range(blocks_for(fixture, &(Scan){.limit = 1}, 1), 1, 25);
        assert_ok(batch_delete_family(&batch, slice_of(row_name(i).text), SLICE("f")));
        assert_ok(table_write(fixture->table, &batch));
        fixture_settle(fixture);
    }
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), 1400);
    batch_free(&batch);
}

static void a_wide_row_is_not_read_whole(void **state)
{
    Fixture *fixture = *state;
    for (size_t i = 0; i < 3000; i++) {
        char column[32];
        snprintf(column, sizeof column, "f:%04zu", i);
        put(fixture, "wide", column, "some value", TIME_AUTO);
    }
    put(fixture, "z", "f:q", "last", TIME_AUTO);
    assert_ok(table_compact(fixture->table, COMPACT_MAJOR));
    Column column = {SLICE("f"), SLICE("1500"), false};
    assert_in_range(blocks_for(fixture, &(Scan){.columns = &column, .column_count = 1}, 1), 1, 10);
    assert_in_range(blocks_for(fixture, &(Scan){.keys_only = true}, 2), 1, 5);
    assert_in_range(blocks_for(fixture, &(Scan){.first_qualifier = SLICE("2995")}, 2), 1, 7);
    assert_true(blocks_for(fixture, &(Scan){0}, 2) > 150);
}

static void one_family_is_read_without_the_others(void **state)
{
    Fixture *fixture = *state;
    assert_ok(table_add_family(fixture->table, SLICE("g"), &FAMILY_DEFAULTS));
    put(fixture, "row00000007", "g:q", "other", TIME_AUTO);
    load(fixture, 100);
    Column column = {.family = SLICE("g"), .whole_family = true};
    assert_int_equal(blocks_for(fixture, &(Scan){.columns = &column, .column_count = 1}, 1), 0);
    assert_int_equal(read_metric(fixture->store, READS_OF("g")), 1);
}

static void bloom_filters_turn_away_99_in_100_absent_rows(void **state)
{
    Fixture *fixture = *state;
    fixture->options.memory = 32 * MIB;
    fixture_reopen(fixture);
    enum { ROWS = 30000 };
    load(fixture, ROWS);
    for (size_t i = 0; i + 1 < ROWS; i++) {
        char absent[32];
        snprintf(absent, sizeof absent, "%s+", row_name(i).text);
        Cell cell = cell_at(absent, "f:q");
        assert_int_equal(table_get(fixture->table, &cell, &fixture->text), 0);
    }
    assert_int_equal(read_metric(fixture->store, "bloom_checks_total"), ROWS - 1);
    assert_true(read_metric(fixture->store, "bloom_rejections_total") >= ROWS / 100 * 99);
}

static void a_long_multi_get_finds_every_row_among_absent_ones(void **state)
{
    Fixture *fixture = *state;
    enum { ROWS = 3000, ASKED = 3 * ROWS };
    put_rows(fixture, 0, ROWS);
    RowName *names = NEW_ARRAY(RowName, ASKED);
    Slice *rows = NEW_ARRAY(Slice, ASKED);
    Random random = {1};
    uint64_t present = 0;
    for (size_t i = 0; i < ASKED; i++) {
        names[i] = row_name(random_below(&random, ROWS));
        bool absent = i % ROWS > 1000 && !random_one_in(&random, 4);
        rows[i] = (Slice){names[i].text, strlen(names[i].text) + absent};
        present += !absent;
    }
    assert_int_equal(count_rows(fixture->table, &(Scan){.rows = rows, .row_count = ASKED}),
                     present);
    fixture->options.memory = 32 * MIB;
    fixture_reopen(fixture);
    assert_int_equal(count_rows(fixture->table, &(Scan){.rows = rows, .row_count = ASKED}),
                     present);
    free(names);
    free(rows);
}

static void ascending_keys_are_written_once(void **state)
{
    Fixture *fixture = *state;
    load(fixture, 10000);
    assert_true(read_metric(fixture->store, "compaction_bytes_total") <
                bytes_written(fixture) / 20);
}

static size_t count_files_of_depth(Fixture *fixture, size_t depth)
{
    FileList files;
    assert_ok(table_files(fixture->table, &files));
    size_t count = 0;
    for (size_t i = 0; i < files.count; i++)
        count += files.items[i].run == depth;
    file_list_free(&files);
    return count;
}

static void a_load_is_compacted_once_when_it_has_ended(void **state)
{
    Fixture *fixture = *state;
    for (size_t i = 0; read_metric(fixture->store, "flushes_total") < 12; i++) {
        put_rows(fixture, i * 7919 % 100003, 1);
        fixture_settle(fixture);
    }
    assert_int_equal(read_metric(fixture->store, "compaction_bytes_total"), 0);
    manual_clock_advance(&fixture->clock, MINUTE);
    fixture_settle(fixture);
    assert_int_equal(count_files_of_depth(fixture, 1), 0);
    assert_int_equal(read_metric(fixture->store, "compactions_total"), 1);
    assert_true(read_metric(fixture->store, "compaction_bytes_total") <
                read_metric(fixture->store, "flush_bytes_total") / 10 * 9);
}

static void split_merge_clone_and_erase_copy_nothing(void **state)
{
    Fixture *fixture = *state;
    load(fixture, 3000);
    uint64_t written = bytes_written(fixture);
    Slice key = SLICE("row00001234");
    assert_ok(table_split(fixture->table, &key, 1));
    assert_ok(table_split(fixture->table, NULL, 0));
    assert_ok(table_merge(fixture->table, key));
    assert_ok(table_clone(fixture->table, SLICE("copy")));
    assert_ok(table_erase(fixture->table, SLICE_EMPTY, (KeyRange){.stop = SLICE("row00002900")}));
    assert_int_equal(bytes_written(fixture), written);
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), 100);

    Table *copy = NULL;
    assert_ok(store_open_table(fixture->store, SPACE_TABLES, SLICE("copy"), &copy));
    assert_int_equal(count_rows(copy, &(Scan){0}), 3000);
    uint64_t used = sim_disk_used(fixture->sim);
    assert_ok(table_drop(copy));
    table_release(copy);
    assert_true(used - sim_disk_used(fixture->sim) > written / 10 * 8);
}

static void files_know_their_columns_if_they_are_few(void **state)
{
    Fixture *fixture = *state;
    fixture->options.memory = 32 * MIB;
    fixture_reopen(fixture);
    load(fixture, 100);
    for (size_t i = 0; i < 300; i++) {
        char column[32];
        snprintf(column, sizeof column, "f:%zu", i);
        put(fixture, i < 2 ? "s" : "wide", column, "value", TIME_AUTO);
    }
    Snapshot *snapshot = NULL;
    size_t columns = 0;
    assert_ok(table_snapshot(fixture->table, &snapshot));
    assert_int_equal(snapshot_bound_columns(snapshot, &(Scan){.range.stop = SLICE("t")}, &columns),
                     1);
    assert_int_equal(columns, 3);
    snapshot_release(snapshot);

    assert_ok(table_flush(fixture->table));
    assert_ok(table_snapshot(fixture->table, &snapshot));
    assert_int_equal(snapshot_bound_columns(snapshot, &(Scan){0}, &columns), 0);
    snapshot_release(snapshot);
    assert_int_equal(read_metric(fixture->store, READS_OF("f")), 0);
}

static void paused_readers_hold_no_memory(void **state)
{
    Fixture *fixture = *state;
    Scanner *scanners[20];
    for (size_t i = 0; i < COUNT_OF(scanners); i++) {
        put_rows(fixture, 100 * i, 100);
        assert_ok(table_scan(fixture->table, &(Scan){0}, &scanners[i]));
    }
    assert_true(read_metric(fixture->store, "memory_used_bytes") <= LSM_MEMORY_MIN);
    for (size_t i = 0; i < COUNT_OF(scanners); i++) {
        size_t rows = 0;
        for (Cell cell; scanner_next(scanners[i], &cell) > 0;)
            rows++;
        assert_int_equal(rows, 100 * (i + 1));
        scanner_close(scanners[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_narrow_scan_reads_few_blocks),
        fixture_test(old_blocks_are_not_read_for_new_versions),
        fixture_test(taking_from_the_head_of_a_queue_does_not_slow_down),
        fixture_test(a_wide_row_is_not_read_whole),
        fixture_test(one_family_is_read_without_the_others),
        fixture_test(bloom_filters_turn_away_99_in_100_absent_rows),
        fixture_test(a_long_multi_get_finds_every_row_among_absent_ones),
        fixture_test(ascending_keys_are_written_once),
        fixture_test(a_load_is_compacted_once_when_it_has_ended),
        fixture_test(split_merge_clone_and_erase_copy_nothing),
        fixture_test(files_know_their_columns_if_they_are_few),
        fixture_test(paused_readers_hold_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
