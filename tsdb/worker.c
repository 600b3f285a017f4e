#include "tsdb/worker.h"

#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "engine/base/log.h"
#include "engine/base/wait.h"
#include "engine/io/clock.h"

#define IDLE_TIME (60 * SECOND)
#define RETRY_TIME (5 * SECOND)

struct Worker {
    Tsdb *tsdb;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool woken;
    atomic_bool stopping;
};

static void rest(Worker *worker, int64_t duration, bool wakeable)
{
    int64_t until = clock_steady(clock_system()) + duration;
    pthread_mutex_lock(&worker->lock);
    while (!worker->stopping && !(wakeable && worker->woken) && duration > 0) {
        wait_at_most(&worker->changed, &worker->lock, duration);
        duration = until - clock_steady(clock_system());
    }
    worker->woken = false;
    pthread_mutex_unlock(&worker->lock);
}

static void *run(void *argument)
{
    Worker *worker = argument;
    cancel_watch(&worker->stopping);
    int previous = 0;
    while (!worker->stopping) {
        int result = tsdb_step(worker->tsdb);
        if (result < 0 && result != previous && !worker->stopping)
            log_error("time-series upkeep failed, and will be tried again: %s", error_message());
        if (result <= 0)
            rest(worker, result < 0 ? RETRY_TIME : IDLE_TIME, result == 0);
        previous = result;
    }
    return NULL;
}

static void worker_free(Worker *worker)
{
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}

int worker_start(Tsdb *tsdb, Worker **worker)
{
    Worker *made = NEW(Worker);
    made->tsdb = tsdb;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);
    errno = pthread_create(&made->thread, NULL, run, made);
    if (errno) {
        int result = error_from_errno("starting the time-series thread");
        worker_free(made);
        return result;
    }
    *worker = made;
    return 0;
}

void worker_wake(Worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->woken = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void worker_stop(Worker *worker)
{
    if (!worker)
        return;
    worker->stopping = true;
    worker_wake(worker);
    pthread_join(worker->thread, NULL);
    worker_free(worker);
}
