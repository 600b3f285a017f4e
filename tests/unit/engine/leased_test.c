/* Leased tables, with two writers on one embedded table, whose clock the tests move. */
#include "engine/leased/leased.h"
#include "tests/unit/engine/fixture.h"

#define LOG SLICE("log")
#define DATA SLICE("data")

static Leased *open_leased(Fixture *fixture)
{
    return leased_new(table_retain(fixture->table), (Slice[]){LOG, DATA}, 2);
}

static void claim(Leased *leased)
{
    assert_ok(leased_claim(leased, CLAIM_FOR_USER));
    leased_adopt(leased);
}

/* `changes` is like "a=1 b=", where no value is a delete. */
static int change(Leased *leased, Slice family, const char *changes)
{
    Batch batch = {0};
    for (Slice rest = slice_of(changes), value, key; rest.len;) {
        slice_cut(&rest, ' ', &value);
        slice_cut(&value, '=', &key);
        Cell cell = {key, family, .value = value, .time = TIME_AUTO};
        assert_ok(
            batch_add(&batch, &(Mutation){value.len ? MUTATION_PUT : MUTATION_DELETE_CELL, cell}));
    }
    int result = table_write(leased_table(leased), &batch);
    batch_free(&batch);
    return result;
}

static int describe(Snapshot *snapshot, Buffer *out)
{
    Scan scan = {.columns = &(Column){DATA, .whole_family = true}, .column_count = 1};
    Scanner *scanner = NULL;
    int result = snapshot_scan(snapshot, &scan, &scanner);
    for (Cell cell; result >= 0 && (result = scanner_next(scanner, &cell)) > 0;)
        buffer_printf(out, "%s%.*s=%.*s", out->len ? " " : "", SLICE_ARGS(cell.row),
                      SLICE_ARGS(cell.value));
    scanner_close(scanner);
    return result;
}

static void assert_snapshot(Snapshot *snapshot, const char *expected)
{
    Buffer text = {0};
    assert_ok(describe(snapshot, &text));
    assert_slice(buffer_slice(&text), expected);
    buffer_free(&text);
}

static Snapshot *snapshot_of(Leased *leased)
{
    Snapshot *snapshot = NULL;
    assert_ok(table_snapshot(leased_table(leased), &snapshot));
    return snapshot;
}

static void assert_shows(Leased *leased, const char *expected)
{
    Snapshot *snapshot = snapshot_of(leased);
    assert_snapshot(snapshot, expected);
    snapshot_release(snapshot);
}

static void a_reader_sees_what_it_has_adopted(void **state)
{
    Fixture *fixture = *state;
    Leased *writer = open_leased(fixture);
    Leased *reader = open_leased(fixture);
    claim(writer);
    assert_ok(change(writer, DATA, "a=1 b=2"));
    assert_int_equal(leased_poll(reader), LEASED_CHANGED);
    leased_adopt(reader);

    assert_ok(change(writer, LOG, "1=x"));
    assert_int_equal(leased_peek(reader), 0);
    manual_clock_advance(&fixture->clock, SECOND);
    assert_int_equal(leased_peek(reader), 1);
    assert_int_equal(leased_poll(reader), LEASED_APPENDED);
    assert_ok(change(writer, DATA, "a= b=3 c=4"));
    assert_int_equal(leased_poll(reader), LEASED_CHANGED);
    assert_shows(reader, "a=1 b=2");
    assert_shows(writer, "b=3 c=4");
    leased_adopt(reader);
    assert_shows(reader, "b=3 c=4");
    table_release(leased_table(writer));
    table_release(leased_table(reader));
}

static void one_writes_at_a_time(void **state)
{
    Fixture *fixture = *state;
    Leased *first = open_leased(fixture);
    Leased *second = open_leased(fixture);
    assert_refused(change(first, DATA, "a=0"), EBUSY, "writer");
    claim(first);
    manual_clock_advance(&fixture->clock, LEASE_TERM - SECOND);
    assert_int_equal(leased_renew(first), 1);
    assert_ok(change(first, DATA, "a=1"));
    manual_clock_advance(&fixture->clock, LEASE_TERM - SECOND);
    assert_refused(leased_claim(second, CLAIM_FOR_USER), EBUSY, "is writing it");
    assert_ok(leased_release(first));
    assert_refused(leased_claim(second, CLAIM_FOR_UPKEEP), EBUSY, "is writing it");

    manual_clock_advance(&fixture->clock, HOUR);
    assert_ok(leased_claim(second, CLAIM_FOR_UPKEEP));
    assert_refused(change(second, DATA, "b=0"), EBUSY, "writer");
    leased_adopt(second);
    assert_ok(change(second, DATA, "b=2"));
    claim(first);
    assert_shows(first, "a=1 b=2");
    table_release(leased_table(first));
    table_release(leased_table(second));
}

static void what_an_overtaken_writer_sends_is_never_read(void **state)
{
    Fixture *fixture = *state;
    Leased *old = open_leased(fixture);
    Leased *new = open_leased(fixture);
    claim(old);
    assert_ok(change(old, DATA, "a=1 b=1"));
    manual_clock_advance(&fixture->clock, LEASE_TERM);
    claim(new);
    assert_ok(change(new, DATA, "a=2"));
    assert_refused(change(old, DATA, "a=late b= c=late"), EBUSY, "taken over");
    assert_ok(change(new, DATA, "d=2"));
    assert_shows(new, "a=2 b=1 d=2");
    assert_int_equal(leased_renew(old), 0);
    table_release(leased_table(old));
    table_release(leased_table(new));
}

static void collect_later(Fixture *fixture, Leased *leased)
{
    manual_clock_advance(&fixture->clock, LEASED_HISTORY);
    assert_ok(leased_collect(leased));
}

static void history_is_collected_and_old_readers_are_told(void **state)
{
    Fixture *fixture = *state;
    Leased *leased = open_leased(fixture);
    claim(leased);
    assert_ok(change(leased, DATA, "a=old b=1 c=1"));
    Snapshot *early = snapshot_of(leased);
    assert_ok(change(leased, DATA, "a=new b="));
    Snapshot *late = snapshot_of(leased);

    collect_later(fixture, leased);
    assert_snapshot(early, "a=old b=1 c=1");
    collect_later(fixture, leased);
    collect_later(fixture, leased);
    Buffer text = {0};
    assert_refused(describe(early, &text), EIO, "changed during a read");
    assert_snapshot(late, "a=new c=1");
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), 3); /* those and the control cell */
    assert_null(strstr(scan_text(fixture, &(Scan){.prefix = SLICE("b")}), "old"));
    buffer_free(&text);
    snapshot_release(early);
    snapshot_release(late);
    table_release(leased_table(leased));
}

static void a_table_made_again_shares_nothing_with_the_one_before(void **state)
{
    Fixture *fixture = *state;
    Leased *old = open_leased(fixture);
    Leased *new = open_leased(fixture);
    claim(old);
    assert_ok(change(old, DATA, "a=old"));
    collect_later(fixture, old);
    collect_later(fixture, old);
    Snapshot *paused = snapshot_of(old);

    assert_ok(table_erase(fixture->table, SLICE_EMPTY, (KeyRange){0}));
    claim(new);
    assert_ok(change(new, DATA, "a=1"));
    assert_refused(change(old, DATA, "late=old"), EBUSY, "taken over");
    assert_ok(change(new, DATA, "b=2"));
    assert_shows(new, "a=1 b=2");

    manual_clock_advance(&fixture->clock, SECOND);
    assert_refused(describe(paused, &fixture->text), EIO, "dropped during the read");
    snapshot_release(paused);
    table_release(leased_table(old));
    table_release(leased_table(new));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_reader_sees_what_it_has_adopted),
        fixture_test(one_writes_at_a_time),
        fixture_test(what_an_overtaken_writer_sends_is_never_read),
        fixture_test(history_is_collected_and_old_readers_are_told),
        fixture_test(a_table_made_again_shares_nothing_with_the_one_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
