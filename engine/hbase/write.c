/* Writing a batch, with or without a check. */
#include "engine/base/error.h"
#include "engine/hbase/marks.h"
#include "engine/hbase/mutations.h"

#include <glib.h>

/* In milliseconds: how far ahead of this clock a version may be and still be taken for the present,
 * and how long a checked write waits for the clock to pass the version before it. */
enum { CLOCK_SKEW_MAX = 60000, WAIT_MAX = 50 };

/* Moves the changes of the first round from `rest`. */
static Changes take_round(Changes *rest)
{
    size_t count = 1;
    while (count < rest->count && rest->items[count].round == rest->items[0].round)
        count++;
    Changes round = {rest->items, count};
    *rest = (Changes){rest->items + count, rest->count - count};
    return round;
}

static int send_rounds(HbaseTable *table, Changes rest)
{
    int result = 0;
    while (result == 0 && rest.count)
        result = mutations_send(table, take_round(&rest));
    return result < 0 ? result : 1;
}

static bool is_checked(const Cell *cell, const Check *check)
{
    return slice_equal(cell->family, check->family) &&
           slice_equal(cell->qualifier, check->qualifier);
}

/* The batch's put to the checked cell, if nothing else in it touches that cell. */
static const Edit *sole_checked_put(const Plan *plan, const Check *check)
{
    const Edit *found = NULL;
    for (size_t i = 0; i < plan->edits.count; i++) {
        const Edit *edit = &plan->edits.items[i];
        const Mutation *mutation = &edit->mutation;
        if (mutation->kind == MUTATION_DELETE_FAMILY
                ? !slice_equal(mutation->cell.family, check->family)
                : !is_checked(&mutation->cell, check))
            continue;
        if (found || mutation->kind != MUTATION_PUT)
            return NULL;
        found = edit;
    }
    return found;
}

/* The newest version of the checked cell, and that of its mark. */
typedef struct Present {
    Lookup lookup;
    const Cell *cell;
    const Cell *mark;
} Present;

static int read_present(const Plan *plan, const Check *check, Present *present)
{
    Column column = {check->family, check->qualifier, false};
    RowQuery query = {0};
    row_query_add_columns(&query, &column, 1);
    if (plan->with_marks)
        row_query_add_marks(&query, &column, 1);
    Cells cells;
    int result = lookup_row(&present->lookup, plan->table, check->row, &query, &cells);
    present->cell = cells_of_family(cells, check->family).items;
    present->mark = cells_of_family(cells, MARKS_FAMILY).items;
    row_query_free(&query);
    return result;
}

static bool holds(const Check *check, const Cell *cell)
{
    return check->absent ? !cell : cell && slice_equal(cell->value, check->value);
}

static int send_plan_if(Plan *plan, const Check *check)
{
    Changes rest = {plan->changes.items, plan->changes.count};
    int result = mutations_send_if(plan->table, check, take_round(&rest));
    return result > 0 ? send_rounds(plan->table, rest) : result;
}

/*
 * To HBase's check, an empty value is as good as none, so two mounts could each create the same
 * empty cell. Such a write checks and changes the cell's mark instead.
 */
static int create_empty(Plan *plan, const Check *check, const Cell *mark)
{
    plan->earliest = mark ? mark->time + 1 : 0;
    plan->marks_all = true;
    Buffer qualifier = {0};
    mark_qualifier(check->family, check->qualifier, &qualifier);
    Check guard = {check->row, MARKS_FAMILY, buffer_slice(&qualifier), !mark,
                   mark ? mark->value : SLICE_EMPTY};
    int result = plan_make(plan);
    if (result == 0)
        result = send_plan_if(plan, &guard);
    buffer_free(&qualifier);
    return result;
}

/*
 * A value can change and change back after the plan has dated its successor, which would then pass
 * the check and lie hidden. So the region server dates it, under the row's lock. It would reuse the
 * last version's millisecond, so wait for the next. False for a version that is dated far ahead.
 */
static bool leave_to_server(Plan *plan, const Check *check)
{
    int64_t lead = 0;
    for (size_t i = 0; i < plan->changes.count; i++) {
        Cell *cell = &plan->changes.items[i].cell;
        if (!is_checked(cell, check))
            continue;
        if (cell->time > plan->now + CLOCK_SKEW_MAX)
            return false;
        lead = cell->time * MILLISECOND - clock_wall(store_clock(plan->table->table.store));
        cell->time = TIME_OF_SERVER;
    }
    if (lead > 0 && lead <= WAIT_MAX * MILLISECOND)
        g_usleep((gulong)lead);
    return true;
}

/* The write has been made, so a failure here only leaves the planned time in the batch. */
static void learn_time(Plan *plan, const Check *check, const Edit *put, Present *present)
{
    if (read_present(plan, check, present) < 0 || !present->cell ||
        !slice_equal(present->cell->value, put->mutation.cell.value))
        return;
    plan_fill_in_time(plan, put, present->cell->time);
}

static int write_checked(Plan *plan, const Check *check, Present *present)
{
    int result = hbase_table_find_family(plan->table, &plan->descriptor, check->family, NULL);
    if (result == 0 && (check->absent || !plan->edits.count)) {
        result = read_present(plan, check, present);
        if (result == 0 && (!holds(check, present->cell) || !plan->edits.count))
            return holds(check, present->cell);
    }
    if (result < 0)
        return result;

    const Edit *put = sole_checked_put(plan, check);
    if (put && check->absent && !put->mutation.cell.value.len && plan->with_marks)
        return create_empty(plan, check, present->mark);
    result = plan_make(plan);
    if (result < 0)
        return result;
    bool by_server = put && put->mutation.cell.time == TIME_AUTO && !check->absent &&
                     leave_to_server(plan, check);
    result = send_plan_if(plan, check);
    if (result > 0 && by_server)
        learn_time(plan, check, put, present);
    return result;
}

int hbase_write(Table *table, const Check *check, Batch *batch)
{
    KeyLayout assumed = table->layout;
    Plan plan;
    Present present = {0};
    int result = plan_init(&plan, hbase_table_of(table), batch);
    if (result == 0 && (plan.descriptor->schema.layout.kind != assumed.kind ||
                        plan.descriptor->schema.layout.buckets != assumed.buckets))
        result = error_set(EAGAIN, "another mount has just changed the key layout; write again");
    if (result == 0 && check)
        result = write_checked(&plan, check, &present);
    else if (result == 0 && (result = plan_make(&plan)) == 0)
        result = send_rounds(plan.table, (Changes){plan.changes.items, plan.changes.count});
    if (result > 0)
        plan_note_written(&plan);
    lookup_free(&present.lookup);
    plan_deinit(&plan);
    return result;
}

int hbase_delete_versions(Table *table, const Cell *cell, const int64_t *times, size_t count)
{
    HbaseTable *own = hbase_table_of(table);
    Descriptor *descriptor = NULL;
    int result = hbase_table_describe(own, &descriptor);
    if (result == 0)
        result = hbase_table_find_family(own, &descriptor, cell->family, NULL);
    VECTOR(int64_t) whole = {0};
    for (size_t i = 0; i < count; i++) {
        if (times[i] % MILLISECOND == 0)
            vector_push(&whole, times[i] / MILLISECOND);
    }
    if (result == 0 && !cell->qualifier.len &&
        descriptor_has_new_versions(descriptor, cell->family))
        vector_push(&whole, TIME_FIRST_IN_ROW);
    if (result == 0)
        result =
            mutations_delete_versions(own, cell, descriptor->has_marks, whole.items, whole.count);
    vector_free(&whole);
    descriptor_release(descriptor);
    return result;
}
