/* What a row already has that bears on how a plan dates its changes. No values are read. */
#pragma once

#include "engine/hbase/plan.h"

/* It points into the lookup that it came from. */
typedef struct Existing {
    Cells ahead; /* of the columns being changed, the newest versions that are not in the past */
    Cells marks; /* their newest marks, of any time */
    Cells empty; /* has the empty qualifiers of the families being deleted */
} Existing;

/* Adds to the lookup what must be asked about the row, which for a bulk load is often nothing. */
void existing_ask(const Plan *plan, Edits row, Lookup *lookup);

/* Reads the answers from `*answer` on, and moves past them. Take rows in the order asked. */
Existing existing_take(const Plan *plan, Edits row, const Lookup *lookup, size_t *answer);

/* Those of one column. */
Cells existing_marks(const Existing *existing, const Cell *cell);
