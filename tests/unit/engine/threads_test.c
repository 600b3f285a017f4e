/*
 * Writers, readers and commands at once, with the engine's own threads running. Every scan must
 * see each row once and whole, and a shared counter must lose nothing.
 */
#include "tests/unit/engine/fixture.h"
#include "tests/unit/require.h"

#include <pthread.h>

enum { WRITERS = 3, ROUNDS = 700, ROWS = 400 };

typedef struct Shared {
    Fixture *fixture;
    atomic_int writers_left;
    Follower follower;
    atomic_size_t followed;
} Shared;

/* Replaces a row with one that has the same value in both families. */
static void rewrite_row(Table *table, size_t number, uint64_t value)
{
    RowName row = row_name(number);
    RowName text = row_name((size_t)value);
    Batch batch = {0};
    static const char *const columns[] = {"f:q", "g:q"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        Cell cell = cell_at(row.text, columns[i]);
        cell.value = slice_of(text.text);
        batch_delete_family(&batch, cell.row, cell.family);
        batch_put(&batch, &cell);
    }
    require(table_write(table, &batch) == 0);
    batch_free(&batch);
}

static void *write_rows(void *argument)
{
    Shared *shared = argument;
    static atomic_uint seeds;
    Random random = {++seeds};
    for (int round = 0; round < ROUNDS; round++) {
        rewrite_row(shared->fixture->table, random_below(&random, ROWS),
                    random_below(&random, 1000));
        require(try_increment(shared->fixture->table, "counter", 1) == 0);
    }
    shared->writers_left--;
    return NULL;
}

static void expect_each_row_once_and_whole(Table *table, bool reverse)
{
    Scanner *scanner = NULL;
    require(table_scan(table, &(Scan){.prefix = SLICE("row"), .reverse = reverse}, &scanner) == 0);
    Cell cell;
    Buffer first = {0};
    for (size_t i = 0; i < ROWS; i++) {
        RowName row = row_name(reverse ? ROWS - 1 - i : i);
        require(scanner_next(scanner, &cell) == 1 && slice_is(cell.row, row.text));
        buffer_assign(&first, cell.value);
        require(scanner_next(scanner, &cell) == 1 && !cell.starts_row &&
                slice_equal(cell.value, buffer_slice(&first)));
    }
    require(scanner_next(scanner, &cell) == 0);
    scanner_close(scanner);
    buffer_free(&first);
}

static void *read_rows(void *argument)
{
    Shared *shared = argument;
    for (int round = 0; round < 2 || shared->writers_left; round++) {
        expect_each_row_once_and_whole(shared->fixture->table, round % 2);
        read_metric(shared->fixture->store, "flushes_total");
    }
    return NULL;
}

static void clone_check_and_drop(Fixture *fixture)
{
    Table *copy = NULL;
    assert_ok(table_clone(fixture->table, SLICE("copy")));
    assert_ok(store_open_table(fixture->store, SPACE_TABLES, SLICE("copy"), &copy));
    expect_each_row_once_and_whole(copy, false);
    assert_ok(table_erase(copy, SLICE("g"), (KeyRange){.start = SLICE("row0000010")}));
    assert_ok(table_drop(copy));
    table_release(copy);
}

static void run_commands(Shared *shared)
{
    Fixture *fixture = shared->fixture;
    Random random = {7};
    for (uint32_t round = 0; round < 2 || shared->writers_left; round++) {
        RowName name = row_name(1 + random_below(&random, ROWS));
        Slice key = slice_of(name.text);
        assert_ok(table_split(fixture->table, &key, 1));
        assert_ok(table_compact(fixture->table, round % 4 ? COMPACT_MINOR : COMPACT_MAJOR));
        assert_ok(table_alter_family(fixture->table, SLICE("g"),
                                     &(FamilyOptions){.versions = 1 + round % 3}));
        clone_check_and_drop(fixture);
        assert_ok(store_sync(fixture->store));
        assert_ok(table_merge(fixture->table, key));
        manual_clock_advance(&fixture->clock, MINUTE);
    }
}

static void count_followed(Follower *follower, const Batch *batch)
{
    (void)batch;
    CONTAINER_OF(follower, Shared, follower)->followed++;
}

static void everything_at_once(void **state)
{
    Fixture *fixture = *state;
    fixture->options.stepped = false;
    fixture_reopen(fixture);
    assert_ok(table_add_family(fixture->table, SLICE("g"), &FAMILY_DEFAULTS));
    assert_ok(table_set_split_size(fixture->table, 8 * KIB));
    for (size_t row = 0; row < ROWS; row++)
        rewrite_row(fixture->table, row, 0);

    Shared shared = {.fixture = fixture, .writers_left = WRITERS, .follower = {count_followed}};
    Snapshot *snapshot = NULL;
    assert_ok(table_follow(fixture->table, &shared.follower, &snapshot));
    pthread_t threads[WRITERS + 2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(
            pthread_create(&threads[i], NULL, i < WRITERS ? write_rows : read_rows, &shared), 0);
    run_commands(&shared);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    table_unfollow(fixture->table, &shared.follower);
    snapshot_release(snapshot);

    assert_int_equal(shared.followed, 2 * WRITERS * ROUNDS);
    fixture_move_to(fixture, sim_disk_after_kill(fixture->sim));
    expect_each_row_once_and_whole(fixture->table, false);
    assert_string_equal(scan_text(fixture, &(Scan){.prefix = SLICE("c")}), "counter f:q 2100\n");
}

/* With a budget of the usual size, sections are compressed on a second thread. */
static void large_flushes_and_compactions(void **state)
{
    Fixture *fixture = *state;
    fixture->options.stepped = false;
    fixture->options.memory = 32 * MIB;
    fixture_reopen(fixture);
    put_rows(fixture, 0, 120000);
    assert_ok(table_flush(fixture->table));
    put_rows(fixture, 60000, 120000);
    assert_ok(table_compact(fixture->table, COMPACT_MAJOR));
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), 180000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(everything_at_once),
        fixture_test(large_flushes_and_compactions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
