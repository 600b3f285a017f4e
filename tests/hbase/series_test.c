/* Time series on a real HBase, with a clock that the test moves: what is replaced is collected. */
#include "tests/hbase/stores.h"
#include "tests/unit/tsdb/rig.h"

enum { POINTS = 3000, ROUNDS = 4 };

/* A rig with no simulated disk: one mount of the cluster. */
static void mount_rig(Rig *rig, ManualClock *clock)
{
    HbaseOptions options = test_options();
    options.clock = &clock->clock;
    *rig = (Rig){.store = test_store(&options)};
    assert_ok(tsdb_open(rig->store, TSDB_STEPPED, &rig->tsdb));
    int result = tsdb_create_database(rig->tsdb, SLICE("d"));
    assert_ok(result == -EEXIST ? 0 : result);
    assert_ok(tsdb_open_database(rig->tsdb, SLICE("d"), &rig->database));
}

static void unmount_rig(Rig *rig)
{
    database_release(rig->database);
    assert_ok(tsdb_close(rig->tsdb));
    assert_ok(store_close(rig->store));
    buffer_free(&rig->text);
}

static void idle(Rig *rig, ManualClock *clock, int minutes)
{
    for (; minutes > 0; minutes--) {
        manual_clock_advance(clock, MINUTE);
        for (int worked = 1; worked;)
            assert_ok(worked = tsdb_step(rig->tsdb));
    }
}

/* What lies in HBase: see engine/leased/state.h. */
typedef struct Stored {
    size_t garbage; /* cells that are replaced, deletes, or the log of commits */
    size_t bytes;
} Stored;

static Stored survey(Rig *rig)
{
    Table *table = NULL;
    Scanner *scanner = NULL;
    assert_ok(store_open_table(rig->store, SPACE_SERIES, SLICE("d"), &table));
    assert_ok(table_scan(table, &(Scan){0}, &scanner));
    Stored stored = {0};
    int result = 0;
    for (Cell cell; (result = scanner_next(scanner, &cell)) > 0; stored.bytes += cell.value.len)
        stored.garbage += !cell.starts_row || !cell.value.len || cell.row.data[0] == 'L';
    assert_ok(result);
    scanner_close(scanner);
    table_release(table);
    return stored;
}

static void write_round(Rig *rig, Random *random)
{
    assert_ok(ingest_open(rig->database, SLICE_EMPTY, &rig->ingest));
    for (int i = 0; i < POINTS; i++)
        assert_ok(rig_add(rig, i % 2 ? "a" : "b", RIG_START - SECONDS(i), random_fraction(random)));
    rig_commit(rig);
    ingest_close(rig->ingest);
    assert_ok(database_compact(rig->database));
}

static void a_reader_collects_what_the_writer_replaced_and_what_expires(void **state)
{
    (void)state;
    ManualClock clock;
    manual_clock_init(&clock, RIG_START / NANOS_PER_MICRO);
    Rig writer;
    Rig reader;
    mount_rig(&writer, &clock);
    Random random = {1};
    for (int round = 0; round < ROUNDS; round++)
        write_round(&writer, &random);
    QuerySpec raw = rig_spec("raw", "");
    Buffer points = buffer_of(slice_of(rig_read(&writer, &raw)));
    unmount_rig(&writer);

    mount_rig(&reader, &clock);
    Stored written = survey(&reader);
    idle(&reader, &clock, 14);
    assert_true(survey(&reader).garbage >= written.garbage && written.garbage > 0);
    idle(&reader, &clock, 32);
    Stored collected = survey(&reader);
    assert_int_equal(collected.garbage, 0);
    assert_in_range(collected.bytes, 6 * POINTS, written.bytes / ROUNDS);
    assert_string_equal(rig_read(&reader, &raw), buffer_text(&points));

    rig_set_retention(&reader, "raw", HOURS(1));
    rig_set_retention(&reader, "1m", HOURS(1));
    idle(&reader, &clock, 180);
    assert_int_equal(survey(&reader).garbage, 0);
    assert_true(survey(&reader).bytes < collected.bytes / 4);
    QuerySpec hours = rig_spec("1h", "count");
    assert_string_equal(rig_read(&reader, &hours), "-3600 a 1500\n-3600 b 1499\n0 b 1\n");
    unmount_rig(&reader);
    buffer_free(&points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_collects_what_the_writer_replaced_and_what_expires),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
