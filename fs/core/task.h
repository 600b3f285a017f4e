/* Work that runs beside the request that started it, each task on a thread of its own. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Task Task;
struct Task {
    void (*run)(Task *task); /* may free the task */
    Task *next;
};

/* Threads are started as they are needed, and a few are kept for later. */
typedef struct TaskPool {
    pthread_mutex_t lock;
    pthread_cond_t work;
    pthread_cond_t ended;
    Task *waiting;
    size_t idle; /* threads that no waiting task has a claim on */
    size_t threads;
    pthread_t last_ended;
    bool has_ended;
    bool stopping;
} TaskPool;

void task_pool_init(TaskPool *pool);

/* Fails only if the system has no thread to give. */
int task_start(TaskPool *pool, Task *task);

/* Waits for every task to end. */
void task_pool_free(TaskPool *pool);
