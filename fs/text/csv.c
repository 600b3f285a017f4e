#include "fs/text/csv.h"

#include "engine/base/error.h"
#include "fs/text/words.h"

/* The input ends with a newline, which stops every loop here that does not look for a quote. */

/* Makes a record one field, and whatever follows that on its last line. */
#define NO_DELIMITER '\n'

static const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static inline const char *skip_bare(const char *at, char delimiter)
{
    while (*at != delimiter && *at != '\n')
        at++;
    return at;
}

/* From inside quotes: the quote that closes them, or NULL. */
static const char *find_closing_quote(const char *at, const char *end, bool *doubled)
{
    while ((at = memchr(at, '"', (size_t)(end - at))) && at[1] == '"') {
        *doubled = true;
        at += 2;
    }
    return at;
}

/* The end of the record that `at` is in, from the start of a field or from inside quotes. */
static const char *find_record_end(const char *at, const char *end, char delimiter, bool quoted)
{
    for (bool doubled;; at++, quoted = false) {
        if (!quoted) {
            at = skip_spaces(at);
            quoted = *at == '"';
            at += quoted;
        }
        if (quoted && !(at = find_closing_quote(at, end, &doubled)))
            return NULL;
        at = skip_bare(at, delimiter);
        if (*at == '\n')
            return at + 1;
    }
}

size_t csv_measure(char delimiter, Slice input)
{
    const char *end = find_record_end(input.data, input.data + input.len, delimiter, false);
    return end ? (size_t)(end - input.data) : 0;
}

/* Halves the doubled quotes. The first such field makes room for all, so that none moves. */
static Slice unquote(CsvReader *reader, Slice input, Slice field)
{
    size_t room = reader->unquoted.len ? 0 : csv_measure(reader->delimiter, input);
    char *begin = buffer_reserve(&reader->unquoted, MAX(room, field.len));
    char *to = begin;
    for (size_t i = 0; i < field.len; i++) {
        *to++ = field.data[i];
        i += field.data[i] == '"';
    }
    buffer_commit(&reader->unquoted, to);
    return slice_between(begin, to);
}

/* Reads the field whose opening quote is at `*at`, and moves to the delimiter or newline. */
static int read_quoted(CsvReader *reader, Slice input, const char **at, Slice *field)
{
    bool doubled = false;
    const char *quote = find_closing_quote(*at + 1, input.data + input.len, &doubled);
    if (!quote)
        return 0;
    *field = slice_between(*at + 1, quote);
    if (doubled)
        *field = unquote(reader, input, *field);
    *at = skip_spaces(quote + 1);
    *at += **at == '\r' && (*at)[1] == '\n';
    if (**at == reader->delimiter || **at == '\n')
        return 1;
    return error_set(EINVAL,
                     "field %zu goes on after its closing quote; write a quote inside quotes as "
                     "\"\"",
                     reader->fields.count + 1);
}

static int read_fields(CsvReader *reader, Slice input, size_t *used)
{
    char delimiter = reader->delimiter;
    for (const char *at = input.data; reader->fields.count < CSV_FIELD_MAX; at++) {
        const char *begin = at;
        Slice field;
        at = skip_spaces(at);
        if (*at == '"') {
            int result = read_quoted(reader, input, &at, &field);
            if (result <= 0)
                return result;
        } else {
            at = skip_bare(at, delimiter);
            field = slice_between(begin, at - (*at == '\n' && at > begin && at[-1] == '\r'));
        }
        vector_push(&reader->fields, field);
        if (*at == '\n') {
            *used = (size_t)(at + 1 - input.data);
            return 1;
        }
    }
    return error_set(E2BIG, "the record has more than %d fields", CSV_FIELD_MAX);
}

/* Whether an incomplete record is still so, judged from the new bytes alone. */
static bool is_still_open(const CsvReader *reader, Slice input)
{
    size_t known = reader->open_length;
    return known && known <= input.len &&
           !find_record_end(input.data + known, input.data + input.len, reader->delimiter, true);
}

/* The delimiter that `text` has most of outside quotes. A tab wins a tie. */
static char commonest_delimiter(Slice text)
{
    static const char delimiters[] = ",;\t";
    size_t counts[sizeof delimiters - 1] = {0};
    bool quoted = false;
    for (size_t i = 0; i < text.len; i++) {
        quoted ^= text.data[i] == '"';
        const char *found = memchr(delimiters, text.data[i], COUNT_OF(counts));
        if (found && !quoted)
            counts[found - delimiters]++;
    }
    size_t best = 0;
    for (size_t i = 1; i < COUNT_OF(counts); i++) {
        if (counts[i] && counts[i] >= counts[best])
            best = i;
    }
    return delimiters[best];
}

void csv_guess_delimiter(CsvReader *reader, Slice input)
{
    if (reader->open_length && (reader->delimiter != NO_DELIMITER || is_still_open(reader, input)))
        return;
    size_t len = csv_measure(NO_DELIMITER, input);
    reader->delimiter = NO_DELIMITER;
    if (len)
        reader->delimiter = commonest_delimiter(slice_head(input, len));
}

int csv_read(CsvReader *reader, Slice input, size_t *used)
{
    reader->fields.count = 0;
    reader->unquoted.len = 0;
    reader->record = input.data;
    int result = is_still_open(reader, input) ? 0 : read_fields(reader, input, used);
    if (result < 0 && !(*used = csv_measure(reader->delimiter, input)))
        result = 0; /* it is refused once its end is known */
    reader->open_length = result == 0 ? input.len : 0;
    return result;
}

bool csv_field_was_quoted(const CsvReader *reader, size_t index)
{
    const char *field = reader->fields.items[index].data;
    return (uintptr_t)field - (uintptr_t)reader->unquoted.data < reader->unquoted.len ||
           (field != reader->record && field[-1] == '"');
}

void csv_reader_free(CsvReader *reader)
{
    vector_free(&reader->fields);
    buffer_free(&reader->unquoted);
}

static bool needs_quotes(Slice field)
{
    if (csv_is_plain(field))
        return false;
    for (const char *special = ",\"\n\r"; *special; special++) {
        if (memchr(field.data, *special, field.len))
            return true;
    }
    return slice_starts_with(field, UTF8_BOM);
}

static void append_quoted(Buffer *out, Slice field)
{
    char *to = buffer_reserve(out, 2 * field.len + 2);
    *to++ = '"';
    Slice part;
    while (slice_cut(&field, '"', &part))
        to = bytes_copy(bytes_copy(to, part), SLICE("\"\""));
    to = bytes_copy(to, part);
    *to++ = '"';
    buffer_commit(out, to);
}

void csv_append_field(Buffer *out, Slice field)
{
    if (needs_quotes(field))
        append_quoted(out, field);
    else
        buffer_append(out, field);
}

void csv_append_name(Buffer *out, Slice name)
{
    if (text_trim(name).len != name.len ||
        (name.len && (memchr(name.data, ';', name.len) || memchr(name.data, '\t', name.len))))
        append_quoted(out, name);
    else
        csv_append_field(out, name);
}
