/* M.csv: a header, then the time, the tags and the columns of each row. */
#include "fs/text/csv.h"

#include "fs/series/output/output.h"

typedef struct CsvOutput {
    Output output;
    Buffer header; /* the latest written */
} CsvOutput;

static int describe_group(const Output *output, const Slice *tag_values, Buffer *out)
{
    for (size_t i = 0; i < output->heading->tag_count; i++) {
        buffer_append_byte(out, ',');
        csv_append_field(out, tag_values[i]);
    }
    return 0;
}

/* With follow=yes, a new tag or field brings a new header. */
static int write_header(Output *output, Buffer *out)
{
    Buffer *latest = &CONTAINER_OF(output, CsvOutput, output)->header;
    size_t start = out->len;
    Buffer name = {0};
    buffer_append(out, SLICE("time"));
    for (size_t i = 0; i < output->heading->tag_count; i++) {
        name.len = 0;
        output_tag_name(output, &output->heading->tags[i], &name);
        buffer_append_byte(out, ',');
        csv_append_field(out, buffer_slice(&name));
    }
    buffer_free(&name);
    for (size_t i = 0; i < output->heading->column_count; i++) {
        buffer_append_byte(out, ',');
        csv_append_field(out, output_column_name(&output->heading->columns[i]));
    }
    buffer_append_byte(out, '\n');
    Slice header = slice_skip(buffer_slice(out), start);
    if (slice_equal(header, buffer_slice(latest)))
        out->len = start;
    else
        buffer_assign(latest, header);
    return 0;
}

static int write_row(Output *output, const Row *row, Buffer *out)
{
    Slice tags;
    int result = output_group_text(output, row->group, &tags);
    size_t count = output->heading->column_count;
    size_t numbers_room = count * (REAL_TEXT_MAX + 1) + REAL_ROOM;
    char *at = buffer_reserve(out, TIME_TEXT_MAX + tags.len + numbers_room);
    at = bytes_copy(output_time(output, at, row->time), tags);
    const uint8_t *types = row->types;
    const Value *values = row->values;
    for (size_t i = 0; i < count; i++) {
        ValueType type = types[i];
        *at++ = ',';
        if (type == TYPE_STRING) {
            buffer_commit(out, at);
            if (value_text(values[i]).len)
                csv_append_field(out, value_text(values[i]));
            else
                buffer_append(out, SLICE("\"\""));
            at = buffer_reserve(out, numbers_room);
        } else if (type != TYPE_NONE) {
            at = output_number(at, type, values[i]);
        }
    }
    *at++ = '\n';
    buffer_commit(out, at);
    return result;
}

static void close_csv(Output *output)
{
    buffer_free(&CONTAINER_OF(output, CsvOutput, output)->header);
}

static uint64_t bound(const Output *output, uint64_t rows)
{
    return output_bound(output, rows, 2, false, 1);
}

const Format csv_format = {
    .extension = "csv",
    .size = sizeof(CsvOutput),
    .describe_group = describe_group,
    .begin = write_header,
    .row = write_row,
    .close = close_csv,
    .bound = bound,
};
