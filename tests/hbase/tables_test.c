/* The table interface on a real HBase, where that takes more than a random test would find. */
#include "tests/hbase/stores.h"
#include "tests/unit/engine/fixture.h"

#include <pthread.h>
#include <stdio.h>

typedef struct Mounts {
    Store *stores[2];
    Table *tables[2]; /* the same one, with the families f and g */
} Mounts;

static int open_mounts(void **state)
{
    Mounts *mounts = *state = NEW(Mounts);
    HbaseOptions options = test_options();
    mounts->stores[0] = test_store(&options);
    mounts->stores[1] = test_store(&options);
    mounts->tables[0] = test_table(mounts->stores[0], "shared", "f,g");
    return store_open_table(mounts->stores[1], SPACE_TABLES, SLICE("shared"), &mounts->tables[1]);
}

static int close_mounts(void **state)
{
    Mounts *mounts = *state;
    for (size_t i = 0; i < COUNT_OF(mounts->stores); i++) {
        table_release(mounts->tables[i]);
        store_close(mounts->stores[i]);
    }
    free(mounts);
    return 0;
}

static Cell cell_in(const char *row, const char *value, int64_t time)
{
    return (Cell){slice_of(row), SLICE("f"), SLICE("q"), slice_of(value), .time = time};
}

static void put_cell(Table *table, Cell cell)
{
    assert_ok(try_put_if(table, NULL, cell));
}

/* Returns whether it is verbatim. */
static bool assert_newest(Table *table, const char *row, const char *value)
{
    Cell cell = cell_in(row, "", 0);
    Buffer storage = {0};
    assert_int_equal(table_get(table, &cell, &storage), 1);
    assert_slice(cell.value, value);
    buffer_free(&storage);
    return cell.verbatim;
}

typedef struct Tally {
    size_t rows;
    size_t cells;
    size_t verbatim;
} Tally;

static Tally tally(Table *table, const Scan *scan)
{
    Scanner *scanner = NULL;
    assert_ok(table_scan(table, scan, &scanner));
    Tally seen = {0};
    int result = 0;
    for (Cell cell; (result = scanner_next(scanner, &cell)) > 0; seen.cells++) {
        seen.rows += cell.starts_row;
        seen.verbatim += cell.verbatim;
    }
    assert_ok(result);
    scanner_close(scanner);
    return seen;
}

static void a_write_passes_another_mounts_future_version(void **state)
{
    Mounts *mounts = *state;
    put_cell(mounts->tables[0], cell_in("future", "later", clock_wall(clock_system()) + DAY));
    put_cell(mounts->tables[1], cell_in("future", "now", TIME_AUTO));
    assert_newest(mounts->tables[0], "future", "now");
}

static void the_newer_of_two_times_in_a_millisecond_stands(void **state)
{
    Mounts *mounts = *state;
    put_cell(mounts->tables[0], cell_in("fraction", "newer", 5002));
    put_cell(mounts->tables[0], cell_in("fraction", "older", 5001));
    put_cell(mounts->tables[0], cell_in("fraction", "oldest", 5000));
    assert_newest(mounts->tables[0], "fraction", "newer");

    Cell cell = cell_in("fraction", "", 0);
    assert_ok(table_delete_versions(mounts->tables[0], &cell, &(int64_t){5000}, 1));
    put_cell(mounts->tables[0], cell_in("fraction", "again", 5000));
    assert_newest(mounts->tables[0], "fraction", "again");
}

static void verbatim_follows_the_version(void **state)
{
    Mounts *mounts = *state;
    Cell cell = cell_in("verbatim", "text", 7000);
    cell.verbatim = true;
    put_cell(mounts->tables[0], cell);
    assert_true(assert_newest(mounts->tables[1], "verbatim", "text"));
    put_cell(mounts->tables[0], cell_in("verbatim", "text", 7000));
    assert_false(assert_newest(mounts->tables[1], "verbatim", "text"));
}

static void wide_rows_are_read_in_pieces(void **state)
{
    enum { COLUMNS = 3000, VERSIONS = 3 };
    Table *table = ((Mounts *)*state)->tables[0];
    Batch batch = {0};
    for (int i = 0; i < 3 * COLUMNS * VERSIONS; i++) {
        char qualifier[16];
        snprintf(qualifier, sizeof qualifier, "%05d", i / 3 / VERSIONS);
        Cell cell = {i % 3 ? SLICE("wide1") : SLICE("wide2"),
                     i % 3 == 1 ? SLICE("f") : SLICE("g"),
                     slice_of(qualifier),
                     SLICE("v"),
                     (1 + i / 3 % VERSIONS) * SECOND,
                     .verbatim = i % 3 == 1};
        assert_ok(batch_put(&batch, &cell));
    }
    assert_ok(table_write(table, &batch));
    batch_free(&batch);
    put_cell(table, cell_in("wide3", "narrow", TIME_AUTO));

    Scan scan = {.prefix = SLICE("wide"), .versions = VERSIONS_ALL};
    for (int reverse = 0; reverse <= 1; reverse++) {
        scan.reverse = reverse;
        Tally seen = tally(table, &scan);
        assert_int_equal(seen.rows, 3);
        assert_int_equal(seen.cells, 3 * COLUMNS * VERSIONS + 1);
        assert_int_equal(seen.verbatim, COLUMNS * VERSIONS);
    }
    scan = (Scan){.rows = &SLICE("wide1"), .row_count = 1};
    assert_int_equal(tally(table, &scan).cells, 2 * COLUMNS);
    scan.first_qualifier = SLICE("02990");
    assert_int_equal(tally(table, &scan).cells, 20);
}

static void long_scans_see_each_row_once(void **state)
{
    enum { ROWS = 20000 };
    Table *table = ((Mounts *)*state)->tables[0];
    Batch batch = {0};
    for (int i = 0; i < ROWS; i++) {
        char row[16];
        snprintf(row, sizeof row, "long%05d", i);
        Cell cell = cell_in(row, i % 2 ? "odd" : "even", TIME_AUTO);
        assert_ok(batch_put(&batch, &cell));
    }
    assert_ok(table_write(table, &batch));
    batch_free(&batch);

    Scan scan = {.prefix = SLICE("long")};
    assert_int_equal(tally(table, &scan).rows, ROWS);
    scan.reverse = true;
    assert_int_equal(tally(table, &scan).rows, ROWS);
    scan.conditions = &(Condition){SLICE("f"), SLICE("q"), COMPARE_EQUAL, SLICE("odd"), NULL};
    scan.condition_count = 1;
    assert_int_equal(tally(table, &scan).rows, ROWS / 2);
    scan.limit = 5000;
    assert_int_equal(tally(table, &scan).rows, 5000);
}

/* It reads the rows of the two tests before it. */
static void filters_run_on_the_server(void **state)
{
    Mounts *mounts = *state;
    Pattern *key = NULL;
    Pattern *value = NULL;
    assert_ok(pattern_compile(SLICE("^long0.*777$"), &key));
    assert_ok(pattern_compile(SLICE("^n[a-c]rrow"), &value));
    Condition conditions[] = {{SLICE("f"), SLICE("q"), COMPARE_MATCH, SLICE_EMPTY, value},
                              {SLICE("f"), SLICE("q"), COMPARE_EQUAL, SLICE("narrow"), NULL}};
    uint64_t before = read_metric(mounts->stores[0], "hbase_received_bytes_total");
    assert_int_equal(tally(mounts->tables[0], &(Scan){.match = key}).rows, 10);
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        Scan scan = {.conditions = &conditions[i], .condition_count = 1};
        assert_int_equal(tally(mounts->tables[0], &scan).rows, 1);
    }
    assert_true(read_metric(mounts->stores[0], "hbase_received_bytes_total") < before + 20 * KIB);
    pattern_free(key);
    pattern_free(value);
}

static void a_page_of_large_cells_is_asked_for_again(void **state)
{
    Table *table = ((Mounts *)*state)->tables[0];
    char *bytes = NEW_ARRAY(char, 4 * MIB);
    for (char row[] = "huge0"; row[4] < '6'; row[4]++) {
        Cell cell = cell_in(row, "", TIME_AUTO);
        cell.value = (Slice){bytes, 4 * MIB};
        put_cell(table, cell);
    }
    free(bytes);
    assert_int_equal(tally(table, &(Scan){.prefix = SLICE("huge")}).rows, 6);
}

static void limits_are_met_and_named(void **state)
{
    Table *table = ((Mounts *)*state)->tables[0];
    char *bytes = NEW_ARRAY(char, HBASE_CELL_MAX_DEFAULT);
    memset(bytes, 'z', KEY_MAX);
    Cell cell = {{bytes, KEY_MAX}, SLICE("f"), {bytes, KEY_MAX}, SLICE("v"), .time = TIME_AUTO};
    assert_refused(try_put_if(table, NULL, cell), ENAMETOOLONG, "HBase's limit");
    assert_int_equal(tally(table, &(Scan){.range.start = cell.row}).rows, 0);
    cell.row.len -= 100;
    put_cell(table, cell);
    assert_int_equal(tally(table, &(Scan){.prefix = SLICE("z")}).rows, 1);
    assert_int_equal(tally(table, &(Scan){.prefix = SLICE("z"), .after = cell.row}).rows, 0);

    cell = cell_in("big", "", TIME_AUTO);
    cell.value = (Slice){bytes, HBASE_CELL_MAX_DEFAULT - 24 - strlen("bigfq")};
    put_cell(table, cell);
    cell.value.len++;
    assert_refused(try_put_if(table, NULL, cell), EFBIG, "max_cell");
    free(bytes);

    assert_refused(table_flush(table), ENOTSUP, "HBase shell");
    assert_refused(table_split(table, &SLICE("m"), 1), ENOTSUP, "empty");
    assert_refused(table_add_family(table, SLICE("_cellfs"), &FAMILY_DEFAULTS), ENOTSUP, "name");
    assert_refused(table_add_family(table, SLICE("h"), &(FamilyOptions){1, .ttl = 1500}), ENOTSUP,
                   "whole seconds");
}

/* ---- Races between mounts ---- */

enum { RACERS = 4, LAPS = 60 };

typedef struct Racer {
    Table *table;
    pthread_barrier_t *start;
    int step;
    int wins;
    int result;
} Racer;

/* Some add and some subtract, so that values come round again. */
static void *count_laps(void *argument)
{
    Racer *racer = argument;
    for (; racer->result == 0 && racer->wins < LAPS; racer->wins++)
        racer->result = try_increment(racer->table, "counter", racer->step);
    return NULL;
}

static void *create_empty_cells(void *argument)
{
    Racer *racer = argument;
    for (int lap = 0; lap < LAPS; lap++) {
        char row[16];
        snprintf(row, sizeof row, "lock%d", lap);
        Cell cell = cell_in(row, "", TIME_AUTO);
        pthread_barrier_wait(racer->start);
        int result = try_put_if(
            racer->table, &(Check){cell.row, cell.family, cell.qualifier, .absent = true}, cell);
        racer->wins += result > 0;
        racer->result = MIN(racer->result, result);
    }
    return NULL;
}

static int race(Mounts *mounts, void *(*run)(void *))
{
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, RACERS);
    Racer racers[RACERS];
    pthread_t threads[RACERS];
    for (int i = 0; i < RACERS; i++) {
        racers[i] = (Racer){mounts->tables[i % 2], &start, i ? 1 : -1, 0, 0};
        pthread_create(&threads[i], NULL, run, &racers[i]);
    }
    int wins = 0;
    for (int i = 0; i < RACERS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < RACERS; i++) {
        assert_ok(racers[i].result);
        wins += racers[i].wins;
    }
    pthread_barrier_destroy(&start);
    return wins;
}

static void checked_writes_lose_nothing(void **state)
{
    assert_int_equal(race(*state, count_laps), RACERS * LAPS);
    assert_newest(((Mounts *)*state)->tables[0], "counter", "120");
}

static void one_racer_creates_an_empty_cell(void **state)
{
    assert_int_equal(race(*state, create_empty_cells), LAPS);
}

/* ---- Schemas ---- */

static void settings_reach_another_mount(void **state)
{
    Mounts *mounts = *state;
    Table *table = test_table(mounts->stores[0], "settings", "f");
    FamilyOptions options = {.versions = 7, .min_versions = 2, .ttl = HOUR};
    assert_ok(table_alter_family(table, SLICE("f"), &options));
    assert_ok(table_set_split_size(table, GIB));
    assert_ok(table_set_layout(table, (KeyLayout){LAYOUT_SALT, 3}));
    for (int64_t age = 4; age > 1; age--)
        put_cell(table, cell_in("old", "v", clock_wall(clock_system()) - age * HOUR));

    Table *other = NULL;
    Schema schema;
    RegionList regions;
    assert_ok(store_open_table(mounts->stores[1], SPACE_TABLES, SLICE("settings"), &other));
    assert_ok(table_schema(other, &schema));
    assert_int_equal(schema.families.count, 1);
    assert_int_equal(schema.families.items[0].options.versions, 7);
    assert_int_equal(schema.families.items[0].options.ttl, HOUR);
    assert_int_equal(schema.split_size, GIB);
    assert_int_equal(schema.layout.buckets, 3);
    assert_int_equal(tally(other, &(Scan){.versions = VERSIONS_ALL}).cells, 2);
    assert_ok(table_erase(other, SLICE_EMPTY, (KeyRange){0}));
    assert_int_equal(tally(table, &(Scan){0}).cells, 0);
    assert_ok(table_regions(other, &regions));
    assert_int_equal(regions.count, 3);

    assert_ok(table_drop(table));
    assert_refused(try_put_if(other, NULL, cell_in("r", "v", TIME_AUTO)), ENOENT, "no table");
    region_list_free(&regions);
    schema_free(&schema);
    table_release(other);
    table_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_passes_another_mounts_future_version),
        cmocka_unit_test(the_newer_of_two_times_in_a_millisecond_stands),
        cmocka_unit_test(verbatim_follows_the_version),
        cmocka_unit_test(wide_rows_are_read_in_pieces),
        cmocka_unit_test(long_scans_see_each_row_once),
        cmocka_unit_test(filters_run_on_the_server),
        cmocka_unit_test(a_page_of_large_cells_is_asked_for_again),
        cmocka_unit_test(limits_are_met_and_named),
        cmocka_unit_test(checked_writes_lose_nothing),
        cmocka_unit_test(one_racer_creates_an_empty_cell),
        cmocka_unit_test(settings_reach_another_mount),
    };
    return cmocka_run_group_tests(tests, open_mounts, close_mounts);
}
