/*
 * Ending long work early. A thread names a flag that another may raise; loops that can run long
 * poll it and fail with -EINTR. Cancelled work cannot be resumed, only closed.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

/* Sets the calling thread's flag (NULL for none) and returns the one it had. */
const atomic_bool *cancel_watch(const atomic_bool *flag);

/* -EINTR if the calling thread's flag is raised, else 0. */
int cancel_check(void);

/* The same, but only at every thousandth `step` or so, for a loop whose steps are short. */
static inline int cancel_poll(size_t step)
{
    return step % 1024 ? 0 : cancel_check();
}
