/* A query's tags, columns and tests. */
#include "engine/base/error.h"
#include "tsdb/catalog/select.h"
#include "tsdb/query/plan.h"

static const char *const DEFAULT_AGGREGATES[] = {"count", "mean", "min", "max", "p99"};

typedef struct Planner {
    Plan *plan;
    const Measurement *measurement;
    bool *wanted; /* by field */
    uint32_t *input_of;
    VECTOR(Aggregate) aggregates;
    VECTOR(ResultColumn) columns;
} Planner;

/* For pointers to structures that start with their name. */
static int compare_named(const void *a, const void *b)
{
    return slice_compare(**(const Slice *const *)a, **(const Slice *const *)b);
}

/* ---- Tags ---- */

static int plan_tags(Plan *plan, const Measurement *measurement)
{
    const QuerySpec *spec = plan->spec;
    for (size_t i = 0; i < spec->by_count; i++) {
        TagKey *key;
        int result = select_key(measurement, spec->by[i], &key);
        if (result < 0)
            return result;
        vector_push(&plan->keys, key);
    }
    for (size_t i = 0; !spec->grouped && i < measurement->keys.count; i++)
        if (measurement->keys.items[i]->values)
            vector_push(&plan->keys, measurement->keys.items[i]);
    vector_sort(&plan->keys, compare_named);

    ResultTag *tags = ARENA_ARRAY(&plan->arena, ResultTag, plan->keys.count);
    size_t count = 0;
    for (size_t i = 0; i < plan->keys.count; i++) {
        const TagKey *key = plan->keys.items[i];
        if (count && key == plan->keys.items[count - 1])
            continue;
        plan->keys.items[count] = key;
        tags[count++] = (ResultTag){key->name, key->values, key->longest};
    }
    plan->keys.count = plan->heading.tag_count = count;
    plan->heading.tags = tags;
    return 0;
}

/* ---- Columns ---- */

static Input *input_for(Planner *planner, const Field *field)
{
    Plan *plan = planner->plan;
    if (!planner->wanted[field->id]) {
        planner->wanted[field->id] = true;
        plan->field_mask |= field_mask(field->id);
        planner->input_of[field->id] = (uint32_t)plan->inputs.count;
        vector_push(&plan->inputs, (Input){field->id, field->type, 0, plan->outputs.count, 0});
    }
    return &plan->inputs.items[planner->input_of[field->id]];
}

static Aggregate aggregate_named(const char *name)
{
    Aggregate aggregate;
    aggregate_parse(slice_of(name), &aggregate);
    return aggregate;
}

static size_t add_output(Planner *planner, const Field *field, const Aggregate *aggregate)
{
    Plan *plan = planner->plan;
    Input *input = input_for(planner, field);
    input->needs |= aggregate->kind->needs;
    plan->needs |= aggregate->kind->needs;
    vector_push(&plan->outputs, (Output){planner->input_of[field->id], *aggregate});
    return plan->outputs.count - 1;
}

static void add_column(Planner *planner, const Field *field, const Aggregate *aggregate)
{
    Plan *plan = planner->plan;
    add_output(planner, field, aggregate);
    input_for(planner, field)->output_count++;
    ResultColumn column = {field->name, field->name, *aggregate,
                           aggregate_type(aggregate, field->type), field->longest};
    if (plan->names_aggregates) {
        Slice suffix = slice_of(aggregate->name);
        char *name = arena_alloc(&plan->arena, field->name.len + 1 + suffix.len);
        char *end = bytes_copy(bytes_copy(bytes_copy(name, field->name), SLICE("_")), suffix);
        column.name = slice_between(name, end);
    }
    vector_push(&planner->columns, column);
}

/* For a column with the field's own name: its points, their mean, or failing that the last. */
static Aggregate plain_aggregate(const Plan *plan, const Field *field)
{
    bool has_mean = field->type != TYPE_STRING && field->type != TYPE_BOOLEAN;
    return aggregate_named(has_mean && plan->points_from != NO_START ? "mean" : "last");
}

static int add_field(Planner *planner, const Field *field)
{
    if (!planner->plan->names_aggregates) {
        Aggregate aggregate = plain_aggregate(planner->plan, field);
        add_column(planner, field, &aggregate);
        return 0;
    }
    for (size_t i = 0; i < planner->aggregates.count; i++)
        if (aggregate_applies(&planner->aggregates.items[i], field->type))
            add_column(planner, field, &planner->aggregates.items[i]);
    if (!planner->wanted[field->id] && planner->plan->spec->selector.field_count)
        return error_set(EINVAL, "%s holds strings, whose aggregates are count, first and last",
                         QUOTE(field->name));
    return 0;
}

static void choose_aggregates(Planner *planner)
{
    const QuerySpec *spec = planner->plan->spec;
    for (size_t i = 0; i < spec->aggregate_count; i++) {
        bool repeated = false;
        for (size_t j = 0; j < planner->aggregates.count; j++)
            repeated |= strcmp(planner->aggregates.items[j].name, spec->aggregates[i].name) == 0;
        if (!repeated)
            vector_push(&planner->aggregates, spec->aggregates[i]);
    }
    for (size_t i = 0; !spec->aggregate_count && i < COUNT_OF(DEFAULT_AGGREGATES); i++)
        vector_push(&planner->aggregates, aggregate_named(DEFAULT_AGGREGATES[i]));
}

static int plan_fields(Planner *planner)
{
    const Selector *selector = &planner->plan->spec->selector;
    const Measurement *measurement = planner->measurement;
    VECTOR(Field *) fields = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < selector->field_count; i++) {
        vector_push(&fields, NULL);
        result = select_field(measurement, selector->fields[i], &fields.items[i]);
    }
    for (size_t i = 0; !selector->field_count && i < measurement->fields.count; i++)
        vector_push(&fields, measurement->fields.items[i]);
    if (result == 0)
        vector_sort(&fields, compare_named);
    choose_aggregates(planner);
    for (size_t i = 0; result == 0 && i < fields.count; i++)
        if (!planner->wanted[fields.items[i]->id])
            result = add_field(planner, fields.items[i]);
    vector_free(&fields);
    if (result == 0 && !planner->columns.count)
        return error_set(EINVAL, "%s has only strings, whose aggregates are count, first and last",
                         QUOTE(measurement->name));
    return result;
}

/* ---- Tests ---- */

static int add_result_test(Planner *planner, const Where *where, const Field *field,
                           const Aggregate *aggregate)
{
    Plan *plan = planner->plan;
    if (!aggregate_applies(aggregate, field->type))
        return error_set(EINVAL, "where=: %s holds strings, which have no %s", QUOTE(field->name),
                         aggregate->name);
    Test test = {where, aggregate_type(aggregate, field->type),
                 .output = add_output(planner, field, aggregate)};
    vector_push(&plan->result_tests, test);
    return test_check(&test);
}

static int add_field_test(Planner *planner, const Where *where, const Field *field)
{
    Plan *plan = planner->plan;
    if (plan->spec->reading == READ_LAST) {
        Aggregate last = aggregate_named("last");
        return add_result_test(planner, where, field, &last);
    }
    input_for(planner, field);
    Test test = {where, field->type, .field = field->id};
    vector_push(&plan->point_tests, test);
    return test_check(&test);
}

static int add_test(Planner *planner, const Where *where)
{
    Field *field = measurement_find_field(planner->measurement, where->column);
    if (field)
        return add_field_test(planner, where, field);

    Slice name = where->column;
    const char *joint = name.len ? memrchr(name.data, '_', name.len) : NULL;
    Aggregate aggregate;
    if (joint && aggregate_parse(slice_between(joint + 1, name.data + name.len), &aggregate) == 0)
        field = measurement_find_field(planner->measurement, slice_between(name.data, joint));
    if (!field)
        return select_field(planner->measurement, name, &field);
    if (planner->plan->points_from != NO_END)
        return error_set(
            EINVAL, "where=: %s is an aggregate, and these rows are points; add every= or agg=",
            QUOTE(name));
    return add_result_test(planner, where, field, &aggregate);
}

int plan_columns(Plan *plan, const Measurement *measurement)
{
    size_t field_count = measurement->fields.count;
    Planner planner = {plan, measurement, ARENA_ARRAY(&plan->arena, bool, field_count),
                       .input_of = ARENA_ARRAY(&plan->arena, uint32_t, field_count)};
    memset(planner.wanted, 0, field_count);
    int result = plan_tags(plan, measurement);
    if (result == 0)
        result = plan_fields(&planner);
    for (size_t i = 0; result == 0 && i < plan->spec->where_count; i++)
        result = add_test(&planner, &plan->spec->wheres[i]);

    while (field_count && !planner.wanted[field_count - 1])
        field_count--;
    plan->fields = (FieldSet){planner.wanted, field_count};
    plan->input_of = planner.input_of;
    Slice columns = {(const char *)planner.columns.items,
                     planner.columns.count * sizeof(ResultColumn)};
    plan->heading.measurement = measurement->name;
    plan->heading.columns = (const ResultColumn *)arena_copy(&plan->arena, columns).data;
    plan->heading.column_count = planner.columns.count;
    vector_free(&planner.aggregates);
    vector_free(&planner.columns);
    return result;
}
