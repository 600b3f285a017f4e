/*
 * Input may arrive a line at a time, so nothing here looks ahead. The first line with two fields
 * is taken for the header, and until a row has been seen a later line may show that it was only a
 * title, by being wider and looking like a header itself.
 */
#include "fs/text/csv_input.h"

#include "engine/base/error.h"
#include "fs/text/words.h"

#include <glib.h>

static size_t count_filled(const Slice *fields, size_t count)
{
    size_t filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += text_trim(fields[i]).len > 0;
    return filled;
}

static bool is_blank(const CsvReader *reader)
{
    for (size_t i = 0; i < reader->fields.count; i++) {
        if (text_trim(reader->fields.items[i]).len)
            return false;
    }
    return true;
}

static int check_distinct(const CsvInput *input)
{
    size_t count = input->header.count;
    Slice *sorted = (Slice *)memory_copy(input->header.items, count * sizeof(Slice));
    qsort(sorted, count, sizeof(Slice), slice_order);
    int result = 0;
    for (size_t i = 1; i < count && !result; i++) {
        if (sorted[i].len && slice_equal(sorted[i], sorted[i - 1]))
            result = error_set(EINVAL, "the header names %s twice; rename one", QUOTE(sorted[i]));
    }
    free(sorted);
    return result;
}

/* A field of the latest record, without the space around it unless that was in quotes. */
static Slice trimmed_field(const CsvReader *reader, size_t index)
{
    Slice field = reader->fields.items[index];
    return csv_field_was_quoted(reader, index) ? field : text_trim(field);
}

static void keep_header(CsvInput *input, const Slice *names, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += names[i].len;
    input->header.count = 0;
    input->header_text.len = 0;
    char *to = buffer_reserve(&input->header_text, total);
    for (size_t i = 0; i < count; i++) {
        vector_push(&input->header, (Slice){to, names[i].len});
        to = bytes_copy(to, names[i]);
    }
}

static void take_record_as_header(CsvInput *input)
{
    CsvReader *reader = &input->reader;
    input->padded = reader->fields.count > 1;
    for (size_t i = 0; i < reader->fields.count; i++) {
        Slice name = trimmed_field(reader, i);
        input->padded &= i == 0 || name.data != reader->fields.items[i].data;
        reader->fields.items[i] = name;
    }
    keep_header(input, reader->fields.items, reader->fields.count);
    input->header_delimiter = reader->delimiter;
    input->blank_after_header = false;
}

int csv_input_set_header(CsvInput *input, const Slice *names, size_t count)
{
    if (!count)
        return 0;
    keep_header(input, names, count);
    input->header_given = true;
    return check_distinct(input);
}

static bool repeats_header(const CsvInput *input)
{
    if (input->reader.fields.count != input->header.count)
        return false;
    for (size_t i = 0; i < input->header.count; i++) {
        if (!slice_equal(trimmed_field(&input->reader, i), input->header.items[i]))
            return false;
    }
    return true;
}

/* Whether the latest record, read with its own delimiter, shows the header to have been a title. */
static bool displaces_header(const CsvInput *input)
{
    const Slice *fields = input->reader.fields.items;
    size_t count = input->reader.fields.count;
    size_t filled = count_filled(fields, count);
    size_t before = count_filled(input->header.items, input->header.count);
    if (before < 2)
        return filled >= 2 || !before;
    for (size_t i = 0; i < count; i++) {
        Slice field = text_trim(fields[i]);
        if (field.len && (g_ascii_isdigit(*field.data) || *field.data == '-'))
            return false;
    }
    bool other_delimiter = input->reader.delimiter != input->header_delimiter;
    if (input->blank_after_header || slice_starts_with(input->header.items[0], SLICE("#")))
        return filled > before || (other_delimiter && filled >= 2);
    return filled >= before + 2;
}

/* Excel's "sep=;" line. */
static bool take_delimiter_line(CsvInput *input, Slice text, size_t *used)
{
    Slice line = text_first_line(text, used);
    if (line.len != 5 || !slice_starts_with(line, SLICE("sep=")) || line.data[4] == '"' ||
        line.data[4] == ' ')
        return false;
    input->reader.delimiter = line.data[4];
    input->delimiter_known = true;
    return true;
}

/* Before the first row. CSV_ROW means that the record is one, and is still to be read as such. */
static int read_preamble(CsvInput *input, Slice text, size_t *used)
{
    CsvReader *reader = &input->reader;
    if (!reader->open_length && take_delimiter_line(input, text, used))
        return CSV_SKIPPED;
    if (!input->delimiter_known)
        csv_guess_delimiter(reader, text);
    if (input->header_given)
        return CSV_ROW;
    int result = csv_read(reader, text, used);
    if (result == 0)
        return CSV_INCOMPLETE;
    bool blank = result > 0 && is_blank(reader);
    if (result > 0 && !blank && displaces_header(input)) {
        take_record_as_header(input);
        return CSV_SKIPPED;
    }
    input->blank_after_header |= blank;
    if (blank || count_filled(input->header.items, input->header.count) < 2)
        return result < 0 ? result : CSV_SKIPPED;
    reader->delimiter = input->header_delimiter;
    result = check_distinct(input);
    return result < 0 ? result : CSV_ROW;
}

/* Spreadsheets add and drop nameless columns at the end. Any other short row may as well be half
 * of one that a stray newline broke, so only the user can say. */
static int fit_to_header(CsvInput *input)
{
    CsvReader *reader = &input->reader;
    size_t count = reader->fields.count;
    size_t wanted = input->header.count;
    if (count > wanted && count_filled(reader->fields.items + wanted, count - wanted))
        return error_set(EINVAL,
                         "%zu fields where the header has %zu; put quotes around a field that "
                         "holds the delimiter",
                         count, wanted);
    if (count < wanted && !input->pad_short &&
        count_filled(input->header.items + count, wanted - count))
        return error_set(
            EINVAL,
            "%zu field%s where the header has %zu; if only empty ones are missing from "
            "its end, use the view short=pad",
            count, count == 1 ? "" : "s", wanted);
    while (reader->fields.count < wanted)
        vector_push(&reader->fields, SLICE_EMPTY);
    reader->fields.count = wanted;
    return 0;
}

int csv_input_next(CsvInput *input, Slice text, size_t *used)
{
    CsvReader *reader = &input->reader;
    int result = input->rows || input->row_is_open ? CSV_ROW : read_preamble(input, text, used);
    if (result != CSV_ROW)
        return result;
    result = csv_read(reader, text, used);
    input->row_is_open = result == 0 && !input->header_given;
    if (result <= 0)
        return result < 0 ? result : CSV_INCOMPLETE;
    if (is_blank(reader) || repeats_header(input))
        return CSV_SKIPPED;
    for (size_t i = 1; input->padded && i < reader->fields.count; i++)
        reader->fields.items[i] = trimmed_field(reader, i);
    result = reader->fields.count == input->header.count ? 0 : fit_to_header(input);
    if (result < 0)
        return result;
    input->rows++;
    return CSV_ROW;
}

size_t csv_input_measure(CsvInput *input, Slice text)
{
    csv_reader_reset(&input->reader);
    input->row_is_open = false;
    return csv_measure(input->reader.delimiter ? input->reader.delimiter : ',', text);
}

bool csv_input_is_lone_header(const CsvInput *input)
{
    return input->header.count && !input->header_given && !input->rows;
}

int csv_input_refuse_lone_header(const CsvInput *input)
{
    return error_set(EINVAL,
                     "nothing was stored: the line that starts %s was taken for the header, and no "
                     "row followed; send a header of two or more columns first, or use the view "
                     "header=A,B",
                     QUOTE(input->header.items[0]));
}

void csv_input_free(CsvInput *input)
{
    csv_reader_free(&input->reader);
    vector_free(&input->header);
    buffer_free(&input->header_text);
}
