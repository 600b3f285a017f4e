/* Flips bits in a store's files. Each must give an error that names the file, never wrong data. */
#include "engine/lsm/repair.h"
#include "engine/lsm/wal/format.h"
#include "tests/unit/engine/fixture.h"

#include <stdio.h>

enum { ROWS = 300, SECTION_ROWS = 50, FLIP_STRIDE = 61 };

typedef struct Findings {
    Inspector inspector;
    Buffer lines;
} Findings;

static void note_damage(Inspector *inspector, const char *description)
{
    buffer_printf(&CONTAINER_OF(inspector, Findings, inspector)->lines, "%s\n", description);
}

static void note_progress(Inspector *inspector, uint64_t done, uint64_t total)
{
    (void)inspector;
    assert_true(done <= total);
}

#define NO_FINDINGS ((Findings){{note_damage, note_progress}, {0}})

/* A disk with a manifest, SSTables and a log, all synced. */
static SimDisk *populate(Fixture *fixture)
{
    put_rows(fixture, 0, ROWS);
    assert_ok(table_flush(fixture->table));
    for (size_t row = ROWS; row < ROWS + 5; row++)
        put_rows(fixture, row, 1);
    assert_ok(store_sync(fixture->store));
    return sim_disk_after_kill(fixture->sim);
}

static int read_everything(Fixture *fixture, SimDisk *sim, Buffer *listing)
{
    LsmOptions options = fixture->options;
    options.disk = sim_disk_as_disk(sim);
    options.read_only = true;
    Store *store = NULL;
    Table *table = NULL;
    int result = lsm_open(&options, &store);
    if (result < 0)
        return result;
    assert_ok(store_open_table(store, SPACE_TABLES, SLICE("t"), &table));
    result = list_cells(table, &(Scan){0}, listing);
    table_release(table);
    store_close(store);
    return result;
}

/* The bytes that hold anything: a log ends with an empty frame and then unused zeroes. */
static size_t meaningful_size(SimDisk *sim, const char *name)
{
    Buffer contents = {0};
    assert_ok(disk_read_whole(sim_disk_as_disk(sim), name, &contents));
    size_t size = contents.len;
    if (!slice_ends_with(slice_of(name), SLICE(".sst")) && strcmp(name, "MANIFEST") != 0) {
        while (size && !contents.data[size - 1])
            size--;
        size -= MIN(size, FRAME_HEAD);
    }
    buffer_free(&contents);
    return size;
}

static void expect_flip_is_named(Fixture *fixture, SimDisk *sim, const char *name, uint64_t bit)
{
    sim_disk_flip_bit(sim, name, bit);
    Buffer listing = {0};
    if (read_everything(fixture, sim, &listing) >= 0 || !strstr(error_message(), name))
        fail_test("bit %d of %s: %s", (int)bit, name, error_message());
    assert_true(
        slice_starts_with(slice_of(scan_text(fixture, &(Scan){0})), buffer_slice(&listing)));

    Findings findings = NO_FINDINGS;
    assert_ok(lsm_check(sim_disk_as_disk(sim), &findings.inspector));
    assert_non_null(strstr(buffer_text(&findings.lines), name));
    buffer_free(&findings.lines);
    buffer_free(&listing);
    sim_disk_flip_bit(sim, name, bit);
}

static void a_flipped_bit_anywhere_names_its_file(void **state)
{
    Fixture *fixture = *state;
    SimDisk *sim = populate(fixture);
    NameList names = {0};
    assert_ok(disk_list(sim_disk_as_disk(sim), &names));
    assert_true(names.count >= 4);
    uint64_t stride = test_effort() > 1 ? 1 : FLIP_STRIDE;
    for (size_t i = 0; i < names.count; i++) {
        uint64_t bits = 8 * meaningful_size(sim, names.items[i]);
        for (uint64_t bit = 0; bit < bits; bit += stride)
            expect_flip_is_named(fixture, sim, names.items[i], bit);
    }
    Findings findings = NO_FINDINGS;
    assert_ok(lsm_check(sim_disk_as_disk(sim), &findings.inspector));
    assert_int_equal(findings.lines.len, 0);
    name_list_free(&names);
    sim_disk_free(sim);
}

static void find_file(SimDisk *sim, const char *suffix, char name[32])
{
    NameList names = {0};
    assert_ok(disk_list(sim_disk_as_disk(sim), &names));
    name[0] = '\0';
    for (size_t i = 0; i < names.count; i++) {
        if (slice_ends_with(slice_of(names.items[i]), slice_of(suffix)))
            snprintf(name, 32, "%s", names.items[i]);
    }
    assert_true(name[0]);
    name_list_free(&names);
}

static size_t count_lines(Slice text)
{
    size_t lines = 0;
    for (Slice line; slice_cut(&text, '\n', &line);)
        lines++;
    return lines;
}

static void an_unsynced_tail_is_torn_not_damaged(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "synced", "f:q", "1", TIME_AUTO);
    assert_ok(store_sync(fixture->store));
    char log[32];
    find_file(fixture->sim, ".log", log);
    size_t synced_end = meaningful_size(fixture->sim, log) + FRAME_HEAD;
    put(fixture, "torn", "f:q", "2", TIME_AUTO);
    put(fixture, "whole but later", "f:q", "3", TIME_AUTO);

    SimDisk *sim = sim_disk_after_kill(fixture->sim);
    sim_disk_flip_bit(sim, log, 8 * (synced_end + FRAME_HEAD));
    fixture_move_to(fixture, sim);
    assert_string_equal(scan_text(fixture, &(Scan){0}), "synced f:q 1\n");

    /* What lay beyond the tear must not come back when later frames take its sequence. */
    put(fixture, "after", "f:q", "4", TIME_AUTO);
    assert_ok(store_sync(fixture->store));
    fixture_move_to(fixture, sim_disk_after_kill(sim));
    assert_string_equal(scan_text(fixture, &(Scan){0}), "after f:q 4\nsynced f:q 1\n");
}

/* Salvages after damage to one file, and returns how many rows were lost. */
static size_t salvage_after_flip(Fixture *fixture, SimDisk *sim, const char *suffix, size_t byte)
{
    char name[32];
    find_file(sim, suffix, name);
    sim_disk_flip_bit(sim, name, 8 * byte);
    SimDisk *copy = sim_disk_new();
    Findings findings = NO_FINDINGS;
    assert_ok(lsm_salvage(sim_disk_as_disk(sim), sim_disk_as_disk(copy), &findings.inspector));
    sim_disk_flip_bit(sim, name, 8 * byte);
    assert_non_null(strstr(buffer_text(&findings.lines), name));
    if (strcmp(suffix, ".sst") == 0)
        assert_non_null(strstr(findings.lines.data, "table \"t\", family \"f\": the rows from"));

    Buffer listing = {0};
    assert_ok(read_everything(fixture, copy, &listing));
    const char *whole = scan_text(fixture, &(Scan){0});
    for (Slice rest = buffer_slice(&listing), line; slice_cut(&rest, '\n', &line);)
        assert_non_null(memmem(whole, strlen(whole), line.data, line.len + 1));
    size_t lost = ROWS + 5 - count_lines(buffer_slice(&listing));
    buffer_free(&listing);
    buffer_free(&findings.lines);
    sim_disk_free(copy);
    return lost;
}

static void salvage_loses_only_what_was_damaged(void **state)
{
    Fixture *fixture = *state;
    SimDisk *sim = populate(fixture);
    assert_int_equal(salvage_after_flip(fixture, sim, "MANIFEST", 20), 0);
    assert_int_equal(salvage_after_flip(fixture, sim, ".log", SEGMENT_HEADER + FRAME_HEAD), 1);
    assert_int_equal(salvage_after_flip(fixture, sim, ".log", 3), 0);
    for (size_t byte = 5; byte < 1000; byte += 90)
        assert_in_range(salvage_after_flip(fixture, sim, ".sst", byte), 1, SECTION_ROWS);
    sim_disk_free(sim);
}

static void a_missing_file_is_an_error(void **state)
{
    Fixture *fixture = *state;
    SimDisk *sim = populate(fixture);
    char name[32];
    Buffer listing = {0};
    find_file(sim, ".sst", name);
    assert_ok(disk_remove(sim_disk_as_disk(sim), name));
    assert_refused(read_everything(fixture, sim, &listing), EIO, name);

    assert_ok(disk_remove(sim_disk_as_disk(sim), "MANIFEST"));
    LsmOptions options = fixture->options;
    options.disk = sim_disk_as_disk(sim);
    assert_refused(lsm_open(&options, &(Store *){NULL}), ENOTEMPTY, "there is no MANIFEST");
    buffer_free(&listing);
    sim_disk_free(sim);
}

/* Each kind of file keeps its version just after its magic, under a checksum. */
static void restamp(SimDisk *sim, const char *name)
{
    Buffer file = {0};
    assert_ok(disk_read_whole(sim_disk_as_disk(sim), name, &file));
    if (strstr(name, ".log")) {
        store32(file.data + 8, 2);
        store32(file.data + 12,
                log_head_checksum(file.data, SEGMENT_HEADER, strtoull(name, NULL, 10), 0));
    } else {
        size_t size = strstr(name, ".sst") ? 32 : file.len / 2;
        char *stamped = strstr(name, ".sst") ? file.data + file.len - size : file.data;
        store32(stamped + 8, 2);
        store64(stamped + size - 8, hash_bytes((Slice){stamped, size - 8}));
    }
    assert_ok(disk_write_whole(sim_disk_as_disk(sim), name, buffer_slice(&file)));
    buffer_free(&file);
}

static void a_newer_format_is_refused_by_name(void **state)
{
    Fixture *fixture = *state;
    SimDisk *sim = populate(fixture);
    static const char *const suffixes[] = {".sst", ".log", "MANIFEST"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char name[32];
        Buffer listing = {0};
        find_file(sim, suffixes[i], name);
        restamp(sim, name);
        assert_refused(read_everything(fixture, sim, &listing), ENOTSUP, "has format version 2");
        assert_non_null(strstr(error_message(), name));
        buffer_free(&listing);
    }
    sim_disk_free(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_flipped_bit_anywhere_names_its_file),
        fixture_test(an_unsynced_tail_is_torn_not_damaged),
        fixture_test(salvage_loses_only_what_was_damaged),
        fixture_test(a_missing_file_is_an_error),
        fixture_test(a_newer_format_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
