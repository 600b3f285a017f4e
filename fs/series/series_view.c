#include "fs/series/series_view.h"

#include "fs/series/nodes.h"
#include "fs/text/number.h"
#include "fs/text/real.h"
#include "fs/text/words.h"

static const ViewGrammar grammar;

static SeriesView *series_view_of(View *view)
{
    return CONTAINER_OF(view, SeriesView, view);
}

static QuerySpec *spec_of(View *view)
{
    return &series_view_of(view)->spec;
}

/* The position of `word` among `words`, or `count`. */
static size_t find_word(Slice word, const char *const *words, size_t count)
{
    size_t position = 0;
    while (position < count && !slice_is(word, words[position]))
        position++;
    return position;
}

bool boolean_parse(Slice text, Value *value)
{
    value->bits = text_is_any_case(text, "true") || text_is_any_case(text, "t");
    return value->bits || text_is_any_case(text, "false") || text_is_any_case(text, "f");
}

/* As a whole number if it is one, since a double cannot hold them all. */
static ValueType parse_number(Slice text, Value *value)
{
    if (integer_parse(text, &value->integer))
        return TYPE_INTEGER;
    if (unsigned_parse(text, &value->bits))
        return TYPE_UNSIGNED;
    return real_parse(text, &value->real) ? TYPE_FLOAT : TYPE_NONE;
}

/* ---- Which points ---- */

/* A time that is out of range is as good as no bound. */
static int parse_bound(View *view, Slice value, int64_t *time)
{
    Instant instant;
    TimeContext times = view->times;
    times.fallback =
        series_view_of(view)->epoch; /* so that a time that was read can be given back */
    int result = time_parse(view_decode(view, value), &times, &instant);
    if (result >= 0)
        instant_count(instant, UNIT_NANOSECOND, time);
    return result;
}

static int apply_from(View *view, Slice value)
{
    series_view_of(view)->from = value;
    return 0;
}

static int apply_to(View *view, Slice value)
{
    series_view_of(view)->to = value;
    return 0;
}

static int apply_fields(View *view, Slice value)
{
    view_decode_list(view, value, &series_view_of(view)->fields);
    return value.len ? 0 : error_set(EINVAL, "it names no field");
}

static int apply_where(View *view, Slice value)
{
    Where where = {0};
    if (!view_split_condition(value, &where.column, &where.comparison, &where.text))
        return error_set(EINVAL,
                         "%s has no comparison; write a field, then = != < <= > >= or ~, then a "
                         "value, and quote < and > from the shell",
                         QUOTE(value));
    where.column = view_decode(view, where.column);
    where.text = view_decode(view, where.text);
    where.number_type = boolean_parse(where.text, &where.number)
                            ? TYPE_BOOLEAN
                            : parse_number(where.text, &where.number);
    int result =
        where.comparison == COMPARE_MATCH ? view_compile(view, where.text, &where.pattern) : 0;
    vector_push(&series_view_of(view)->wheres, where);
    return result;
}

static int apply_match(View *view, Slice value)
{
    return view_compile(view, view_decode(view, value), &series_view_of(view)->match);
}

static int refuse_unknown(Database *database, Slice name)
{
    NameList tags = {0};
    Suggestion suggestion = {.typed = name};
    database_sample_tags(database, &tags);
    for (size_t i = 0; i < tags.count; i++) /* but none that a message would have to escape */
        if (strlen(QUOTE(slice_of(tags.items[i]))) == strlen(tags.items[i]) + strlen("\"\""))
            suggestion_offer(&suggestion, tags.items[i]);
    name_list_free(&tags);
    if (*suggestion.text)
        return error_set(EINVAL, "no measurement has the tag %s%s", QUOTE(name), suggestion.text);
    int result = view_refuse_option(&grammar, name);
    return error_wrap(result, "no measurement has this tag");
}

/* TAG=A,B, TAG!=A,B and TAG~=REGEX, each also with "tag." before it. */
static int apply_filter(View *view, Slice name, Slice value)
{
    SeriesView *self = series_view_of(view);
    TagFilter filter = {.test = slice_ends_with(name, SLICE("!"))   ? TAG_IS_NOT
                                : slice_ends_with(name, SLICE("~")) ? TAG_MATCHES
                                                                    : TAG_IS};
    name.len -= filter.test != TAG_IS;
    bool prefixed = slice_starts_with(name, SLICE("tag."));
    filter.key = view_decode(view, prefixed ? slice_skip(name, strlen("tag.")) : name);
    if (prefixed && filter.test == TAG_IS)
        vector_push(&self->added_tags, (Tag){filter.key, view_decode(view, value)});
    else if (!database_has_tag(self->database, filter.key))
        return refuse_unknown(self->database, filter.key);
    else if (!self->bare_filter.len)
        self->bare_filter = filter.key;

    SliceList values = {0};
    view_decode_list(view, value, &values);
    if (!values.count)
        vector_push(&values, SLICE_EMPTY);
    vector_push(&self->filter_values, values);
    filter.values = values.items;
    filter.value_count = values.count;
    int result = filter.test == TAG_MATCHES
                     ? view_compile(view, view_decode(view, value), &filter.pattern)
                     : 0;
    vector_push(&self->filters, filter);
    return result;
}

/* ---- Buckets ---- */

static const struct {
    const char *name;
    PeriodUnit unit;
    int64_t count;
} calendar_units[] = {
    {"d", PERIOD_DAYS, 1},
    {"w", PERIOD_WEEKS, 1},
    {"mo", PERIOD_MONTHS, 1},
    {"y", PERIOD_MONTHS, 12},
};

static int apply_every(View *view, Slice value)
{
    enum { COUNT_MAX = 100000 };
    Period *period = &spec_of(view)->every;
    *period = (Period){PERIOD_ALL, 1, view->times.zone};
    if (slice_is(value, "all"))
        return 0;
    Slice unit = value;
    uint64_t count;
    bool counted = unsigned_parse(text_take_digits(&unit), &count) && count && count <= COUNT_MAX;
    for (size_t i = 0; counted && i < COUNT_OF(calendar_units); i++) {
        if (slice_is(unit, calendar_units[i].name)) {
            period->unit = calendar_units[i].unit;
            period->count = (int64_t)count * calendar_units[i].count;
            return 0;
        }
    }
    int64_t duration;
    if (duration_parse(value, &duration) < 0 || duration > INT64_MAX / 2 / NANOS_PER_MICRO)
        return error_set(EINVAL,
                         "%s is not a period; write one like 30s, 5m, 12h, 1d, 1w, 1mo, 1y or all",
                         QUOTE(value));
    period->unit = PERIOD_NANOSECONDS;
    period->count = duration * NANOS_PER_MICRO;
    return 0;
}

static int apply_by(View *view, Slice value)
{
    spec_of(view)->grouped = true;
    view_decode_list(view, value, &series_view_of(view)->by);
    return 0;
}

static int apply_aggregates(View *view, Slice value)
{
    SliceList names = {0};
    view_decode_list(view, value, &names);
    int result = names.count ? 0 : error_set(EINVAL, "it names no aggregate");
    for (size_t i = 0; result >= 0 && i < names.count; i++) {
        Aggregate aggregate;
        result = aggregate_parse(names.items[i], &aggregate);
        vector_push(&series_view_of(view)->aggregates, aggregate);
    }
    vector_free(&names);
    return result;
}

static int apply_fill(View *view, Slice value)
{
    static const char *const names[FILL_NUMBER] = {[FILL_NONE] = "none",
                                                   [FILL_NULL] = "null",
                                                   [FILL_PREVIOUS] = "previous",
                                                   [FILL_LINEAR] = "linear"};
    QuerySpec *spec = spec_of(view);
    spec->fill = (Fill)find_word(value, names, COUNT_OF(names));
    spec->filler_type = parse_number(view_decode(view, value), &spec->filler);
    if (spec->fill == FILL_NUMBER && spec->filler_type == TYPE_NONE)
        return error_set(EINVAL, "%s is not none, null, previous, linear or a number",
                         QUOTE(value));
    return 0;
}

/* ---- Output ---- */

static int apply_order(View *view, Slice value)
{
    static const char *const names[] = {
        [ORDER_TIME] = "time", [ORDER_SERIES] = "series", [ORDER_NEWEST] = "newest"};
    size_t order = find_word(value, names, COUNT_OF(names));
    if (order == COUNT_OF(names))
        return error_set(EINVAL, "%s is not time, series or newest", QUOTE(value));
    spec_of(view)->order = (Order)order;
    return 0;
}

static int apply_limit(View *view, Slice value)
{
    return count_parse(value, 1, UINT64_MAX, &spec_of(view)->limit);
}

static int apply_epoch(View *view, Slice value)
{
    return time_unit_parse(value, &series_view_of(view)->epoch);
}

/* ---- Input ---- */

static int apply_precision(View *view, Slice value)
{
    return time_unit_parse(value, &view->times.unit);
}

static int apply_time(View *view, Slice value)
{
    series_view_of(view)->time_column = view_decode(view, value);
    return value.len ? 0 : error_set(EINVAL, "it names no column");
}

static int apply_tags(View *view, Slice value)
{
    series_view_of(view)->names_tags = true;
    view_decode_list(view, value, &series_view_of(view)->tag_columns);
    return 0;
}

static ValueType type_named(Slice name)
{
    static const char *const short_names[] = {[TYPE_FLOAT] = "double",
                                              [TYPE_INTEGER] = "int",
                                              [TYPE_UNSIGNED] = "uint",
                                              [TYPE_BOOLEAN] = "bool",
                                              [TYPE_STRING] = "text"};
    for (ValueType type = TYPE_FLOAT; type <= TYPE_STRING; type++)
        if (slice_is(name, value_type_name(type)) || slice_is(name, short_names[type]))
            return type;
    return TYPE_NONE;
}

static int apply_types(View *view, Slice value)
{
    for (bool more = true; more;) {
        Slice item;
        more = slice_cut(&value, ',', &item);
        const char *colon = item.len ? memrchr(item.data, ':', item.len) : NULL;
        ValueType type =
            colon ? type_named(slice_between(colon + 1, item.data + item.len)) : TYPE_NONE;
        if (type == TYPE_NONE)
            return error_set(EINVAL,
                             "%s is not COLUMN:TYPE, where a type is float, integer, unsigned, "
                             "boolean or string",
                             QUOTE(item));
        vector_push(&series_view_of(view)->types,
                    (ColumnType){view_decode(view, slice_between(item.data, colon)), type});
    }
    return 0;
}

/* ---- The whole ---- */

static const ViewOption options[] = {
    {"from", apply_from, false},
    {"to", apply_to, false},
    {"fields", apply_fields, false},
    {"where", apply_where, true},
    {"match", apply_match, false},
    {"every", apply_every, false},
    {"by", apply_by, false},
    {"agg", apply_aggregates, false},
    {"fill", apply_fill, false},
    {"order", apply_order, false},
    {"limit", apply_limit, false},
    {"epoch", apply_epoch, false},
    {"precision", apply_precision, false},
    {"time", apply_time, false},
    {"tags", apply_tags, false},
    {"types", apply_types, true},
    {0},
};

static const ViewGrammar grammar = {options, apply_filter};

static void start(SeriesView *view, Node *node)
{
    *view = (SeriesView){.database = database_of(node), .spec.selector.range = ALL_TIME};
}

static int finish(SeriesView *view, int result)
{
    QuerySpec *spec = &view->spec;
    spec->selector.filters = view->filters.items;
    spec->selector.filter_count = view->filters.count;
    spec->selector.fields = view->fields.items;
    spec->selector.field_count = view->fields.count;
    spec->wheres = view->wheres.items;
    spec->where_count = view->wheres.count;
    spec->by = view->by.items;
    spec->by_count = view->by.count;
    spec->aggregates = view->aggregates.items;
    spec->aggregate_count = view->aggregates.count;
    if (result < 0)
        return result;
    /* These wait until now because precision= and epoch= may come after them. */
    if (view->from.data &&
        (result = parse_bound(&view->view, view->from, &spec->selector.range.from)) < 0)
        return error_wrap(result, "from=");
    if (view->to.data &&
        (result = parse_bound(&view->view, view->to, &spec->selector.range.to)) < 0)
        return error_wrap(result, "to=");
    return 0;
}

int series_view_read(SeriesView *view, Node *node)
{
    start(view, node);
    return finish(view, view_read(&view->view, &grammar, node));
}

int series_view_parse(SeriesView *view, Node *node, const Slice *segments, size_t count)
{
    start(view, node);
    return finish(view, view_parse(&view->view, &grammar, node->tree, segments, count));
}

int series_view_check_removal(const SeriesView *view)
{
    const QuerySpec *spec = &view->spec;
    if (spec->where_count || spec->limit || spec->every.unit != PERIOD_NONE || spec->grouped ||
        spec->aggregate_count || view->match || view->time_column.len || view->names_tags ||
        view->types.count)
        return error_set(EINVAL,
                         "points are removed by their tags, from= and to=, and no other option");
    return 0;
}

void series_view_free(SeriesView *view)
{
    for (size_t i = 0; i < view->filter_values.count; i++)
        vector_free(&view->filter_values.items[i]);
    vector_free(&view->filter_values);
    vector_free(&view->filters);
    vector_free(&view->wheres);
    vector_free(&view->aggregates);
    vector_free(&view->fields);
    vector_free(&view->by);
    vector_free(&view->added_tags);
    vector_free(&view->tag_columns);
    vector_free(&view->types);
    view_free(&view->view);
}
