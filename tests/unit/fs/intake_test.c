/* Random near-CSV gives a sink the same records however its writes are cut. */
#include "fs/files/bulk.h"
#include "fs/text/csv_input.h"
#include "tests/unit/fs/tree_rig.h"
#include "tests/unit/unit.h"

/* Writes down each row, under the header that it was read by. */
typedef struct Recorder {
    Sink sink;
    CsvInput input;
    Buffer *rows;
} Recorder;

static Recorder *recorder_of(Sink *sink)
{
    return CONTAINER_OF(sink, Recorder, sink);
}

static int record_row(Sink *sink, Slice input, size_t *used)
{
    Recorder *self = recorder_of(sink);
    int state = csv_input_next(&self->input, input, used);
    for (size_t i = 0; state == CSV_ROW && i < self->input.header.count; i++) {
        buffer_printf(self->rows, "[%.*s=%.*s]", SLICE_ARGS(self->input.header.items[i]),
                      SLICE_ARGS(self->input.reader.fields.items[i]));
    }
    return state;
}

static size_t measure_row(Sink *sink, Slice input)
{
    return csv_input_measure(&recorder_of(sink)->input, input);
}

static int commit_rows(Sink *sink)
{
    (void)sink;
    return 0;
}

static void close_recorder(Sink *sink)
{
    csv_input_free(&recorder_of(sink)->input);
}

static const SinkOps recorder_ops = {.parse = record_row,
                                     .measure = measure_row,
                                     .commit = commit_rows,
                                     .close = close_recorder,
                                     .takes_bare_cr = true};

/* As a shell tool would, it stops at a write that fails. */
static void import(Node *file, const View *view, Slice text, size_t step, Buffer *rows)
{
    Recorder recorder = {{&recorder_ops, view, .record_max = MIB}, .rows = rows};
    Handle *handle = NULL;
    rows->len = 0;
    assert_ok(csv_input_set_header(&recorder.input, view->header.items, view->header.count));
    assert_ok(sink_open_handle(file, &recorder.sink, &handle));
    int result = 0;
    for (; text.len && result >= 0; text = slice_skip(text, MIN(step, text.len)))
        result = handle->ops->write(handle, 0, slice_head(text, step));
    if (result >= 0)
        handle->ops->settle(handle);
    handle->ops->close(handle);
}

static void make_text(Random *random, Buffer *text)
{
    static const char *const pieces[] = {
        "a",
        "b",
        "1",
        ",",
        ",",
        ";",
        ";",
        "\t",
        "\"",
        "\"",
        "\n",
        "\n",
        "\n",
        "\r\n",
        "\r",
        " ",
        "#",
        "sep=;\n",
        "x,y\n",
        "x;y;z\n",
        "\xff",
        "é",
        "\xEF\xBB\xBF",
    };
    text->len = 0;
    for (size_t count = random_below(random, 24); count; count--)
        buffer_append(text, slice_of(pieces[random_below(random, COUNT_OF(pieces))]));
}

static void records_are_the_same_however_writes_are_cut(void **state)
{
    (void)state;
    TreeRig rig;
    tree_rig_open(&rig);
    Slice header[] = {SLICE("x"), SLICE("y")};
    Buffer text = {0};
    Buffer whole = {0};
    Buffer pieces = {0};
    Random random = {1};
    uint64_t with_rows = 0;
    for (uint64_t round = 0; round < 50000 * test_effort(); round++) {
        make_text(&random, &text);
        View view = {.skip_bad = random_one_in(&random, 2)};
        view.header = (SliceList){header, random_one_in(&random, 4) ? COUNT_OF(header) : 0, 0};
        size_t step = 1 + random_below(&random, 5);
        import(rig.tree->root, &view, buffer_slice(&text), SIZE_MAX, &whole);
        import(rig.tree->root, &view, buffer_slice(&text), step, &pieces);
        if (!slice_equal(buffer_slice(&whole), buffer_slice(&pieces))) {
            fail_test("%s gives %s, but in writes of %zu, %s", QUOTE(buffer_slice(&text)),
                      QUOTE(buffer_slice(&whole)), step, QUOTE(buffer_slice(&pieces)));
        }
        with_rows += whole.len > 0;
    }
    assert_true(with_rows > 1000);
    buffer_free(&text);
    buffer_free(&whole);
    buffer_free(&pieces);
    tree_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_are_the_same_however_writes_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
