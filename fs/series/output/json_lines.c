/* M.jsonl: an object a row, with the names of the CSV header. What is missing is left out, or with
 * fill= is null; NaN and infinities, which JSON has no numbers for, are strings. */
#include "fs/series/output/output.h"
#include "fs/text/json.h"

static void append_key(Buffer *out, Slice name)
{
    buffer_append_byte(out, ',');
    json_append_string(out, name);
    buffer_append_byte(out, ':');
}

static int describe_group(const Output *output, const Slice *tag_values, Buffer *out)
{
    Buffer name = {0};
    for (size_t i = 0; i < output->heading->tag_count; i++) {
        if (!tag_values[i].len)
            continue;
        name.len = 0;
        output_tag_name(output, &output->heading->tags[i], &name);
        append_key(out, buffer_slice(&name));
        json_append_string(out, tag_values[i]);
    }
    buffer_free(&name);
    return 0;
}

static int describe_column(const Output *output, const ResultColumn *column, Buffer *out)
{
    (void)output;
    append_key(out, output_column_name(column));
    return 0;
}

static void write_member(Buffer *out, Slice key, ValueType type, Value value)
{
    char *at = bytes_copy(buffer_reserve(out, key.len + REAL_ROOM), key);
    if (type == TYPE_NONE) {
        at = bytes_copy(at, SLICE("null"));
    } else if (type == TYPE_FLOAT && !isfinite(value.real)) {
        *at = '"';
        at = bytes_copy(real_format(at + 1, value.real), SLICE("\""));
    } else if (type != TYPE_STRING) {
        at = output_number(at, type, value);
    }
    buffer_commit(out, at);
    if (type == TYPE_STRING)
        json_append_string(out, value_text(value));
}

static int write_row(Output *output, const Row *row, Buffer *out)
{
    Slice tags;
    int result = output_group_text(output, row->group, &tags);
    Slice quote = output->view.epoch ? SLICE_EMPTY : SLICE("\"");
    char *at = bytes_copy(buffer_reserve(out, 2 * TIME_TEXT_MAX + tags.len), SLICE("{\"time\":"));
    at = bytes_copy(output_time(output, bytes_copy(at, quote), row->time), quote);
    buffer_commit(out, bytes_copy(at, tags));
    size_t count = output->heading->column_count;
    bool fills = output->view.spec.fill != FILL_NONE;
    for (size_t i = 0; (i = fills ? i : row_next_value(row, i, count)) < count; i++)
        write_member(out, output_column_text(output, i), row->types[i], row->values[i]);
    buffer_append(out, SLICE("}\n"));
    return result;
}

static uint64_t bound(const Output *output, uint64_t rows)
{
    return output_bound(output, rows, 6, true, 1);
}

const Format json_lines_format = {
    .extension = "jsonl",
    .describe_group = describe_group,
    .describe_column = describe_column,
    .row = write_row,
    .bound = bound,
};
