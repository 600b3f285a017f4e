/*
 * The same random puts, deletes and scans, on HBase and on the embedded engine, give the same
 * answers. HBase takes each batch first, and the engine takes it with the times that it was given.
 */
#include "engine/lsm/lsm.h"
#include "tests/crash/sim_disk.h"
#include "tests/hbase/stores.h"
#include "tests/unit/engine/random_scan.h"

#include <inttypes.h>
#include <stdio.h>

enum { STEPS = 500, BATCH_MAX = 40, BULK = 300, BUSY_ROWS = 12 };

typedef struct Pair {
    Random random;
    ManualClock clock;
    ModelTable shape; /* only its layout and families are used */
    Table *hbase;
    Table *embedded;
    size_t step;
    /* With `to`, HBase shows pushed-out versions of the empty qualifier. So a run has only one. */
    bool with_empty_qualifier;
} Pair;

static Slice random_busy_row(Pair *pair)
{
    Random *random = &pair->random;
    return model_row(random_below(random, random_one_in(random, 2) ? BUSY_ROWS : MODEL_ROWS));
}

static Mutation random_mutation(Pair *pair, Slice row)
{
    Random *random = &pair->random;
    Mutation mutation = {MUTATION_PUT, {.row = row, .time = TIME_AUTO}};
    if (random_one_in(random, 8))
        mutation.kind = random_one_in(random, 4) ? MUTATION_DELETE_FAMILY : MUTATION_DELETE_CELL;
    Cell *cell = &mutation.cell;
    cell->family = model_family(random_family(random, &pair->shape));
    cell->qualifier = model_qualifier(random_qualifier(random));
    if (!cell->qualifier.len && !pair->with_empty_qualifier)
        cell->qualifier = model_qualifier(1);
    model_value((uint32_t)random_next(random), cell);
    cell->verbatim &= !cell->value.len || !memchr(cell->value.data, '\n', cell->value.len);
    if (random_one_in(random, 2))
        cell->time = random_time(random, pair->clock.wall);
    return mutation;
}

/* -1 if the embedded table lacks the cell. */
static int64_t newest_time(Pair *pair, Cell cell)
{
    Buffer storage = {0};
    int found = table_get(pair->embedded, &cell, &storage);
    assert_ok(found);
    buffer_free(&storage);
    return found ? cell.time : -1;
}

/* One mutation at a time, to see that each put with no time of its own became the newest. */
static void follow_suit(Pair *pair, const Batch *asked, const Batch *written)
{
    Mutation before;
    Mutation after;
    for (size_t a = 0, b = 0; batch_next(asked, &a, &before) && batch_next(written, &b, &after);) {
        if (before.kind == MUTATION_PUT && before.cell.time == TIME_AUTO && asked->count == 1)
            assert_true(after.cell.time > newest_time(pair, after.cell));
        Batch one = {0};
        assert_ok(batch_add(&one, &after));
        assert_ok(table_write(pair->embedded, &one));
        batch_free(&one);
    }
}

static void write_both(Pair *pair, const Check *check, Slice only_row, size_t count)
{
    Batch asked = {0};
    Batch written = {0};
    for (size_t i = 0; i < count; i++) {
        Mutation mutation = random_mutation(pair, only_row.len ? only_row : random_busy_row(pair));
        assert_ok(batch_add(&asked, &mutation));
        assert_ok(batch_add(&written, &mutation));
    }
    int expected = table_write_if(pair->embedded, check, &(Batch){0});
    int result = table_write_if(pair->hbase, check, &written);
    assert_ok(result);
    assert_int_equal(result, expected);
    if (result)
        follow_suit(pair, &asked, &written);
    batch_free(&asked);
    batch_free(&written);
}

static void write_batch(Pair *pair)
{
    Random *random = &pair->random;
    size_t count = 1 + random_below(random, random_one_in(random, 3) ? BATCH_MAX : 3);
    Slice row = random_one_in(random, 2) ? random_busy_row(pair) : SLICE_EMPTY;
    write_both(pair, NULL, row, random_one_in(random, 40) ? BULK : count);
}

static void check_and_write(Pair *pair)
{
    Random *random = &pair->random;
    Cell cell = random_mutation(pair, random_busy_row(pair)).cell;
    Buffer storage = {0};
    assert_ok(table_get(pair->embedded, &cell, &storage));
    Slice values[] = {buffer_slice(&storage), buffer_slice(&storage), SLICE_EMPTY, SLICE("other")};
    Check check = {cell.row, cell.family, cell.qualifier, random_one_in(random, 3),
                   values[random_below(random, COUNT_OF(values))]};
    write_both(pair, &check, cell.row, random_below(random, 4));
    buffer_free(&storage);
}

static void delete_version(Pair *pair)
{
    Cell cell = random_mutation(pair, random_busy_row(pair)).cell;
    int64_t time = random_one_in(&pair->random, 2) ? newest_time(pair, cell) : cell.time;
    if (time < 0)
        return;
    assert_ok(table_delete_versions(pair->hbase, &cell, &time, 1));
    assert_ok(table_delete_versions(pair->embedded, &cell, &time, 1));
}

static void delete_matching(Pair *pair)
{
    RandomScan made;
    random_scan_init(&made, &pair->random, &pair->shape, pair->clock.wall);
    made.scan.rows = NULL;
    made.scan.first_qualifier = SLICE_EMPTY;
    made.scan.limit = 1 + random_below(&pair->random, 4);
    made.scan.from = made.scan.to = made.scan.versions = 0;
    uint64_t rows = 0;
    uint64_t expected = 0;
    assert_ok(table_delete_matching(pair->hbase, &made.scan, &rows));
    assert_ok(table_delete_matching(pair->embedded, &made.scan, &expected));
    assert_int_equal(rows, expected);
    random_scan_free(&made);
}

static void erase_range(Pair *pair)
{
    Slice family = model_family(random_family(&pair->random, &pair->shape));
    KeyRange range =
        pair->shape.layout.kind <= LAYOUT_SALT ? random_range(&pair->random) : (KeyRange){0};
    assert_ok(table_erase(pair->hbase, family, range));
    assert_ok(table_erase(pair->embedded, family, range));
}

static void pass_time(Pair *pair)
{
    manual_clock_advance(&pair->clock, (int64_t)random_below(&pair->random, 8 * SECOND));
}

static void print_cells(Table *table, const Scan *scan, Buffer *out)
{
    Scanner *scanner = NULL;
    assert_ok(table_scan(table, scan, &scanner));
    Cell cell;
    int result = 0;
    while ((result = scanner_next(scanner, &cell)) > 0) {
        buffer_printf(out, "%d %s", cell.starts_row, QUOTE(cell.row));
        if (!scan->keys_only)
            buffer_printf(out, " %s %s %" PRId64 " %d %zu %s", QUOTE(cell.family),
                          QUOTE(cell.qualifier), cell.time, cell.verbatim, cell.value.len,
                          QUOTE(cell.value));
        buffer_append_byte(out, '\n');
    }
    assert_ok(result);
    scanner_close(scanner);
}

static void compare(Pair *pair, const Scan *scan)
{
    Buffer found = {0};
    Buffer expected = {0};
    print_cells(pair->hbase, scan, &found);
    print_cells(pair->embedded, scan, &expected);
    size_t at = slice_shared(buffer_slice(&found), buffer_slice(&expected));
    if (at < found.len || at < expected.len) {
        while (at && buffer_text(&found)[at - 1] != '\n')
            at--;
        fail_test("step %zu: HBase has\n%.300s\nwhere the engine has\n%.300s", pair->step,
                  buffer_text(&found) + at, buffer_text(&expected) + at);
    }
    buffer_free(&found);
    buffer_free(&expected);
}

static void compare_random_scan(Pair *pair)
{
    RandomScan made;
    random_scan_init(&made, &pair->random, &pair->shape, pair->clock.wall);
    if (pair->with_empty_qualifier)
        made.scan.to = 0;
    compare(pair, &made.scan);
    random_scan_free(&made);
}

static void compare_all(Pair *pair)
{
    compare(pair, &(Scan){.versions = VERSIONS_ALL});
}

static void take_step(Pair *pair)
{
    static const struct {
        unsigned percent;
        void (*run)(Pair *pair);
    } steps[] = {
        {30, write_batch}, {10, check_and_write}, {8, delete_version},       {2, delete_matching},
        {1, erase_range},  {5, pass_time},        {39, compare_random_scan}, {5, compare_all},
    };
    size_t chosen = 0;
    for (uint64_t left = random_below(&pair->random, 100); left >= steps[chosen].percent; chosen++)
        left -= steps[chosen].percent;
    steps[chosen].run(pair);
}

static Table *make_table(Pair *pair, Store *store, const char *name)
{
    Table *table = test_table(store, name, "");
    assert_ok(table_set_layout(table, pair->shape.layout));
    for (size_t i = 0; i < MODEL_FAMILIES; i++) {
        pair->shape.families[i].declared = true;
        assert_ok(table_add_family(table, model_family(i), &(FamilyOptions){.versions = i + 1}));
    }
    return table;
}

static void run_pair(uint64_t seed, KeyLayout layout, size_t memory)
{
    Pair *pair = NEW(Pair);
    pair->random.state = seed;
    pair->shape.layout = layout;
    pair->with_empty_qualifier = seed % 4 < 2;
    manual_clock_init(&pair->clock, INT64_C(1700000000) * SECOND);
    HbaseOptions options = test_options();
    options.clock = &pair->clock.clock;
    options.memory = memory;
    Store *cluster = test_store(&options);
    SimDisk *disk = sim_disk_new();
    Store *local = NULL;
    assert_ok(
        lsm_open(&(LsmOptions){sim_disk_as_disk(disk), options.clock, .memory = 64 * MIB}, &local));

    char name[32];
    snprintf(name, sizeof name, "seed%" PRIu64, seed);
    print_message("%s\n", name);
    pair->hbase = make_table(pair, cluster, name);
    pair->embedded = make_table(pair, local, name);
    for (; pair->step < STEPS; pair->step++)
        take_step(pair);
    compare_all(pair);

    table_release(pair->hbase);
    table_release(pair->embedded);
    assert_ok(store_close(cluster));
    assert_ok(store_close(local));
    sim_disk_free(disk);
    free(pair);
}

/* With little memory, pages hold a row or two. */
static void both_back_ends_agree(void **state)
{
    (void)state;
    static const KeyLayout layouts[] = {{LAYOUT_PLAIN, 0}, {LAYOUT_PLAIN, 0}, {LAYOUT_SALT, 3},
                                        {LAYOUT_PLAIN, 0}, {LAYOUT_HASH, 0},  {LAYOUT_REVERSE, 0}};
    for (uint64_t seed = 0; seed < COUNT_OF(layouts) * test_effort(); seed++)
        run_pair(seed, layouts[seed % COUNT_OF(layouts)], seed % 2 ? 64 * KIB : 512 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_back_ends_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
