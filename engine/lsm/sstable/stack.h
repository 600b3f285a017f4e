/* Stacks of sorted runs: what one family has on disk in one region. */
#pragma once

#include "engine/lsm/sstable/run.h"

/* Owned runs, oldest first, none of them empty. */
typedef VECTOR(Run *) Stack;

/* Puts `run` on top of the stack if it has any parts, and otherwise releases it. */
void stack_push(Stack *stack, Run *run);
void stack_free(Stack *stack);

/* Pushes onto `stack` what lies in `range` of `run`. */
int stack_push_range(Stack *stack, const Run *run, KeyRange range);

/* Takes the rows in `range` out of every run. */
int stack_erase(Stack *stack, KeyRange range);

/* One stack of the stacks of adjacent regions: its nth run is their nth runs, end to end. */
Stack stacks_join(const Stack *stacks, size_t count);
