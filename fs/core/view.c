#include "fs/core/view.h"

#include "fs/core/tree.h"
#include "fs/text/name.h"
#include "fs/text/words.h"

Slice view_keep(View *view, Slice bytes)
{
    char *copy = memory_copy(bytes.data, bytes.len);
    vector_push(&view->decoded, copy);
    return (Slice){copy, bytes.len};
}

Slice view_decode(View *view, Slice value)
{
    Buffer decoded = {0};
    percent_decode(value, &decoded);
    buffer_text(&decoded);
    vector_push(&view->decoded, decoded.data);
    return buffer_slice(&decoded);
}

void view_decode_list(View *view, Slice value, SliceList *items)
{
    for (bool more = value.len > 0; more;) {
        Slice item;
        more = slice_cut(&value, ',', &item);
        vector_push(items, view_decode(view, item));
    }
}

int view_parse_yes_no(Slice value, bool *yes)
{
    *yes = slice_is(value, "yes");
    if (!*yes && !slice_is(value, "no"))
        return error_set(EINVAL, "%s is neither yes nor no", QUOTE(value));
    return 0;
}

int view_compile(View *view, Slice source, const Pattern **pattern)
{
    Pattern *compiled;
    int result = pattern_compile(source, &compiled);
    if (result < 0)
        return result;
    vector_push(&view->patterns, compiled);
    *pattern = compiled;
    return 0;
}

/* Those of two characters come first. */
static const struct {
    const char *sign;
    Comparison comparison;
} comparisons[] = {
    {"!=", COMPARE_NOT_EQUAL}, {"<=", COMPARE_LESS_EQUAL}, {">=", COMPARE_GREATER_EQUAL},
    {"=", COMPARE_EQUAL},      {"<", COMPARE_LESS},        {">", COMPARE_GREATER},
    {"~", COMPARE_MATCH},
};

bool view_split_condition(Slice text, Slice *column, Comparison *comparison, Slice *operand)
{
    for (size_t at = 0; at < text.len; at++) {
        for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
            Slice sign = slice_of(comparisons[i].sign);
            if (slice_starts_with(slice_skip(text, at), sign)) {
                *column = slice_head(text, at);
                *comparison = comparisons[i].comparison;
                *operand = slice_skip(text, at + sign.len);
                return true;
            }
        }
    }
    return false;
}

static int apply_zone(View *view, Slice value)
{
    return zone_parse(view_decode(view, value), &view->times.zone);
}

static int apply_follow(View *view, Slice value)
{
    return view_parse_yes_no(value, &view->follow);
}

static int apply_bad(View *view, Slice value)
{
    view->skip_bad = slice_is(value, "skip");
    if (!view->skip_bad && !slice_is(value, "fail"))
        return error_set(EINVAL, "%s is neither skip nor fail", QUOTE(value));
    return 0;
}

static int apply_short(View *view, Slice value)
{
    view->pad_short = slice_is(value, "pad");
    if (!view->pad_short && !slice_is(value, "fail"))
        return error_set(EINVAL, "%s is neither pad nor fail", QUOTE(value));
    return 0;
}

static int apply_encoding(View *view, Slice value)
{
    view->encoding = view_decode(view, value);
    GIConv converter = g_iconv_open("UTF-8", view->encoding.data);
    if ((intptr_t)converter == -1)
        return error_set(EINVAL, "%s is not an encoding; see iconv --list", QUOTE(value));
    g_iconv_close(converter);
    return 0;
}

static int apply_header(View *view, Slice value)
{
    view_decode_list(view, value, &view->header);
    return view->header.count ? 0 : error_set(EINVAL, "it names no column");
}

static const ViewOption common_options[] = {
    {"tz", apply_zone, false},
    {"follow", apply_follow, false},
    {"bad", apply_bad, false},
    {"encoding", apply_encoding, false},
    {"header", apply_header, false},
    {"short", apply_short, false},
    {0},
};

static const ViewOption *find_option(const ViewOption *options, Slice name)
{
    for (; options->name; options++) {
        if (slice_is(name, options->name))
            return options;
    }
    return NULL;
}

int view_refuse_option(const ViewGrammar *grammar, Slice name)
{
    Suggestion suggestion = {.typed = name};
    for (const ViewOption *option = grammar->options; option->name; option++)
        suggestion_offer(&suggestion, option->name);
    for (const ViewOption *option = common_options; option->name; option++)
        suggestion_offer(&suggestion, option->name);
    return error_set(EINVAL, "unknown option %s%s", QUOTE(name),
                     *suggestion.text ? suggestion.text : "; README lists the options");
}

/* Applies the last of `count` segments. */
static int apply_option(View *view, const ViewOption *option, const Slice *segments, size_t count)
{
    size_t prefix_len = strlen(option->name) + 1;
    Slice segment = segments[count - 1];
    for (size_t i = 0; i + 1 < count && !option->repeats; i++) {
        if (slice_starts_with(segments[i], slice_head(segment, prefix_len)))
            return error_set(EINVAL, "%s= is given twice; keep one", option->name);
    }
    int result = option->apply(view, slice_skip(segment, prefix_len));
    return result < 0 ? error_wrap(result, "%s=", option->name) : 0;
}

static int apply_segment(View *view, const ViewGrammar *grammar, const Slice *segments,
                         size_t count, bool common_pass)
{
    Slice value = segments[count - 1];
    Slice name;
    if (!slice_cut(&value, '=', &name))
        return error_set(EINVAL, "%s is not of the form option=value", QUOTE(name));
    const ViewOption *option = find_option(common_options, name);
    if (common_pass != (option != NULL))
        return 0;
    if (option || (option = find_option(grammar->options, name)))
        return apply_option(view, option, segments, count);
    return grammar->other ? grammar->other(view, name, value) : view_refuse_option(grammar, name);
}

static int refuse_too_many(void)
{
    return error_set(ENAMETOOLONG, "a view has at most %d segments", VIEW_SEGMENT_MAX);
}

int view_parse(View *view, const ViewGrammar *grammar, const Tree *tree, const Slice *segments,
               size_t count)
{
    if (count > VIEW_SEGMENT_MAX)
        return refuse_too_many();
    view->times.now = clock_wall(store_clock(tree->store));
    int result = 0;
    for (size_t i = 1; i <= count && result >= 0; i++)
        result = apply_segment(view, grammar, segments, i, true);
    for (size_t i = 1; i <= count && result >= 0; i++)
        result = apply_segment(view, grammar, segments, i, false);
    return result;
}

int view_read(View *view, const ViewGrammar *grammar, const Node *node)
{
    Slice segments[VIEW_SEGMENT_MAX];
    size_t first = VIEW_SEGMENT_MAX;
    const Tree *tree = node->tree;
    for (; node; node = node->parent) {
        if (!node->ops->is_view)
            continue;
        if (!first)
            return refuse_too_many();
        segments[--first] = node->name;
    }
    return view_parse(view, grammar, tree, segments + first, VIEW_SEGMENT_MAX - first);
}

void view_free(View *view)
{
    if (view->times.zone)
        g_time_zone_unref(view->times.zone);
    for (size_t i = 0; i < view->decoded.count; i++)
        free(view->decoded.items[i]);
    vector_free(&view->decoded);
    for (size_t i = 0; i < view->patterns.count; i++)
        pattern_free(view->patterns.items[i]);
    vector_free(&view->patterns);
    vector_free(&view->header);
    *view = (View){0};
}
