/*
 * write.lp: InfluxDB line protocol.
 *
 *   measurement[,tag=value...] field=value[,field=value...] [time]
 *
 * The input ends with a newline, so a scan for any byte that ends a word needs no other bound.
 */
#include "fs/series/input/import.h"
#include "fs/text/block.h"
#include "fs/text/real.h"
#include "fs/text/utf8.h"
#include "fs/text/words.h"

typedef struct Line {
    PointImport *import;
    const char *at;
    const char *end; /* of the input */
} Line;

/* ---- Words ---- */

/* The first byte from `at` on that is a control, a space, `a` or `b`. */
static inline const char *find_special(const char *at, const char *end, char a, char b)
{
    for (;; at += BLOCK_BYTES) {
        ByteBlock block = block_load(slice_between(at, end));
        unsigned found = block_mask(((block >= 0) & (block <= ' ')) | (block == 0x7f) |
                                    (block == a) | (block == b));
        if (found)
            return at + __builtin_ctz(found);
    }
}

static bool is_escapable(char byte, char last)
{
    return byte == ' ' || byte == ',' || byte == last;
}

/* The end of the word at `start`: a control other than a tab, or a space, `a` or `b` that has no
 * backslash before it. Sets `*escaped` if it passes one that has. */
static inline const char *find_word_end(const char *start, const char *end, char a, char b,
                                        bool *escaped)
{
    for (const char *at = start;; at++) {
        at = find_special(at, end, a, b);
        if (at > start && at[-1] == '\\' && !byte_is_control(*at))
            *escaped = true;
        else if (*at != '\t' || at == start)
            return at;
    }
}

/* Takes a name or a tag value. `last` is '=' if that ends it too, else ','. */
static Slice take_word(Line *line, char last)
{
    bool escaped = false;
    Slice word = slice_between(line->at, find_word_end(line->at, line->end, ',', last, &escaped));
    line->at += word.len;
    if (!escaped)
        return word;
    char *plain = arena_alloc(&line->import->texts, word.len);
    size_t len = 0;
    for (size_t i = 0; i < word.len; i++) {
        i += word.data[i] == '\\' && i + 1 < word.len && is_escapable(word.data[i + 1], last);
        plain[len++] = word.data[i];
    }
    return (Slice){plain, len};
}

/* The same, quickly where it is short and has no escapes. */
static inline Slice take_field_name(Line *line)
{
    const char *end = find_special(line->at, line->end, ',', '=');
    if (*end != '=' || end == line->at || end[-1] == '\\')
        return take_word(line, '=');
    Slice name = slice_between(line->at, end);
    line->at = end;
    return name;
}

static inline bool take(Line *line, char byte)
{
    bool found = *line->at == byte;
    line->at += found;
    return found;
}

static inline void skip_spaces(Line *line)
{
    while (*line->at == ' ')
        line->at++;
}

static inline bool is_line_end(const char *at)
{
    return *at == '\n' || (*at == '\r' && at[1] == '\n');
}

static int refuse(const Line *line, const char *expected)
{
    size_t used;
    return import_refuse(text_first_line(slice_between(line->at, line->end), &used), expected);
}

/* ---- The series ---- */

static int read_series(Line *line)
{
    PointImport *import = line->import;
    import->measurement = take_word(line, ',');
    if (!import->measurement.len)
        return refuse(line, "a measurement");
    while (take(line, ',')) {
        Tag tag = {.key = take_word(line, '=')};
        if (!tag.key.len)
            return refuse(line, "the name of a tag");
        if (!take(line, '='))
            return refuse(line, "= after the name of a tag");
        tag.value = take_word(line, '=');
        if (*line->at == '=')
            return error_set(EINVAL,
                             "the value of the tag %s runs into an =; escape that as \\=, and mind "
                             "that a backslash escapes the comma or space after it",
                             QUOTE(tag.key));
        if (!tag.value.len)
            return error_set(EINVAL, "the tag %s has no value; leave it out", QUOTE(tag.key));
        vector_push(&import->tags, tag);
    }
    return 0;
}

/* ---- Fields ---- */

/* The quote that ends a string, or NULL. */
static const char *find_closing_quote(const char *start, const char *end)
{
    for (const char *at = start; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *run = at;
        while (run > start && run[-1] == '\\')
            run--;
        if ((at - run) % 2 == 0)
            return at;
    }
    return NULL;
}

static Slice unescape_string(Slice text, Arena *arena)
{
    static const char escapes[] = "\"\\nrt";
    static const char meanings[] = "\"\\\n\r\t";
    if (!memchr(text.data, '\\', text.len))
        return text;
    char *plain = arena_alloc(arena, text.len);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *escape =
            text.data[i] == '\\' ? memchr(escapes, text.data[i + 1], sizeof escapes - 1) : NULL;
        plain[len++] = *(escape ? &meanings[escape - escapes] : &text.data[i]);
        i += escape != NULL;
    }
    return (Slice){plain, len};
}

static inline bool ends_value(const char *at)
{
    return *at == ',' || *at == ' ' || is_line_end(at);
}

static int refuse_value(const Line *line, const PointField *field, const char *problem)
{
    Slice value = slice_between(line->at, find_special(line->at, line->end, ',', ','));
    return error_set(EINVAL, "the value %s of the field %s %s", QUOTE(value), QUOTE(field->name),
                     problem);
}

static int read_string(Line *line, PointField *field)
{
    const char *quote = find_closing_quote(line->at + 1, line->end);
    if (!quote)
        return RECORD_INCOMPLETE;
    if (!ends_value(quote + 1))
        return error_set(EINVAL,
                         "text follows the string in the field %s; write a quote in one as \\\"",
                         QUOTE(field->name));
    field->type = TYPE_STRING;
    field->text = unescape_string(slice_between(line->at + 1, quote), &line->import->texts);
    line->at = quote + 1;
    return 0;
}

static int read_boolean(Line *line, PointField *field)
{
    const char *end = find_special(line->at, line->end, ',', ',');
    if (!ends_value(end) || !boolean_parse(slice_between(line->at, end), &field->value))
        return refuse_value(line, field, "is not a number, a boolean or a string in quotes");
    field->type = TYPE_BOOLEAN;
    line->at = end;
    return 0;
}

/* Returns 0, or RECORD_INCOMPLETE. */
static inline int read_value(Line *line, PointField *field)
{
    Numeral numeral;
    if (!numeral_scan(slice_between(line->at, line->end), &numeral))
        return *line->at == '"' ? read_string(line, field) : read_boolean(line, field);
    const char *end = line->at + numeral.text.len;
    bool fits;
    if (*end == 'i' && numeral.whole) {
        field->type = TYPE_INTEGER;
        fits = numeral_integer(&numeral, &field->value.integer);
        end++;
    } else if (*end == 'u' && numeral.whole) {
        field->type = TYPE_UNSIGNED;
        fits = numeral_unsigned(&numeral, &field->value.bits);
        end++;
    } else {
        field->type = TYPE_FLOAT;
        field->value.real = numeral_real(&numeral);
        fits = isfinite(field->value.real);
    }
    if (!ends_value(end))
        return refuse_value(line, field, "is not a number such as 1.5, 2i or 3u");
    if (!fits)
        return refuse_value(line, field, "is out of range");
    line->at = end;
    return 0;
}

static int read_fields(Line *line)
{
    PointImport *import = line->import;
    if (*line->at != ' ')
        return refuse(line, "a space and then fields");
    skip_spaces(line);
    do {
        vector_reserve(&import->fields, import->fields.count + 1);
        PointField *field = &import->fields.items[import->fields.count++];
        field->name = take_field_name(line);
        if (!field->name.len)
            return refuse(line, "the name of a field");
        if (!take(line, '='))
            return error_set(EINVAL,
                             "%s is not a field; write it as NAME=VALUE, and a space in a name or "
                             "a tag as \"\\ \"",
                             QUOTE(field->name));
        int result = read_value(line, field);
        if (result != 0)
            return result;
    } while (take(line, ','));
    return 0;
}

/* ---- Lines ---- */

static int read_time_and_finish(Line *line)
{
    PointImport *import = line->import;
    skip_spaces(line);
    Numeral numeral = {0};
    int64_t time = 0;
    bool timed = !is_line_end(line->at);
    if (timed && (!numeral_scan(slice_between(line->at, line->end), &numeral) ||
                  !numeral_integer(&numeral, &time)))
        return refuse(line, "a time, as a whole number of 64 bits,");
    line->at += numeral.text.len;
    skip_spaces(line);
    if (!is_line_end(line->at))
        return refuse(line, "the end of the line after the time");
    int result = sink_check_cut(&import->sink, numeral.text.len);
    if (result >= 0 && timed)
        result = import_time_of_count(import, time, &time);
    return result < 0 ? result : import_finish_point(import, timed ? &time : NULL);
}

static bool has_no_point(const Line *line)
{
    const char *at = line->at;
    while (*at == ' ' || *at == '\t')
        at++;
    return *at == '#' || is_line_end(at);
}

static const char *find_series_end(const Line *line)
{
    bool escaped;
    return find_word_end(line->at, line->end, ' ', ' ', &escaped);
}

static size_t length_to_line_end(const Line *line, Slice input)
{
    const char *newline =
        *line->at == '\n' ? line->at : memchr(line->at, '\n', (size_t)(line->end - line->at));
    return (size_t)(newline + 1 - input.data);
}

/* A record ends with the first line that does not end inside a string. */
static size_t measure_record(Sink *sink, Slice input)
{
    Line line = {import_of(sink), input.data, input.data + input.len};
    skip_spaces(&line);
    if (has_no_point(&line))
        return length_to_line_end(&line, input);
    for (line.at = find_series_end(&line); *line.at != '\n'; line.at++) {
        if (line.at[0] != '=' || line.at[1] != '"')
            continue;
        const char *quote = find_closing_quote(line.at + 2, line.end);
        if (!quote)
            return 0;
        if (!ends_value(quote + 1)) /* then that quote was another line's, and opened a string */
            break;
        line.at = quote;
    }
    return length_to_line_end(&line, input);
}

static int parse_record(Sink *sink, Slice input, size_t *used)
{
    Line line = {import_of(sink), input.data, input.data + input.len};
    skip_spaces(&line);
    int state = RECORD_SKIPPED;
    if (!has_no_point(&line)) {
        const char *series_end = find_series_end(&line);
        import_start_point(line.import, slice_between(line.at, series_end));
        if (line.import->recalled)
            line.at = series_end;
        state = line.import->recalled ? 0 : read_series(&line);
        if (state == 0)
            state = read_fields(&line);
        if (state == 0)
            state = read_time_and_finish(&line);
    }
    *used = state < 0 ? measure_record(sink, input) : length_to_line_end(&line, input);
    return state;
}

static const SinkOps line_protocol_ops = {
    .parse = parse_record,
    .measure = measure_record,
    .commit = import_commit,
    .finish = import_finish,
    .close = import_close,
};

static int open_line_protocol(Node *file, Sink **sink)
{
    return import_open(file, &line_protocol_ops, sizeof(PointImport), SLICE("lp"), sink);
}

const BulkFile write_lp_file = BULK_FILE(open_line_protocol);
