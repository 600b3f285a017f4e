#include "tests/unit/engine/fixture.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void fixture_open(Fixture *fixture)
{
    fixture->options.disk = sim_disk_as_disk(fixture->sim);
    assert_ok(lsm_open(&fixture->options, &fixture->store));
    store_open_table(fixture->store, SPACE_TABLES, SLICE("t"), &fixture->table);
}

static void fixture_close(Fixture *fixture)
{
    table_release(fixture->table);
    fixture->table = NULL;
    assert_ok(store_close(fixture->store));
}

int fixture_setup(void **state)
{
    Fixture *fixture = NEW(Fixture);
    fixture->sim = sim_disk_new();
    manual_clock_init(&fixture->clock, FIXTURE_START);
    fixture->options =
        (LsmOptions){.clock = &fixture->clock.clock, .memory = LSM_MEMORY_MIN, .stepped = true};
    fixture_open(fixture);
    assert_ok(store_create_table(fixture->store, SPACE_TABLES, SLICE("t")));
    assert_ok(store_open_table(fixture->store, SPACE_TABLES, SLICE("t"), &fixture->table));
    assert_ok(table_add_family(fixture->table, SLICE("f"), &FAMILY_DEFAULTS));
    *state = fixture;
    return 0;
}

int fixture_teardown(void **state)
{
    Fixture *fixture = *state;
    fixture_close(fixture);
    sim_disk_free(fixture->sim);
    buffer_free(&fixture->text);
    free(fixture);
    return 0;
}

void fixture_reopen(Fixture *fixture)
{
    fixture_close(fixture);
    fixture_open(fixture);
}

void fixture_move_to(Fixture *fixture, SimDisk *sim)
{
    fixture_close(fixture);
    sim_disk_free(fixture->sim);
    fixture->sim = sim;
    fixture_open(fixture);
}

void fixture_settle(Fixture *fixture)
{
    int result = 0;
    while ((result = lsm_step(fixture->store)) > 0)
        continue;
    assert_ok(result);
}

Cell cell_at(const char *row, const char *column)
{
    Cell cell = {.row = slice_of(row), .qualifier = slice_of(column), .time = TIME_AUTO};
    slice_cut(&cell.qualifier, ':', &cell.family);
    return cell;
}

int try_put_if(Table *table, const Check *check, Cell cell)
{
    Batch batch = {0};
    int result = batch_put(&batch, &cell);
    if (result == 0)
        result = table_write_if(table, check, &batch);
    batch_free(&batch);
    return result;
}

int try_put(Table *table, const char *row, const char *column, const char *value, int64_t time)
{
    Cell cell = cell_at(row, column);
    cell.value = slice_of(value);
    cell.time = time;
    int result = try_put_if(table, NULL, cell);
    return MIN(result, 0);
}

int try_increment(Table *table, const char *row, int step)
{
    Buffer storage = {0};
    int result = 0;
    while (result == 0) {
        Cell cell = cell_at(row, "f:q");
        int found = table_get(table, &cell, &storage);
        char next[24];
        snprintf(next, sizeof next, "%ld", strtol(buffer_text(&storage), NULL, 10) + step);
        Check check = {cell.row, cell.family, cell.qualifier, !found, buffer_slice(&storage)};
        cell.value = slice_of(next);
        cell.time = TIME_AUTO;
        result = found < 0 ? found : try_put_if(table, &check, cell);
    }
    buffer_free(&storage);
    return MIN(result, 0);
}

void put(Fixture *fixture, const char *row, const char *column, const char *value, int64_t time)
{
    assert_ok(try_put(fixture->table, row, column, value, time));
}

RowName row_name(size_t number)
{
    RowName name;
    snprintf(name.text, sizeof name.text, "row%08zu", number);
    return name;
}

int try_put_rows(Table *table, size_t first, size_t count)
{
    Batch batch = {0};
    int result = 0;
    for (size_t number = first; result == 0 && number < first + count; number++) {
        char value[17];
        snprintf(value, sizeof value, "%016" PRIx64, random_next(&(Random){number}));
        RowName name = row_name(number);
        Cell cell = cell_at(name.text, "f:q");
        cell.value = slice_of(value);
        assert_ok(batch_put(&batch, &cell));
        if (batch.count == 50 || number + 1 == first + count) {
            result = table_write(table, &batch);
            batch_clear(&batch);
        }
    }
    batch_free(&batch);
    return result;
}

void put_rows(Fixture *fixture, size_t first, size_t count)
{
    assert_ok(try_put_rows(fixture->table, first, count));
}

int list_cells(Table *table, const Scan *scan, Buffer *out)
{
    Scanner *scanner = NULL;
    Cell cell;
    int result = table_scan(table, scan, &scanner);
    while (result >= 0 && (result = scanner_next(scanner, &cell)) > 0) {
        buffer_printf(out, "%.*s %.*s:%.*s %.*s\n", SLICE_ARGS(cell.row), SLICE_ARGS(cell.family),
                      SLICE_ARGS(cell.qualifier), SLICE_ARGS(cell.value));
    }
    scanner_close(scanner);
    return result;
}

const char *scan_text(Fixture *fixture, const Scan *scan)
{
    fixture->text.len = 0;
    assert_ok(list_cells(fixture->table, scan, &fixture->text));
    return buffer_text(&fixture->text);
}

uint64_t count_rows(Table *table, const Scan *scan)
{
    Scanner *scanner = NULL;
    Cell cell;
    uint64_t rows = 0;
    int result = table_scan(table, scan, &scanner);
    while (result >= 0 && (result = scanner_next(scanner, &cell)) > 0)
        rows += cell.starts_row;
    scanner_close(scanner);
    assert_ok(result);
    return rows;
}

uint64_t read_metric(Store *store, const char *name)
{
    Buffer text = {0};
    Buffer wanted = {0};
    store_metrics(store, &text);
    buffer_printf(&wanted, "\ncellfs_%s ", name);
    const char *found = strstr(buffer_text(&text), buffer_text(&wanted));
    if (!found)
        fail_test("no metric %s", name);
    uint64_t value = strtoull(found + wanted.len, NULL, 10);
    buffer_free(&text);
    buffer_free(&wanted);
    return value;
}

Scratch scratch_make(void)
{
    Scratch scratch = {.path = g_dir_make_tmp("cellfs-test-XXXXXX", NULL)};
    assert_non_null(scratch.path);
    assert_ok(disk_open_directory(scratch.path, DISK_WRITE, &scratch.disk));
    return scratch;
}

void scratch_remove(Scratch *scratch)
{
    NameList names = {0};
    assert_ok(disk_list(scratch->disk, &names));
    for (size_t i = 0; i < names.count; i++)
        assert_ok(disk_remove(scratch->disk, names.items[i]));
    name_list_free(&names);
    disk_close(scratch->disk);
    assert_int_equal(rmdir(scratch->path), 0);
    g_free(scratch->path);
}
