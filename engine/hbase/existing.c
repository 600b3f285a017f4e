#include "engine/hbase/existing.h"

#include "engine/hbase/marks.h"

/* Which parts of an Existing a row needs. The last two take one lookup between them. */
typedef struct Needs {
    bool ahead;
    bool marks;
    bool empty;
} Needs;

static bool may_miss_empty(const Plan *plan, const Mutation *mutation)
{
    return mutation->kind == MUTATION_DELETE_FAMILY &&
           descriptor_has_new_versions(plan->descriptor, mutation->cell.family);
}

static Needs needs_of(const Plan *plan, Edits row)
{
    Needs needs = {0};
    for (size_t i = 0; i < row.count; i++) {
        const Edit *edit = &row.items[i];
        bool deletes = edit->mutation.kind != MUTATION_PUT;
        needs.ahead |= deletes || (plan->careful && edit_is_automatic(edit));
        needs.marks |= deletes || (!plan_is_bulk(plan) && !edit_is_automatic(edit));
        needs.empty |= may_miss_empty(plan, &edit->mutation);
    }
    needs.marks &= plan->with_marks;
    return needs;
}

void existing_ask(const Plan *plan, Edits row, Lookup *lookup)
{
    Needs needs = needs_of(plan, row);
    if (!needs.ahead && !needs.marks)
        return;
    VECTOR(Column) columns = {0};
    for (size_t i = 0; i < row.count; i++) {
        const Mutation *mutation = &row.items[i].mutation;
        vector_push(&columns, (Column){mutation->cell.family, mutation->cell.qualifier,
                                       mutation->kind == MUTATION_DELETE_FAMILY});
    }
    Slice key = row.items[0].mutation.cell.row;
    RowQuery query = {0};
    if (needs.ahead) {
        query.from = plan->now;
        row_query_add_columns(&query, columns.items, columns.count);
        filters_add_no_values(&query.filters);
        lookup_add(lookup, key, &query);
        row_query_free(&query);
    }
    if (needs.marks)
        row_query_add_marks(&query, columns.items, columns.count);
    for (size_t i = 0; i < row.count; i++) {
        if (may_miss_empty(plan, &row.items[i].mutation))
            row_query_add_columns(&query, &(Column){.family = columns.items[i].family}, 1);
    }
    if (needs.marks || needs.empty) {
        filters_add_no_values(&query.filters);
        lookup_add(lookup, key, &query);
    }
    row_query_free(&query);
    vector_free(&columns);
}

Existing existing_take(const Plan *plan, Edits row, const Lookup *lookup, size_t *answer)
{
    Needs needs = needs_of(plan, row);
    Existing existing = {0};
    if (needs.ahead)
        existing.ahead = results_cells(&lookup->results, (*answer)++);
    if (needs.marks || needs.empty)
        existing.empty = results_cells(&lookup->results, (*answer)++);
    existing.marks = cells_of_family(existing.empty, MARKS_FAMILY);
    return existing;
}

Cells existing_marks(const Existing *existing, const Cell *cell)
{
    if (!existing->marks.count)
        return (Cells){0};
    Buffer qualifier = {0};
    mark_qualifier(cell->family, cell->qualifier, &qualifier);
    Cells marks = cells_of_column(existing->marks, MARKS_FAMILY, buffer_slice(&qualifier));
    buffer_free(&qualifier);
    return marks;
}
