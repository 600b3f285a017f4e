/* The store as a whole: limits, the lock, read-only use, a full disk, and backups. */
#include "engine/lsm/repair.h"
#include "tests/unit/engine/fixture.h"

static void keys_and_cells_work_up_to_their_limits(void **state)
{
    Fixture *fixture = *state;
    assert_ok(table_set_layout(fixture->table, (KeyLayout){LAYOUT_HASH, 0}));
    char *bytes = memset(memory_alloc(VALUE_MAX + 1), 'x', VALUE_MAX + 1);
    Cell largest = {
        {bytes, KEY_MAX}, SLICE("f"), {bytes, KEY_MAX}, {bytes, VALUE_MAX}, 1, false, false};
    Batch batch = {0};
    Cell cell = largest;
    cell.row.len++;
    assert_refused(batch_put(&batch, &cell), ENAMETOOLONG, "32767");
    cell = largest;
    cell.qualifier.len++;
    assert_refused(batch_put(&batch, &cell), ENAMETOOLONG, "32767");
    cell = largest;
    cell.value.len++;
    assert_refused(batch_put(&batch, &cell), EFBIG, "64 MiB");

    assert_ok(batch_put(&batch, &largest));
    assert_ok(table_write(fixture->table, &batch));
    batch_free(&batch);
    fixture_reopen(fixture);
    assert_int_equal(table_get(fixture->table, &cell, &fixture->text), 1);
    assert_true(slice_equal(cell.value, largest.value));
    free(bytes);
}

static void bad_names_and_options_are_refused(void **state)
{
    Fixture *fixture = *state;
    Table *table = fixture->table;
    assert_refused(try_put(table, "r", "nope:q", "v", TIME_AUTO), ENOENT,
                   "\"nope\" is not declared");
    assert_refused(try_put(table, "", "f:q", "v", TIME_AUTO), EINVAL, "empty");
    assert_refused(try_put(table, "r", "f:q", "v", TIME_MAX + 1), ERANGE, "9999");
    assert_refused(table_add_family(table, SLICE("f"), &FAMILY_DEFAULTS), EEXIST, "exists");
    assert_refused(table_add_family(table, SLICE("a:b"), &FAMILY_DEFAULTS), EINVAL, "\":\"");
    assert_refused(table_alter_family(table, SLICE("f"), &(FamilyOptions){0}), EINVAL, "at least");
    assert_refused(store_create_table(fixture->store, SPACE_TABLES, SLICE("t")), EEXIST, "exists");
    assert_refused(store_create_table(fixture->store, SPACE_TABLES, SLICE("\x1b[2J")), EINVAL,
                   "\\x1B");
    assert_ok(store_create_table(fixture->store, SPACE_SERIES, SLICE("t")));
    assert_ok(table_drop(table));
    assert_refused(try_put(table, "r", "f:q", "v", TIME_AUTO), ENOENT, "dropped");
}

static void a_store_in_use_is_refused(void **state)
{
    Fixture *fixture = *state;
    Scratch scratch = scratch_make();
    LsmOptions options = fixture->options;
    options.disk = scratch.disk;
    Store *store = NULL;
    assert_ok(lsm_open(&options, &store));
    assert_ok(disk_open_directory(scratch.path, DISK_WRITE, &options.disk));
    assert_refused(lsm_open(&options, &(Store *){NULL}), EBUSY, "in use");
    disk_close(options.disk);
    assert_ok(store_close(store));
    scratch_remove(&scratch);
}

static SimVerdict forbid_changes(SimWatcher *watcher, SimOperation operation, const char *name)
{
    (void)watcher;
    if (operation != SIM_READ)
        fail_test("%s was changed", name);
    return SIM_PROCEED;
}

/* Leaves the fixture read-only on a store whose log has not been flushed. */
static void reopen_read_only(Fixture *fixture)
{
    static SimWatcher watcher = {forbid_changes};
    SimDisk *sim = sim_disk_after_kill(fixture->sim);
    sim_disk_watch(sim, &watcher);
    fixture->options.read_only = true;
    fixture_move_to(fixture, sim);
}

static void a_read_only_store_replays_its_log_and_changes_nothing(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "r", "f:q", "logged", TIME_AUTO);
    reopen_read_only(fixture);
    assert_string_equal(scan_text(fixture, &(Scan){0}), "r f:q logged\n");
    assert_refused(try_put(fixture->table, "r", "f:q", "v", TIME_AUTO), EROFS, "read-only");
    assert_refused(table_flush(fixture->table), EROFS, "read-only");
    assert_ok(store_sync(fixture->store));
}

static void with_sync_a_write_survives_a_power_cut(void **state)
{
    Fixture *fixture = *state;
    fixture->options.sync = true;
    fixture_reopen(fixture);
    Random random = {1};
    for (size_t row = 0; row < 30; row++) {
        put_rows(fixture, row, 1);
        fixture_move_to(fixture, sim_disk_after_power_cut(fixture->sim, &random));
        assert_int_equal(count_rows(fixture->table, &(Scan){0}), row + 1);
    }
}

static void on_a_full_disk_deleting_lets_writes_resume(void **state)
{
    Fixture *fixture = *state;
    sim_disk_set_capacity(fixture->sim, 512 * KIB);
    size_t rows = 0;
    while (try_put_rows(fixture->table, rows, 50) == 0)
        rows += 50;
    assert_true(sim_disk_used(fixture->sim) > 400 * KIB);
    assert_refused(try_put_rows(fixture->table, rows, 50), ENOSPC, "the disk is full");
    fixture_reopen(fixture);
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), rows);

    for (int i = 0; i < 20; i++)
        assert_ok(table_delete_matching(fixture->table, &(Scan){.limit = 100}, &(uint64_t){0}));
    put_rows(fixture, rows, 1000);
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), rows - 1000);
}

/* A cell's close(2) cannot report a full disk, so what its write(2) admitted must be taken. */
static void a_reserved_write_is_taken_even_if_others_fill_the_disk_first(void **state)
{
    Fixture *fixture = *state;
    sim_disk_set_capacity(fixture->sim, 512 * KIB);
    assert_ok(store_reserve(fixture->store, 4 * KIB));
    for (size_t rows = 0; try_put_rows(fixture->table, rows, 10) == 0;)
        rows += 10;
    assert_refused(store_reserve(fixture->store, 4 * KIB), ENOSPC, "the disk is full");

    Cell cell = cell_at("late", "f:q");
    cell.value = (Slice){(char[4 * KIB]){0}, 4 * KIB};
    Batch batch = {.reserved = true};
    assert_ok(batch_put(&batch, &cell));
    assert_ok(table_write(fixture->table, &batch));
    batch_free(&batch);
    assert_int_equal(count_rows(fixture->table, &(Scan){.prefix = SLICE("late")}), 1);
}

static void a_table_can_be_dropped_when_others_have_filled_the_disk(void **state)
{
    Fixture *fixture = *state;
    put_rows(fixture, 0, 1000);
    sim_disk_set_capacity(fixture->sim, sim_disk_used(fixture->sim));
    assert_int_equal(try_put_rows(fixture->table, 1000, 1000), -ENOSPC);
    assert_ok(table_drop(fixture->table));
}

typedef struct Stream {
    BackupSource source;
    Slice left;
} Stream;

static int stream_read(BackupSource *source, char *to, size_t len)
{
    Stream *stream = CONTAINER_OF(source, Stream, source);
    if (len > stream->left.len)
        return error_set(EIO, "cut short");
    bytes_copy(to, slice_head(stream->left, len));
    stream->left = slice_skip(stream->left, len);
    return 0;
}

static void restore(Fixture *fixture, Backup *backup)
{
    Buffer bytes = {0};
    int result = 0;
    while ((result = backup->read(backup, &bytes)) > 0)
        continue;
    assert_ok(result);
    assert_int_equal(bytes.len, backup->size);
    backup->close(backup);

    SimDisk *sim = sim_disk_new();
    Stream stream = {{.read = stream_read}, buffer_slice(&bytes)};
    assert_ok(lsm_restore(&stream.source, sim_disk_as_disk(sim)));
    assert_refused(lsm_restore(&stream.source, sim_disk_as_disk(sim)), ENOTEMPTY,
                   "empty directory");
    fixture_move_to(fixture, sim_disk_after_power_cut(sim, &(Random){1}));
    sim_disk_free(sim);
    buffer_free(&bytes);
}

static void a_backup_is_the_store_as_it_was_when_it_began(void **state)
{
    Fixture *fixture = *state;
    put_rows(fixture, 0, 1010);
    Backup *backup = NULL;
    assert_ok(store_backup(fixture->store, &backup));
    assert_ok(table_erase(fixture->table, SLICE_EMPTY, (KeyRange){0}));
    put_rows(fixture, 5000, 500);
    restore(fixture, backup);
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), 1010);

    put_rows(fixture, 2000, 5);
    reopen_read_only(fixture);
    assert_ok(store_backup(fixture->store, &backup));
    restore(fixture, backup);
    assert_int_equal(count_rows(fixture->table, &(Scan){0}), 1015);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(keys_and_cells_work_up_to_their_limits),
        fixture_test(bad_names_and_options_are_refused),
        fixture_test(a_store_in_use_is_refused),
        fixture_test(a_read_only_store_replays_its_log_and_changes_nothing),
        fixture_test(with_sync_a_write_survives_a_power_cut),
        fixture_test(on_a_full_disk_deleting_lets_writes_resume),
        fixture_test(a_reserved_write_is_taken_even_if_others_fill_the_disk_first),
        fixture_test(a_table_can_be_dropped_when_others_have_filled_the_disk),
        fixture_test(a_backup_is_the_store_as_it_was_when_it_began),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
