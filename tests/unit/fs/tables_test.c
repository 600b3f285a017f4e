/* The tables tree where a test needs a clock, exact writes, or ThreadSanitizer. */
#include "fs/text/utf8.h"
#include "tests/unit/fs/tree_rig.h"
#include "tests/unit/unit.h"

#include <inttypes.h>

static TreeRig rig;
static Buffer text;

static int set_up(void **state)
{
    (void)state;
    tree_rig_open(&rig);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    tree_rig_close(&rig);
    buffer_free(&text);
    return 0;
}

static Slice contents_of(const char *path)
{
    assert_ok(tree_rig_read(&rig, slice_of(path), &text));
    return buffer_slice(&text);
}

static void write_text(const char *path, const char *bytes)
{
    assert_ok(tree_rig_write(&rig, path, slice_of(bytes), SIZE_MAX, NULL));
}

static void an_import_is_the_same_however_it_is_cut(void **state)
{
    (void)state;
    Slice csv = SLICE("\xEF\xBB\xBF"
                      "Title\r\n\r\nid;a;b\r\n1;\"x\r\n\"\"y\";é\r\nbad\r\n2;\xff;\r\n"
                      "3;\"\xff\n\";\n4;\"a\"b;\"\n\"\n5;;last");
    for (size_t step = 1; step <= csv.len; step++) {
        write_text("tables/t/ctl", "truncate");
        assert_ok(tree_rig_write(&rig, "tables/t/family=f/bad=skip/put.csv", csv, step, NULL));
        assert_slice(contents_of("tables/t/scan.csv"),
                     "row,f:a,f:b\n1,\"x\r\n\"\"y\",é\n5,,last\n");
        assert_int_equal(rig.tree->records_refused, 4 * step);
    }
    contents_of("errors");
    assert_non_null(strstr(buffer_text(&text), "line 10: field 2 goes on after its closing quote"));
}

static void the_delimiter_is_the_same_however_the_header_is_cut(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\"row\nkey\";a;b\n1;x,y;z\n", "row,f:a,f:b\n1,\"x,y\",z\n"},
        {"id;5\" disk\n1;a,b,c\"d,e,f,g\n", "row,\"f:5\"\" disk\"\n1,\"a,b,c\"\"d,e,f,g\"\n"},
        {"id;a\n1,2,3;\"x\ny\"\n", "row,f:a\n\"1,2,3\",\"x\ny\"\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Slice csv = slice_of(cases[i][0]);
        for (size_t step = 1; step <= csv.len; step++) {
            write_text("tables/t/ctl", "truncate");
            assert_ok(tree_rig_write(&rig, "tables/t/family=f/put.csv", csv, step, NULL));
            assert_slice(contents_of("tables/t/scan.csv"), cases[i][1]);
        }
    }
}

static void rename_cell(const char *path, const char *name)
{
    Node *cell = NULL;
    assert_ok(tree_rig_lookup(&rig, slice_of(path), &cell));
    assert_ok(node_rename(cell, cell->parent, slice_of(name), true));
    node_release(cell);
}

static void a_renamed_history_returns_only_within_a_minute(void **state)
{
    (void)state;
    const char *cell = "tables/t/rows/r/f/q";
    const char *versions = "tables/t/columns=f:q/versions=all/scan.tsv";
    write_text(cell, "1\n");
    rename_cell(cell, "other");
    manual_clock_advance(&rig.clock, 59 * SECOND);
    write_text(cell, "2\n");
    assert_int_equal(count_newlines(contents_of(versions)), 2);
    rename_cell(cell, "other");
    manual_clock_advance(&rig.clock, 61 * SECOND);
    write_text(cell, "3\n");
    assert_int_equal(count_newlines(contents_of(versions)), 1);
}

/* Keys that are hard to cut evenly: in clumps, with long shared starts, and one very wide row. */
static void put_uneven_rows(uint64_t seed)
{
    static const char *const starts[] = {
        "", "\\x00\\x00", "\\xFF\\xFF\\xFF", "user:profile:",
        "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"};
    Random random = {seed};
    Buffer lines = {0};
    for (int i = 0; i < 30000; i++) {
        uint64_t number = random_below(&random, 20000);
        if (i % 6 == 0)
            buffer_printf(&lines, "wide\tg:%" PRIu64, number % 300);
        else
            buffer_printf(&lines, "%s%" PRIu64 "\tf:%c", starts[number % COUNT_OF(starts)], number,
                          'a' + i % 3);
        buffer_printf(&lines, "\t%080d\n", i);
    }
    assert_ok(tree_rig_write(&rig, "tables/t/put.tsv", buffer_slice(&lines), 100000, NULL));
    buffer_free(&lines);
}

static void a_scan_in_pieces_equals_one_that_is_not_cut(void **state)
{
    (void)state;
    static const char *const files[] = {"scan.tsv", "versions=all/scan.jsonl",
                                        "start=1/stop=user:profile:5/scan.csv", "scan.csv",
                                        "after=2/count"};
    put_uneven_rows(1);
    write_text("tables/t/ctl", "flush");
    put_uneven_rows(2);
    Buffer path = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++, path.len = 0) {
        buffer_printf(&path, "tables/t/%s", files[i]);
        Buffer cut = buffer_of(contents_of(path.data));
        path.len = 0;
        buffer_printf(&path, "tables/t/limit=999999/%s", files[i]);
        assert_true(cut.len > 1 && slice_equal(buffer_slice(&cut), contents_of(path.data)));
        buffer_free(&cut);
    }
    buffer_free(&path);
}

enum { THREADS = 4, TURNS = 100 };

static void *use_table(void *failure)
{
    Buffer requests = {0};
    Buffer replies = {0};
    for (int i = 0; i < 200; i++)
        buffer_append(&requests, SLICE("get r\n"));
    buffer_append(&requests, SLICE("incr r g:n\n"));
    for (int turn = 0; turn < TURNS; turn++) {
        failure_keep(failure, tree_rig_write(&rig, "tables/t/ops", buffer_slice(&requests),
                                             SIZE_MAX, &replies));
        failure_keep(failure,
                     tree_rig_write(&rig, "tables/t/rows/r/f/q", SLICE("value\n"), 2, NULL));
        failure_keep(failure,
                     tree_rig_read(&rig, SLICE("tables/t/follow=yes/limit=1/scan.csv"), &replies));
    }
    buffer_free(&requests);
    buffer_free(&replies);
    return NULL;
}

static void threads_share_a_table(void **state)
{
    (void)state;
    pthread_t threads[THREADS];
    Failure failures[THREADS] = {0};
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, use_table, &failures[i]), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_ok(failure_raise(&failures[i]));
    assert_slice(contents_of("tables/t/scan.csv"), "row,f:q,g:n\nr,value,400\n");
}

static Handle *send_requests(Node *file, Slice requests)
{
    Handle *handle = NULL;
    assert_ok(node_open(file, O_RDWR, &handle));
    assert_ok(handle->ops->write(handle, 0, requests));
    return handle;
}

static void a_reply_that_is_read_late_shows_the_table_as_its_request_found_it(void **state)
{
    (void)state;
    enum { ROUNDS = 2000, WIDTH = 2000 };
    Buffer requests = {0};
    for (int i = 0; i < ROUNDS; i++)
        buffer_printf(&requests, "put r f:q %0*d\n%s\n", WIDTH, i, i % 2 ? "get r" : "scan");
    Node *file = NULL;
    assert_ok(tree_rig_lookup(&rig, SLICE("tables/t/ops"), &file));
    Handle *unread = send_requests(file, buffer_slice(&requests));
    Handle *handle = send_requests(file, buffer_slice(&requests));
    unread->ops->close(unread);
    write_text("tables/t/ctl", "truncate");

    text.len = 0;
    for (ssize_t len = 1; len > 0; text.len += (size_t)len) {
        len = handle->ops->read(handle, &(ReadRequest){0, buffer_reserve(&text, MIB), MIB, false});
        assert_true(len >= 0);
    }
    assert_int_equal(count_newlines(buffer_slice(&text)), 3 * ROUNDS);
    Slice rest = buffer_slice(&text);
    for (int i = 0; i < ROUNDS; i++) {
        requests.len = 0;
        buffer_printf(&requests, "ok\nr\tf:q\t%0*d\t", WIDTH, i);
        assert_true(slice_starts_with(rest, buffer_slice(&requests)));
        for (int line = 0; line < 3; line++)
            slice_cut(&rest, '\n', &(Slice){0});
    }
    handle->ops->close(handle);
    node_release(file);
    buffer_free(&requests);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_import_is_the_same_however_it_is_cut, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_delimiter_is_the_same_however_the_header_is_cut, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_renamed_history_returns_only_within_a_minute, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_scan_in_pieces_equals_one_that_is_not_cut, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            a_reply_that_is_read_late_shows_the_table_as_its_request_found_it, set_up, tear_down),
        cmocka_unit_test_setup_teardown(threads_share_a_table, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
