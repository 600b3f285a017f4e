#include "fs/tables/ops/requests.h"

#include "fs/tables/atomic.h"
#include "fs/tables/browse/key_node.h"
#include "fs/tables/scan/row_writer.h"
#include "fs/text/number.h"
#include "fs/text/words.h"

/* The fields after the verb. For all but `scan`, the first is the row. */
typedef struct Arguments {
    const Slice *items;
    size_t count;
} Arguments;

static Slice take(Arguments *arguments)
{
    arguments->count--;
    return *arguments->items++;
}

static void reply(Ops *ops, const char *status)
{
    pipeline_reply(&ops->pipeline, slice_of(status));
}

/* A family may have been declared since the file was opened. */
static int parse_column(Ops *ops, Slice text, Column *column)
{
    Schema *schema = &ops->view.schema;
    if (column_parse(schema, text, column) >= 0)
        return 0;
    schema_free(schema);
    int result = table_schema(ops->directory->table, schema);
    return result < 0 ? result : column_parse(schema, text, column);
}

static int parse_place(Ops *ops, Slice row, Slice text, Cell *cell)
{
    Column column;
    int result = parse_column(ops, text, &column);
    if (column.whole_family)
        return error_set(EINVAL, "%s is not a column; write it as F:Q", QUOTE(text));
    *cell = (Cell){row, column.family, column.qualifier, .time = TIME_AUTO};
    return result;
}

/* ---- Reads ---- */

static int run_get(Ops *ops, Arguments arguments)
{
    Slice row = take(&arguments);
    if (!arguments.count)
        return pipeline_get(&ops->pipeline, row);
    /* A view that is filled in here, and keeps the bytes that its scan points to. */
    TableView *view = NEW(TableView);
    vector_push(&view->rows, view_keep(&view->view, row));
    int result = 0;
    while (arguments.count && result >= 0) {
        Column column;
        result = parse_column(ops, view_keep(&view->view, take(&arguments)), &column);
        vector_push(&view->columns, column);
    }
    view->scan = ops->view.scan;
    view->scan.rows = view->rows.items;
    view->scan.row_count = 1;
    view->scan.columns = view->columns.items;
    view->scan.column_count = view->columns.count;
    if (result >= 0)
        return pipeline_scan(&ops->pipeline, view);
    table_view_free(view);
    free(view);
    return result;
}

static int run_scan(Ops *ops, Arguments arguments)
{
    TableView *view = NEW(TableView);
    int result = table_view_parse(view, ops->file, arguments.items, arguments.count);
    if (result >= 0 && view->view.follow)
        result = error_set(EINVAL, "a request cannot follow; read follow=yes/scan.tsv");
    if (result >= 0)
        result = scan_check_layout(&view->scan, view->schema.layout);
    if (result >= 0)
        return pipeline_scan(&ops->pipeline, view);
    table_view_free(view);
    free(view);
    return result;
}

static int run_locate(Ops *ops, Arguments arguments)
{
    Buffer keys[AT_QUALIFIER] = {0};
    KeyPath path = {0};
    int result = pipeline_run(&ops->pipeline);
    for (size_t i = 0; i < AT_QUALIFIER && result >= 0; i++) {
        result = key_of_name(ops->file, &path, arguments.items[i], &keys[i]);
        path = key_path_child(path, buffer_slice(&keys[i]));
    }
    if (result >= 0) {
        Cell cell = key_path_cell(&path);
        Buffer line = {0};
        tsv_append_cell(&line, &cell, &(VersionNamer){0});
        pipeline_reply(&ops->pipeline, buffer_slice(&line));
        buffer_free(&line);
        reply(ops, "ok\n");
    }
    for (size_t i = 0; i < AT_QUALIFIER; i++)
        buffer_free(&keys[i]);
    return result;
}

/* ---- Changes to one row ---- */

typedef struct Change {
    Ops *ops;
    Slice row;
    Batch *batch;
    Check check;
    bool has_check;
} Change;

static int step_put(Change *change, const Slice *fields)
{
    Cell cell;
    int result = parse_place(change->ops, change->row, fields[0], &cell);
    cell.value = fields[1];
    return result < 0 ? result : batch_put(change->batch, &cell);
}

static int step_delete(Change *change, const Slice *fields)
{
    Column column;
    int result = parse_column(change->ops, fields[0], &column);
    if (result < 0)
        return result;
    return column.whole_family
               ? batch_delete_family(change->batch, change->row, column.family)
               : batch_delete_cell(change->batch, change->row, column.family, column.qualifier);
}

static int add_check(Change *change, Slice column, bool absent, Slice value)
{
    if (change->has_check)
        return error_set(EINVAL, "a request has at most one check");
    Cell cell;
    int result = parse_place(change->ops, change->row, column, &cell);
    if (result >= 0)
        change->check = (Check){cell.row, cell.family, cell.qualifier, absent, value};
    change->has_check = true;
    return result;
}

static int step_if(Change *change, const Slice *fields)
{
    return add_check(change, fields[0], false, fields[1]);
}

static int step_if_absent(Change *change, const Slice *fields)
{
    return add_check(change, fields[0], true, SLICE_EMPTY);
}

static const struct {
    const char *name;
    size_t fields;
    int (*add)(Change *change, const Slice *fields);
} steps[] = {
    {"put", 2, step_put},
    {"delete", 1, step_delete},
    {"if", 2, step_if},
    {"if-absent", 1, step_if_absent},
};

static int add_step(Change *change, Arguments *arguments)
{
    Slice name = take(arguments);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (slice_is(name, steps[i].name) && arguments->count >= steps[i].fields) {
            arguments->items += steps[i].fields;
            arguments->count -= steps[i].fields;
            return steps[i].add(change, arguments->items - steps[i].fields);
        }
    }
    return error_set(EINVAL,
                     "%s does not start a whole step; write put F:Q VALUE, delete F[:Q], "
                     "if F:Q VALUE or if-absent F:Q",
                     QUOTE(name));
}

/* Joins the pipeline, or on failure takes back what was added to its batch since `mark`. */
static int finish_piped(Change *change, BatchMark mark, int result)
{
    if (result < 0)
        batch_rewind(change->batch, mark);
    else
        pipeline_wrote(&change->ops->pipeline, change->row);
    return result;
}

/* Writes a batch of its own, after what waits in the pipeline, and frees it. */
static int finish_alone(Change *change, int result)
{
    if (result >= 0 && !change->batch->count)
        result = error_set(EINVAL, "no step puts or deletes anything");
    if (result >= 0)
        result = pipeline_run(&change->ops->pipeline);
    if (result >= 0)
        result = table_write_if(change->ops->directory->table,
                                change->has_check ? &change->check : NULL, change->batch);
    if (result >= 0)
        reply(change->ops, result ? "ok\n" : "no\n");
    batch_free(change->batch);
    return result;
}

static int run_put(Ops *ops, Arguments arguments)
{
    Change change = {ops, take(&arguments), .batch = &ops->pipeline.batch};
    BatchMark mark = batch_mark(change.batch);
    int result = arguments.count % 2 ? error_set(EINVAL, "a column has no value") : 0;
    for (size_t i = 0; i < arguments.count && result >= 0; i += 2)
        result = step_put(&change, arguments.items + i);
    return finish_piped(&change, mark, result);
}

static int delete_row(Change *change)
{
    TableDirectory *directory = change->ops->directory;
    Schema schema;
    int result = table_schema(directory->table, &schema);
    for (size_t i = 0; i < schema.families.count && result >= 0; i++)
        result = batch_delete_family(change->batch, change->row,
                                     slice_of(schema.families.items[i].name));
    schema_free(&schema);
    marks_remove_row(&directory->marks, change->row);
    return result;
}

static int run_delete(Ops *ops, Arguments arguments)
{
    Change change = {ops, take(&arguments), .batch = &ops->pipeline.batch};
    BatchMark mark = batch_mark(change.batch);
    int result = arguments.count ? 0 : delete_row(&change);
    for (size_t i = 0; i < arguments.count && result >= 0; i++)
        result = step_delete(&change, arguments.items + i);
    return finish_piped(&change, mark, result);
}

static int run_mutate(Ops *ops, Arguments arguments)
{
    Change change = {ops, take(&arguments), .batch = &(Batch){.count = 0}};
    int result = 0;
    while (arguments.count && result >= 0)
        result = add_step(&change, &arguments);
    return finish_alone(&change, result);
}

static int run_cas(Ops *ops, Arguments arguments)
{
    Change change = {ops, take(&arguments), .batch = &(Batch){.count = 0}};
    int result = step_if(&change, arguments.items);
    if (result >= 0)
        result = step_put(&change, (Slice[]){arguments.items[0], arguments.items[2]});
    return finish_alone(&change, result);
}

static int run_incr(Ops *ops, Arguments arguments)
{
    int64_t amount = 1;
    if (arguments.count > 2 && !integer_parse(arguments.items[2], &amount))
        return error_set(EINVAL, "%s is not a 64-bit integer", QUOTE(arguments.items[2]));
    Cell cell;
    int64_t count = 0;
    int result = parse_place(ops, arguments.items[0], arguments.items[1], &cell);
    if (result >= 0)
        result = pipeline_run(&ops->pipeline);
    if (result >= 0)
        result =
            cell_increment(ops->file->tree->store, ops->directory->table, &cell, amount, &count);
    if (result < 0)
        return result;
    char line[sizeof "ok \n" + INTEGER_TEXT_MAX];
    char *end = integer_format(bytes_copy(line, SLICE("ok ")), count);
    *end++ = '\n';
    pipeline_reply(&ops->pipeline, slice_between(line, end));
    return 0;
}

/* ---- The verbs ---- */

typedef struct Verb {
    Slice name;
    const char *usage;
    size_t least;
    size_t most;
    int (*run)(Ops *ops, Arguments arguments);
} Verb;

#define VERB(name, usage, least, most)                                                             \
    {                                                                                              \
        {#name, sizeof #name - 1}, (usage), (least), (most), run_##name                            \
    }

static const Verb verbs[] = {
    VERB(get, "ROW [F[:Q]...]", 1, SIZE_MAX),
    VERB(put, "ROW F:Q VALUE [F:Q VALUE...]", 3, SIZE_MAX),
    VERB(scan, "[OPTION...]", 0, SIZE_MAX),
    VERB(delete, "ROW [F[:Q]...]", 1, SIZE_MAX),
    VERB(incr, "ROW F:Q [N]", 2, 3),
    VERB(cas, "ROW F:Q OLD NEW", 4, 4),
    VERB(mutate, "ROW STEP...", 3, SIZE_MAX),
    VERB(locate, "ROW-NAME F Q-NAME", 3, 3),
};

int request_run(Ops *ops, const Slice *fields, size_t count)
{
    Arguments arguments = {fields, count};
    Slice name = take(&arguments);
    for (const Verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (!slice_equal(name, verb->name))
            continue;
        if (arguments.count < verb->least || arguments.count > verb->most ||
            (verb->least && !arguments.items[0].len))
            return error_set(EINVAL, "write %s %s, with tabs between the fields", verb->name.data,
                             verb->usage);
        return verb->run(ops, arguments);
    }
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        suggestion_offer(&suggestion, verbs[i].name.data);
    return error_set(EINVAL, "unknown request %s%s", QUOTE(name),
                     *suggestion.text ? suggestion.text
                                      : "; use get, scan, put, delete, incr, cas or mutate");
}
