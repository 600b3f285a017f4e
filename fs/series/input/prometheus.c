/*
 * write.prom: the Prometheus text format, and OpenMetrics, whose exemplars are passed over.
 *
 *   metric[{label="value",...}] value [time]
 */
#include "fs/series/input/import.h"
#include "fs/text/real.h"
#include "fs/text/words.h"

static void skip_blanks(Slice *rest)
{
    while (text_take(rest, ' ') || text_take(rest, '\t'))
        continue;
}

static Slice take_bare_name(Slice *rest)
{
    size_t len = 0;
    while (len < rest->len &&
           (g_ascii_isalpha(rest->data[len]) || rest->data[len] == '_' || rest->data[len] == ':' ||
            (len && (g_ascii_isdigit(rest->data[len]) || rest->data[len] == '.'))))
        len++;
    Slice name = slice_head(*rest, len);
    *rest = slice_skip(*rest, len);
    return name;
}

/* Takes text in quotes; false if there is none, or it is not closed. */
static bool take_quoted(PointImport *import, Slice *rest, Slice *text)
{
    if (!slice_starts_with(*rest, SLICE("\"")))
        return false;
    size_t end = 1;
    while (end < rest->len && rest->data[end] != '"')
        end += rest->data[end] == '\\' ? 2 : 1;
    if (end >= rest->len)
        return false;
    char *plain = arena_alloc(&import->texts, end);
    size_t len = 0;
    for (const char *at = rest->data + 1; at < rest->data + end; at++) {
        bool escaped = *at == '\\' && (at[1] == '\\' || at[1] == '"' || at[1] == 'n');
        at += escaped;
        plain[len++] = escaped && *at == 'n' ? '\n' : *at;
    }
    *text = (Slice){plain, len};
    *rest = slice_skip(*rest, end + 1);
    return true;
}

/* A name that needs quotes goes inside the braces, even the metric's. */
static int read_label(PointImport *import, Slice *rest)
{
    Tag tag;
    bool quoted = take_quoted(import, rest, &tag.key);
    if (!quoted)
        tag.key = take_bare_name(rest);
    if (!tag.key.len)
        return import_refuse(*rest, "the name of a label");
    skip_blanks(rest);
    if (!text_take(rest, '=')) {
        if (!quoted || import->measurement.len)
            return import_refuse(*rest, "= after the name of a label");
        import->measurement = tag.key;
        return 0;
    }
    skip_blanks(rest);
    if (!take_quoted(import, rest, &tag.value))
        return import_refuse(*rest, "a label's value between quotes");
    if (tag.value.len)
        vector_push(&import->tags, tag);
    return 0;
}

static int read_series(PointImport *import, Slice *rest)
{
    import->measurement = take_bare_name(rest);
    Slice labels = *rest;
    skip_blanks(&labels);
    if (text_take(&labels, '{')) {
        for (bool more = true; skip_blanks(&labels), !text_take(&labels, '}');) {
            int result = more ? read_label(import, &labels) : import_refuse(labels, "a comma or }");
            if (result < 0)
                return result;
            skip_blanks(&labels);
            more = text_take(&labels, ',');
        }
        *rest = labels;
    }
    if (!import->measurement.len)
        return import_refuse(*rest, "the name of a metric");
    bool parted = !rest->len || rest->data[-1] == '}' || *rest->data == ' ' || *rest->data == '\t';
    return parted ? 0 : import_refuse(*rest, "{ or a space after the name of the metric");
}

/* Where the series ends unless the line has an exemplar: a guess that needs no parsing. */
static Slice likely_spelling(Slice line)
{
    const char *brace = memrchr(line.data, '}', line.len);
    Slice word = {0};
    if (brace)
        return slice_between(line.data, brace + 1);
    text_next_word(&line, &word);
    return word;
}

static int find_series(PointImport *import, Slice *rest)
{
    Slice line = *rest;
    Slice spelling = likely_spelling(line);
    import_start_point(import, spelling);
    if (import->recalled) {
        *rest = slice_skip(line, spelling.len);
        return 0;
    }
    int result = read_series(import, rest);
    if (result >= 0 && line.len - rest->len != spelling.len)
        import->recalled = ingest_recall(import->ingest, slice_head(line, line.len - rest->len));
    return result;
}

static int read_sample(PointImport *import, Slice rest)
{
    Slice sample;
    slice_cut(&rest, '#', &sample);
    PointField field = {SLICE("value"), TYPE_FLOAT, {0}, {0}};
    Slice word = SLICE_EMPTY;
    if (!text_next_word(&sample, &word) || !real_parse(word, &field.value.real))
        return import_refuse(word, "a number as the value");
    vector_push(&import->fields, field);

    int64_t time;
    double number;
    bool timed = text_next_word(&sample, &word);
    if (timed && !real_parse(word, &number))
        return import_refuse(word, "a number as the time");
    if (text_trim(sample).len)
        return import_refuse(text_trim(sample), "the end of the line after the time");
    int result = sink_check_cut(&import->sink, timed ? word.len : 0);
    if (result >= 0 && timed)
        result = import_time_of_text(import, word, &time);
    return result < 0 ? result : import_finish_point(import, timed ? &time : NULL);
}

static int parse_line(Sink *sink, Slice input, size_t *used)
{
    Slice rest = text_trim(text_first_line(input, used));
    if (!rest.len || *rest.data == '#')
        return RECORD_SKIPPED;
    int result = find_series(import_of(sink), &rest);
    return result < 0 ? result : read_sample(import_of(sink), rest);
}

static const SinkOps prometheus_ops = {
    .parse = parse_line,
    .commit = import_commit,
    .finish = import_finish,
    .close = import_close,
};

static int open_prometheus(Node *file, Sink **sink)
{
    int result = import_open(file, &prometheus_ops, sizeof(PointImport), SLICE("prom"), sink);
    if (result >= 0)
        import_of(*sink)->view.view.times.fallback = UNIT_MILLISECOND;
    return result;
}

const BulkFile write_prom_file = BULK_FILE(open_prometheus);
