#include "fs/series/output/output.h"

#include "engine/base/cancel.h"
#include "fs/core/tree.h"

static const Format *const formats[] = {
    &csv_format, &line_protocol_format, &json_lines_format, &prometheus_format,
    &svg_format, &plot_format,          &explain_format,
};

const Format *format_find(Slice extension)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (slice_is(extension, formats[i]->extension))
            return formats[i];
    return NULL;
}

/* ---- Texts that rows share ---- */

static int describe_group(Output *output, uint32_t group)
{
    query_group_tags(output->query, group, output->tag_values);
    Buffer *text = &output->latest_group_text;
    text->len = 0;
    output->latest_group = group;
    int result = output->format->describe_group(output, output->tag_values, text);
    /* In the order of series, a group never comes back; and to keep a few of many is no help. */
    if (result < 0 || output->view.spec.order == ORDER_SERIES ||
        output->view.spec.reading == READ_LAST ||
        output->group_texts.len + text->len > output->group_bytes_max ||
        output->heading->group_count * (text->len + sizeof(TextSpan)) > 4 * output->group_bytes_max)
        return result;
    if (!output->groups)
        output->groups = NEW_ARRAY(TextSpan, output->heading->group_count);
    output->groups[group].start = (uint32_t)output->group_texts.len;
    buffer_append(&output->group_texts, buffer_slice(text));
    output->groups[group].stop = (uint32_t)output->group_texts.len;
    return 0;
}

int output_group_text(Output *output, uint32_t group, Slice *text)
{
    TextSpan span = output->groups ? output->groups[group] : (TextSpan){0};
    if (span.stop) {
        *text = slice_between(output->group_texts.data + span.start,
                              output->group_texts.data + span.stop);
        return 0;
    }
    int result = output->latest_group == group ? 0 : describe_group(output, group);
    *text = buffer_slice(&output->latest_group_text);
    return result;
}

char *output_time(Output *output, char *to, int64_t time)
{
    if (output->view.epoch)
        return output_epoch(to, time, output->view.epoch);
    if (time != output->latest_time || !output->time_length) {
        int64_t seconds = floor_divide(time, NANOS_PER_SECOND);
        Instant instant = {seconds,
                           (int32_t)((uint64_t)time - (uint64_t)seconds * NANOS_PER_SECOND)};
        output->time_length = (size_t)(time_format(output->time_text, instant) - output->time_text);
        output->latest_time = time;
    }
    memcpy(to, output->time_text, TIME_TEXT_MAX);
    return to + output->time_length;
}

void output_tag_name(const Output *output, const ResultTag *tag, Buffer *out)
{
    bool clashes = slice_is(tag->name, "time") || slice_starts_with(tag->name, SLICE("tag."));
    for (size_t i = 0; !clashes && i < output->heading->column_count; i++)
        clashes = slice_equal(tag->name, output_column_name(&output->heading->columns[i]));
    if (clashes)
        buffer_append(out, SLICE("tag."));
    buffer_append(out, tag->name);
}

Slice output_column_name(const ResultColumn *column)
{
    return slice_is(column->name, "time") ? SLICE("field.time") : column->name;
}

uint64_t output_bound(const Output *output, uint64_t rows, size_t growth, bool named, size_t lines)
{
    enum { PUNCTUATION = 12 }; /* around a name and its value, with room for "field." */
    const Heading *heading = output->heading;
    size_t tag_names = growth * heading->measurement.len;
    size_t series = TIME_TEXT_MAX;
    for (size_t i = 0; i < heading->tag_count; i++) {
        tag_names += growth * heading->tags[i].name.len + PUNCTUATION;
        series += growth * heading->tags[i].longest + 3;
    }
    size_t column_names = 0;
    size_t values = 0;
    for (size_t i = 0; i < heading->column_count; i++) {
        column_names += growth * heading->columns[i].name.len + PUNCTUATION;
        values += MAX(growth * heading->columns[i].longest + 2, REAL_TEXT_MAX) + 1;
    }
    uint64_t names = tag_names * lines + column_names + PUNCTUATION;
    uint64_t row = series * lines + values + (named ? names : 0);
    return rows > (UINT64_MAX - names) / row ? UINT64_MAX : rows * row + names;
}

/* ---- The source ---- */

static void forget_heading(Output *output)
{
    free(output->groups);
    free(output->tag_values);
    output->groups = NULL;
    output->tag_values = NULL;
    output->group_texts.len = output->column_texts.len = output->columns.count = 0;
    output->latest_group = -1;
}

static int begin(Output *output, Buffer *out)
{
    const Format *format = output->format;
    forget_heading(output);
    output->begun = true;
    output->tag_values = NEW_ARRAY(Slice, output->heading->tag_count);
    int result = 0;
    for (size_t i = 0; result >= 0 && format->describe_column && i < output->heading->column_count;
         i++) {
        uint32_t start = (uint32_t)output->column_texts.len;
        result =
            format->describe_column(output, &output->heading->columns[i], &output->column_texts);
        vector_push(&output->columns, (TextSpan){start, (uint32_t)output->column_texts.len});
    }
    return result >= 0 && format->begin ? format->begin(output, out) : result;
}

static int fill(Source *source, Buffer *out)
{
    enum { ROWS_BETWEEN_CHECKS = 4096 };
    Output *output = CONTAINER_OF(source, Output, source);
    const Format *format = output->format;
    int result = output->begun ? 0 : begin(output, out);
    while (result >= 0 && out->len < SOURCE_CHUNK) {
        Row row;
        int state = query_next(output->query, &row);
        if (state == QUERY_ROW) {
            result = format->row(output, &row, out);
            if (++output->rows % ROWS_BETWEEN_CHECKS == 0 && result >= 0)
                result = cancel_check();
        } else if (state == QUERY_RENEWED) {
            result = begin(output, out);
            return result < 0 ? result : SOURCE_MORE;
        } else {
            result = state >= 0 && format->finish ? format->finish(output, out) : state;
            return result < 0 ? result : state == QUERY_IDLE ? SOURCE_IDLE : SOURCE_END;
        }
    }
    return result < 0 ? result : SOURCE_MORE;
}

static void close_output(Source *source)
{
    Output *output = CONTAINER_OF(source, Output, source);
    if (output->format->close)
        output->format->close(output);
    query_close(output->query);
    series_view_free(&output->view);
    forget_heading(output);
    buffer_free(&output->column_texts);
    vector_free(&output->columns);
    buffer_free(&output->group_texts);
    buffer_free(&output->latest_group_text);
    free(output);
}

static const SourceOps output_ops = {fill, close_output};

static void wake(Waker *waker)
{
    source_wake(&CONTAINER_OF(waker, Output, waker)->source);
}

static int open_query(Output *output, Reading reading, Slice tier, Slice measurement)
{
    SeriesView *view = &output->view;
    int matches = view->match ? pattern_match(view->match, measurement) : 1;
    if (matches <= 0)
        return matches < 0 ? matches : node_absent();
    if (view->view.follow && !output->format->bound)
        return error_set(EINVAL, "a .%s file is made when its rows end, so it cannot follow",
                         output->format->extension);
    output->source.follows = view->view.follow;
    view->spec.follow = view->view.follow ? &output->waker : NULL;
    view->spec.reading = reading;
    view->spec.tier = view_keep(&view->view, tier);
    view->spec.selector.measurement = view_keep(&view->view, measurement);
    if (output->format->prepare)
        output->format->prepare(view);
    return query_open(view->database, &view->spec, &output->query);
}

int output_open(Node *file, const Format *format, Reading reading, Slice tier, Slice measurement,
                Source **source)
{
    enum { SMALL_BYTES = 4 << 20 };
    Output *output = memory_zeroed(1, MAX(format->size, sizeof *output));
    source_init(&output->source, &output_ops);
    output->waker.wake = wake;
    output->format = format;
    output->group_bytes_max = MIN(store_budget(file->tree->store)->limit / 32, 64 * MIB);
    int result = series_view_read(&output->view, file);
    if (result >= 0)
        result = open_query(output, reading, tier, measurement);
    if (result < 0) {
        close_output(&output->source);
        return result;
    }
    output->heading = query_heading(output->query);
    output->source.size_bound =
        format->bound ? format->bound(output, query_row_bound(output->query)) : SMALL_BYTES;
    output->source.is_quick = query_is_light(output->query) && !output->view.view.patterns.count &&
                              output->source.size_bound <= SMALL_BYTES / 2;
    *source = &output->source;
    return 0;
}
