/* Work shared among a thread for each core: how the peers are fed. */
#pragma once

#include "tests/bench/bench.h"

/* Runs `work(context)` on every core and waits for all. They share the work out themselves. */
static inline void workers_run(GThreadFunc work, gpointer context)
{
    VECTOR(GThread *) threads = {0};
    while (threads.count < g_get_num_processors())
        vector_push(&threads, g_thread_new("worker", work, context));
    for (size_t i = 0; i < threads.count; i++)
        g_thread_join(threads.items[i]);
    vector_free(&threads);
}
