#include "fs/series/input/import.h"

#include "fs/core/tree.h"
#include "fs/text/number.h"
#include "fs/text/words.h"

#include <inttypes.h>

static int check_view(const SeriesView *view)
{
    if (view->bare_filter.len)
        return error_set(EINVAL,
                         "the view tests the tag %s, which only a read can do; to add a tag, write "
                         "tag.NAME=VALUE",
                         QUOTE(view->bare_filter));
    return 0;
}

/* The view changes what series a spelling means, or whether it is kept. */
static int open_ingest(PointImport *import, Slice format)
{
    const SeriesView *view = &import->view;
    Buffer dialect = {0};
    encode_slice(&dialect, format);
    encode_slice(&dialect, view->match ? pattern_source(view->match) : SLICE_EMPTY);
    for (size_t i = 0; i < view->added_tags.count; i++) {
        encode_slice(&dialect, view->added_tags.items[i].key);
        encode_slice(&dialect, view->added_tags.items[i].value);
    }
    int result = ingest_open(view->database, buffer_slice(&dialect), &import->ingest);
    buffer_free(&dialect);
    return result;
}

int import_open(Node *file, const SinkOps *ops, size_t size, Slice dialect, Sink **sink)
{
    PointImport *import = memory_zeroed(1, size);
    import->sink = (Sink){ops, &import->view.view, .record_max = LINE_BYTES_MAX + 1};
    import->clock = store_clock(file->tree->store);
    import->remedy =
        "to keep them apart, give them finer times (precision=) or a tag that differs (tag.K=V)";
    int result = series_view_read(&import->view, file);
    if (result >= 0)
        result = check_view(&import->view);
    if (result >= 0)
        result = open_ingest(import, dialect);
    if (result < 0)
        import_close(&import->sink);
    else
        *sink = &import->sink;
    return result;
}

int import_refuse(Slice rest, const char *expected)
{
    if (!rest.len)
        return error_set(EINVAL, "expected %s, but the line ends", expected);
    return error_set(EINVAL, "expected %s at %s", expected, QUOTE(slice_head(rest, 40)));
}

/* ---- Times ---- */

static void fix_unit(TimeContext *times, int64_t first)
{
    if (!times->unit)
        times->unit = time_unit_guess(first);
    if (!times->unit) {
        bool fits = times->fallback && first <= INT64_MAX / times->fallback;
        times->unit = fits ? times->fallback : UNIT_NANOSECOND;
    }
}

static int refuse_range(const TimeContext *times)
{
    static const char *const units[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    size_t unit = 0;
    for (int64_t length = times->unit; length >= 1000; length /= 1000)
        unit++;
    if (!times->unit)
        return error_set(ERANGE, "the time is outside the years 1677 to 2262");
    return error_set(
        ERANGE,
        "the time is outside the years 1677 to 2262; this stream's numbers are read as "
        "%s, as precision= or its first time says",
        units[unit]);
}

int import_time_of_count(PointImport *import, int64_t count, int64_t *time)
{
    TimeContext *times = &import->view.view.times;
    if (!times->unit)
        fix_unit(times, count);
    return __builtin_mul_overflow(count, (int64_t)times->unit, time) ? refuse_range(times) : 0;
}

int import_time_of_text(PointImport *import, Slice text, int64_t *time)
{
    TimeContext *times = &import->view.view.times;
    Slice decimals = text;
    Slice whole;
    int64_t count;
    bool has_decimals = slice_cut(&decimals, '.', &whole);
    if (integer_parse(whole, &count)) {
        if (!has_decimals)
            return import_time_of_count(import, count, time);
        fix_unit(times, count);
        while (text_take(&decimals, '0'))
            continue;
        if (times->unit == UNIT_NANOSECOND && decimals.len)
            return error_set(EINVAL,
                             "%s is finer than a nanosecond; name its unit with precision=, or if "
                             "it is a spreadsheet's number for a date, save it as 2024-01-31 09:30",
                             QUOTE(text));
    }
    Instant instant;
    if (text.len && !g_ascii_isdigit(*text.data)) /* "now" is not when the file was opened */
        times->now = clock_wall(import->clock);
    int result = time_parse(text, times, &instant);
    return result >= 0 && !instant_count(instant, UNIT_NANOSECOND, time) ? refuse_range(times)
                                                                         : result;
}

/* ---- Points ---- */

/* A point's own value of a tag stays, so that the view never makes two series one. */
static void add_view_tags(PointImport *import)
{
    for (size_t i = 0; i < import->view.added_tags.count; i++) {
        Tag added = import->view.added_tags.items[i];
        bool wanted = added.value.len > 0;
        for (size_t j = 0; wanted && j < import->tags.count; j++)
            wanted = !slice_equal(import->tags.items[j].key, added.key);
        if (wanted)
            vector_push(&import->tags, added);
    }
}

int import_finish_point(PointImport *import, const int64_t *time)
{
    if (!import->recalled) {
        int kept = import->view.match ? pattern_match(import->view.match, import->measurement) : 1;
        if (kept <= 0)
            return kept < 0 ? kept : RECORD_SKIPPED;
        add_view_tags(import);
    }
    Point point = {import->measurement,  import->tags.items,   import->tags.count,
                   import->fields.items, import->fields.count, time != NULL,
                   time ? *time : 0};
    int result = ingest_add(import->ingest, &point);
    if (result == -EDQUOT && import->view.view.skip_bad) /* too many series, not a full disk */
        return -EINVAL;
    return result < 0 ? result : RECORD_TAKEN;
}

int import_commit(Sink *sink)
{
    PointImport *import = import_of(sink);
    return ingest_commit(import->ingest);
}

int import_finish(Sink *sink)
{
    PointImport *import = import_of(sink);
    bool at_least;
    uint64_t count = ingest_overwrites(import->ingest, &at_least);
    if (!count)
        return 0;
    return error_set(EEXIST, "%s%" PRIu64 " record%s overwrote earlier ones of the same import; %s",
                     at_least ? "at least " : "", count, count == 1 ? "" : "s", import->remedy);
}

void import_close(Sink *sink)
{
    PointImport *import = import_of(sink);
    ingest_close(import->ingest);
    series_view_free(&import->view);
    vector_free(&import->tags);
    vector_free(&import->fields);
    arena_free(&import->texts);
    free(import);
}
