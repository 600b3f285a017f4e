#include "fs/tables/table_view.h"

#include "fs/tables/families.h"
#include "fs/tables/table_directory.h"
#include "fs/text/number.h"
#include "fs/text/words.h"

static TableView *table_view_of(View *view)
{
    return CONTAINER_OF(view, TableView, view);
}

static Scan *scan_of(View *view)
{
    return &table_view_of(view)->scan;
}

static int check_family(const Schema *schema, Slice name)
{
    const Family *family;
    return family_find(schema, name, &family);
}

int column_parse(const Schema *schema, Slice text, Column *column)
{
    column->whole_family = !slice_cut(&text, ':', &column->family);
    column->qualifier = text;
    return check_family(schema, column->family);
}

/* ---- Rows ---- */

static int apply_row(View *view, Slice value)
{
    SliceList *rows = &table_view_of(view)->rows;
    view_decode_list(view, value, rows);
    for (size_t i = 0; i < rows->count; i++) {
        if (!rows->items[i].len)
            return error_set(EINVAL, "a row key is never empty; write a comma in one as %%2C");
    }
    return rows->count ? 0 : error_set(EINVAL, "it names no row");
}

static int apply_prefix(View *view, Slice value)
{
    scan_of(view)->prefix = view_decode(view, value);
    return 0;
}

static int apply_start(View *view, Slice value)
{
    scan_of(view)->range.start = view_decode(view, value);
    return 0;
}

static int apply_stop(View *view, Slice value)
{
    scan_of(view)->range.stop = view_decode(view, value);
    return 0;
}

static int apply_after(View *view, Slice value)
{
    scan_of(view)->after = view_decode(view, value);
    return 0;
}

static int apply_match(View *view, Slice value)
{
    return view_compile(view, view_decode(view, value), &scan_of(view)->match);
}

static int apply_reverse(View *view, Slice value)
{
    return view_parse_yes_no(value, &scan_of(view)->reverse);
}

static int apply_limit(View *view, Slice value)
{
    return count_parse(value, 1, UINT64_MAX, &scan_of(view)->limit);
}

static int apply_where(View *view, Slice value)
{
    TableView *self = table_view_of(view);
    Condition condition = {0};
    Slice name;
    if (!view_split_condition(value, &name, &condition.comparison, &condition.operand))
        return error_set(EINVAL,
                         "%s has no comparison; write F:Q, then = != < <= > >= or ~, then "
                         "a value, and quote < and > from the shell",
                         QUOTE(value));
    Slice column = view_decode(view, name);
    condition.qualifier = column;
    int result = 0;
    if (slice_cut(&condition.qualifier, ':', &condition.family)) {
        result = check_family(&self->schema, condition.family);
    } else { /* name_bare_conditions() gives it a family */
        condition.family = SLICE_EMPTY;
        condition.qualifier = column;
    }
    condition.operand = view_decode(view, condition.operand);
    if (result >= 0 && condition.comparison == COMPARE_MATCH)
        result = view_compile(view, condition.operand, &condition.pattern);
    vector_push(&self->conditions, condition);
    return result;
}

/* ---- Cells ---- */

/* A bare name that is no family may be a mistyped one, so only family= makes it a qualifier. */
static int parse_listed_column(const TableView *view, Slice name, Column *column)
{
    int result = column_parse(&view->schema, name, column);
    if (result >= 0 || !column->whole_family)
        return result;
    if (!view->family.len)
        return error_set(ENOENT, "%s (for a column, write F:Q, or put family=F before this)",
                         error_message());
    error_clear();
    *column = (Column){.family = view->family, .qualifier = name};
    return 0;
}

static int apply_columns(View *view, Slice value)
{
    TableView *self = table_view_of(view);
    SliceList names = {0};
    view_decode_list(view, value, &names);
    int result = names.count ? 0 : error_set(EINVAL, "it names no column");
    for (size_t i = 0; i < names.count && result >= 0; i++) {
        Column column;
        result = parse_listed_column(self, names.items[i], &column);
        vector_push(&self->columns, column);
    }
    vector_free(&names);
    return result;
}

static int apply_versions(View *view, Slice value)
{
    uint64_t count = VERSIONS_ALL;
    int result = slice_is(value, "all") ? 0 : count_parse(value, 1, UINT64_MAX, &count);
    scan_of(view)->versions = (uint32_t)MIN(count, VERSIONS_ALL);
    return result;
}

static int parse_time(View *view, Slice value, int64_t *time)
{
    Instant instant;
    int result = time_parse(view_decode(view, value), &view->times, &instant);
    if (result >= 0) {
        instant_count(instant, UNIT_MICROSECOND, time);
        *time = CLAMP(*time, -1, TIME_MAX) + (instant.nanos % UNIT_MICROSECOND != 0);
    }
    return result;
}

static int apply_from(View *view, Slice value)
{
    int64_t time = 0;
    int result = parse_time(view, value, &time);
    scan_of(view)->from = MAX(scan_of(view)->from, time);
    return result;
}

static int apply_to(View *view, Slice value)
{
    Scan *scan = scan_of(view);
    int result = parse_time(view, value, &scan->to);
    if (scan->to <= 0) { /* which to a Scan would mean no end */
        scan->from = MAX(scan->from, 1);
        scan->to = 1;
    }
    return result;
}

/* ---- Records ---- */

static int apply_family(View *view, Slice value)
{
    TableView *self = table_view_of(view);
    self->family = view_decode(view, value);
    return check_family(&self->schema, self->family);
}

static int apply_key(View *view, Slice value)
{
    SliceList *key = &table_view_of(view)->key;
    view_decode_list(view, value, key);
    return key->count ? 0 : error_set(EINVAL, "it names no column");
}

static const ViewOption options[] = {
    {"row", apply_row, false},
    {"prefix", apply_prefix, false},
    {"start", apply_start, false},
    {"stop", apply_stop, false},
    {"after", apply_after, false},
    {"match", apply_match, false},
    {"reverse", apply_reverse, false},
    {"limit", apply_limit, false},
    {"where", apply_where, true},
    {"columns", apply_columns, false},
    {"versions", apply_versions, false},
    {"from", apply_from, false},
    {"to", apply_to, false},
    {"family", apply_family, false},
    {"key", apply_key, false},
    {0},
};

static const ViewGrammar grammar = {.options = options};

/* ---- The whole ---- */

static int compare_descending(const void *a, const void *b)
{
    return slice_order(b, a);
}

static int name_bare_conditions(TableView *view)
{
    for (size_t i = 0; i < view->conditions.count; i++) {
        Condition *condition = &view->conditions.items[i];
        if (condition->family.len)
            continue;
        Slice family = table_view_bare_family(view);
        if (!family.len || !condition->qualifier.len ||
            schema_find_family(&view->schema, condition->qualifier))
            return error_set(EINVAL,
                             "where=: %s is not a column; write F:Q, or put family=F before this",
                             QUOTE(condition->qualifier));
        condition->family = view_keep(&view->view, family);
    }
    return 0;
}

static int finish(TableView *view, int result)
{
    Scan *scan = &view->scan;
    vector_sort(&view->rows, scan->reverse ? compare_descending : slice_order);
    for (size_t i = view->rows.count; i-- > 1;) {
        if (slice_equal(view->rows.items[i], view->rows.items[i - 1]))
            vector_remove(&view->rows, i);
    }
    if (view->family.len && !view->columns.count)
        vector_push(&view->columns, (Column){.family = view->family, .whole_family = true});
    scan->rows = view->rows.items;
    scan->row_count = view->rows.count;
    scan->columns = view->columns.items;
    scan->column_count = view->columns.count;
    scan->conditions = view->conditions.items;
    scan->condition_count = view->conditions.count;
    return result < 0 ? result : name_bare_conditions(view);
}

static int begin(TableView *view, Node *node)
{
    *view = (TableView){.view.times.fallback = UNIT_MILLISECOND};
    return table_schema(table_of(node), &view->schema);
}

int table_view_read(TableView *view, Node *node)
{
    int result = begin(view, node);
    if (result >= 0)
        result = view_read(&view->view, &grammar, node);
    return finish(view, result);
}

int table_view_parse(TableView *view, Node *node, const Slice *words, size_t count)
{
    int result = begin(view, node);
    if (result >= 0)
        result = view_parse(&view->view, &grammar, node->tree, words, count);
    return finish(view, result);
}

void table_view_free(TableView *view)
{
    vector_free(&view->conditions);
    vector_free(&view->columns);
    vector_free(&view->rows);
    vector_free(&view->key);
    schema_free(&view->schema);
    view_free(&view->view);
}

bool table_view_selects(const TableView *view)
{
    const Scan *scan = &view->scan;
    return scan->rows || scan->prefix.len || scan->range.start.len || scan->range.stop.len ||
           scan->after.len || scan->match || scan->limit || scan->condition_count ||
           scan->column_count || scan->from || scan->to;
}

Slice table_view_bare_family(const TableView *view)
{
    if (view->family.len || view->schema.families.count != 1)
        return view->family;
    return slice_of(view->schema.families.items[0].name);
}
