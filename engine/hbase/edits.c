#include "engine/hbase/edits.h"

static int compare_at(const Edit *left, const Edit *right, Grouping grouping)
{
    const Mutation *a = &left->mutation;
    const Mutation *b = &right->mutation;
    int order = slice_compare(a->cell.row, b->cell.row);
    if (!order && grouping >= BY_FAMILY)
        order = slice_compare(a->cell.family, b->cell.family);
    if (!order && grouping == BY_COLUMN)
        order = (b->kind == MUTATION_DELETE_FAMILY) - (a->kind == MUTATION_DELETE_FAMILY);
    if (!order && grouping == BY_COLUMN && a->kind != MUTATION_DELETE_FAMILY)
        order = slice_compare(a->cell.qualifier, b->cell.qualifier);
    return order;
}

int edit_order(const void *left, const void *right)
{
    const Edit *a = left;
    const Edit *b = right;
    int order = compare_at(a, b, BY_COLUMN);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

bool edits_take_group(Edits *rest, Grouping grouping, Edits *group)
{
    if (!rest->count)
        return false;
    size_t count = 1;
    while (count < rest->count && !compare_at(rest->items, rest->items + count, grouping))
        count++;
    *group = (Edits){rest->items, count};
    *rest = (Edits){rest->items + count, rest->count - count};
    return true;
}
