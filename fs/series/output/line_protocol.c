/* M.lp: line protocol. It has no way to write NaN or an infinity, which are left out. */
#include "fs/series/output/output.h"
#include "fs/text/utf8.h"

/* Nor has it a way to write these names, and a line that read back as another would be worse. */
static int append_word(Buffer *out, Slice word, char escaped)
{
    for (size_t i = 0; i < word.len; i++) {
        char byte = word.data[i];
        if ((byte_is_control(byte) && (byte != '\t' || !i)) || (byte == '\\' && i + 1 == word.len))
            return error_set(EILSEQ,
                             "line protocol cannot write %s, which has a control character or ends "
                             "in a backslash; read it as .csv or .jsonl",
                             QUOTE(word));
        if (byte == ' ' || byte == ',' || byte == escaped)
            buffer_append_byte(out, '\\');
        buffer_append_byte(out, byte);
    }
    return 0;
}

static int describe_group(const Output *output, const Slice *tag_values, Buffer *out)
{
    const Heading *heading = output->heading;
    if (*heading->measurement.data == '#')
        return error_set(
            EILSEQ,
            "in line protocol, a line that starts with # is a comment; read it as .csv or .jsonl");
    int result = append_word(out, heading->measurement, ',');
    for (size_t i = 0; result >= 0 && i < heading->tag_count; i++) {
        if (!tag_values[i].len)
            continue;
        buffer_append_byte(out, ',');
        result = append_word(out, heading->tags[i].name, '=');
        buffer_append_byte(out, '=');
        if (result >= 0)
            result = append_word(out, tag_values[i], '=');
    }
    return result;
}

static int describe_column(const Output *output, const ResultColumn *column, Buffer *out)
{
    (void)output;
    buffer_append_byte(out, ',');
    int result = append_word(out, column->name, '=');
    buffer_append_byte(out, '=');
    return result;
}

/* Newlines stay as they are, which every version of InfluxDB reads. */
static char *write_string(char *at, Slice text)
{
    *at++ = '"';
    for (size_t i = 0; i < text.len; i++) {
        *at = '\\';
        at += text.data[i] == '"' || text.data[i] == '\\';
        *at++ = text.data[i];
    }
    *at++ = '"';
    return at;
}

static void write_field(Buffer *out, Slice name, ValueType type, Value value)
{
    size_t room = type == TYPE_STRING ? 2 * value_text(value).len + 2 : REAL_ROOM;
    char *at = bytes_copy(buffer_reserve(out, name.len + room), name);
    at = type == TYPE_STRING ? write_string(at, value_text(value)) : output_number(at, type, value);
    if (type == TYPE_INTEGER || type == TYPE_UNSIGNED)
        *at++ = type == TYPE_INTEGER ? 'i' : 'u';
    buffer_commit(out, at);
}

static int write_row(Output *output, const Row *row, Buffer *out)
{
    Slice series;
    int result = output_group_text(output, row->group, &series);
    if (result < 0)
        return result;
    size_t start = out->len;
    buffer_append(out, series);
    size_t fields = out->len;
    size_t count = output->heading->column_count;
    for (size_t i = 0; (i = row_next_value(row, i, count)) < count; i++)
        if (row->types[i] != TYPE_FLOAT || isfinite(row->values[i].real))
            write_field(out, output_column_text(output, i), row->types[i], row->values[i]);
    if (out->len == fields) {
        out->len = start;
        return 0;
    }
    out->data[fields] = ' ';
    char *at = buffer_reserve(out, TIME_TEXT_MAX);
    *at++ = ' ';
    at = output_epoch(at, row->time, output->view.epoch);
    *at++ = '\n';
    buffer_commit(out, at);
    return 0;
}

static uint64_t bound(const Output *output, uint64_t rows)
{
    return output_bound(output, rows, 2, true, 1);
}

const Format line_protocol_format = {
    .extension = "lp",
    .describe_group = describe_group,
    .describe_column = describe_column,
    .row = write_row,
    .bound = bound,
};
