#include "engine/lsm/sstable/stack.h"

void stack_push(Stack *stack, Run *run)
{
    if (run->parts.count)
        vector_push(stack, run);
    else
        run_release(run);
}

void stack_free(Stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        run_release(stack->items[i]);
    vector_free(stack);
}

int stack_push_range(Stack *stack, const Run *run, KeyRange range)
{
    Run *clipped = run_new();
    int result = run_append_range(clipped, run, range);
    stack_push(stack, clipped);
    return result;
}

int stack_erase(Stack *stack, KeyRange range)
{
    Stack left = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < stack->count; i++) {
        Run *run = run_new();
        if (range.start.len)
            result = run_append_range(run, stack->items[i], (KeyRange){.stop = range.start});
        if (result == 0 && range.stop.len)
            result = run_append_range(run, stack->items[i], (KeyRange){.start = range.stop});
        stack_push(&left, run);
    }
    stack_free(stack);
    *stack = left;
    return result;
}

Stack stacks_join(const Stack *stacks, size_t count)
{
    Stack joined = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t level = 0; level < stacks[i].count; level++) {
            if (level == joined.count)
                vector_push(&joined, run_new());
            run_append_run(joined.items[level], stacks[i].items[level]);
        }
    }
    return joined;
}
