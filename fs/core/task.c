#include "fs/core/task.h"

#include "engine/base/error.h"

enum { IDLE_THREAD_MAX = 4 };

void task_pool_init(TaskPool *pool)
{
    *pool = (TaskPool){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .work = PTHREAD_COND_INITIALIZER,
                       .ended = PTHREAD_COND_INITIALIZER};
}

/* The next task for a thread that has a claim on one or is counted idle; NULL to end it. */
static Task *take_task(TaskPool *pool)
{
    while (!pool->waiting) {
        if (pool->stopping || pool->idle > IDLE_THREAD_MAX) {
            pool->idle--;
            return NULL;
        }
        pthread_cond_wait(&pool->work, &pool->lock);
    }
    Task *task = pool->waiting;
    pool->waiting = task->next;
    return task;
}

static void *run_tasks(void *argument)
{
    TaskPool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (Task *task; (task = take_task(pool)); pool->idle++) {
        pthread_mutex_unlock(&pool->lock);
        task->run(task);
        pthread_mutex_lock(&pool->lock);
    }
    /* Each thread joins the one that ended before it, and task_pool_free() joins the last. */
    bool joins = pool->has_ended;
    pthread_t previous = pool->last_ended;
    pool->has_ended = true;
    pool->last_ended = pthread_self();
    pool->threads--;
    pthread_cond_signal(&pool->ended);
    pthread_mutex_unlock(&pool->lock);
    if (joins)
        pthread_join(previous, NULL);
    return NULL;
}

int task_start(TaskPool *pool, Task *task)
{
    pthread_mutex_lock(&pool->lock);
    int code = 0;
    if (pool->idle) {
        pool->idle--;
    } else {
        pthread_t thread;
        code = pthread_create(&thread, NULL, run_tasks, pool);
        pool->threads += !code;
    }
    if (!code) {
        task->next = pool->waiting;
        pool->waiting = task;
    }
    pthread_mutex_unlock(&pool->lock);
    if (code)
        return error_set(code, "the system has no more threads; close some files");
    pthread_cond_signal(&pool->work);
    return 0;
}

void task_pool_free(TaskPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work);
    while (pool->threads)
        pthread_cond_wait(&pool->ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    if (pool->has_ended)
        pthread_join(pool->last_ended, NULL);
    pool->has_ended = false;
}
