/* A batch's mutations, sorted so that those of a row, a family or a column lie together. */
#pragma once

#include "engine/batch.h"

/* A mutation, and where it lies in the batch. */
typedef struct Edit {
    Mutation mutation;
    size_t position;
} Edit;

typedef struct Edits {
    Edit *items;
    size_t count;
} Edits;

static inline bool edit_is_automatic(const Edit *edit)
{
    return edit->mutation.kind == MUTATION_PUT && edit->mutation.cell.time == TIME_AUTO;
}

/* For qsort(): by row, family, qualifier, then position. A family's deletes make a column of their
 * own, which comes first. */
int edit_order(const void *left, const void *right);

typedef enum Grouping { BY_ROW, BY_FAMILY, BY_COLUMN } Grouping;

/* Moves the first group from `rest` to `group`. False if there is none. */
bool edits_take_group(Edits *rest, Grouping grouping, Edits *group);
