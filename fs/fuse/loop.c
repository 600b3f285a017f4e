#include "fs/fuse/loop.h"

#include "engine/base/buffer.h"
#include "engine/base/error.h"
#include "engine/base/wait.h"
#include "engine/io/clock.h"
#include "fs/core/caller.h"

#include <fuse_lowlevel.h>
#include <glib.h>
#include <linux/fuse.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    POLL_TIME = 100,   /* microseconds that the reader looks for a request before it sleeps */
    SLOW_REQUEST = 60, /* microseconds past which waking another thread is worth it */
    POLL_PENALTY_MAX = 64,
    SPARE_THREAD_MAX = 8,
};
#define TICK MILLISECOND

typedef struct Worker {
    Loop *loop;
    pthread_t thread;
    Caller *caller; /* set while it runs */
    bool ended;
    struct fuse_buf request;
} Worker;

struct Loop {
    struct fuse_session *session;
    int ended; /* an eventfd */

    /* The reader's own. After polling in vain it sleeps at once for a while, longer each time. */
    unsigned poll_penalty;
    unsigned sleeps_owed;
    uint32_t last_pid;

    pthread_mutex_t lock;
    pthread_cond_t standby_wake;
    pthread_cond_t spare_wake;
    GPtrArray *workers;
    uint64_t requests;
    size_t spares;
    bool has_reader;
    bool has_standby;
    bool standby_coming; /* a spare or a new thread has been called to that place */
    bool standby_parked; /* has stopped ticking */
    bool hand_over;
    bool was_slow;
    bool stopping;
};

static _Thread_local Buffer reply_space;

char *loop_reply_space(size_t len)
{
    return buffer_reserve(&reply_space, len);
}

/* ---- Reading ---- */

static int receive_polling(Loop *loop, struct fuse_buf *request)
{
    int result = fuse_session_receive_buf(loop->session, request);
    if (result != -EAGAIN)
        return result;
    if (loop->sleeps_owed) {
        loop->sleeps_owed--;
        return result;
    }
    int64_t deadline = clock_steady(clock_system()) + POLL_TIME;
    while (result == -EAGAIN && clock_steady(clock_system()) < deadline)
        result = fuse_session_receive_buf(loop->session, request);
    if (result == -EAGAIN) {
        loop->sleeps_owed = loop->poll_penalty / 4;
        loop->poll_penalty = MIN(2 * loop->poll_penalty + 1, 4 * POLL_PENALTY_MAX);
    } else {
        loop->poll_penalty /= 2;
    }
    return result;
}

/* False once the session or the loop has ended. */
static bool receive(Loop *loop, struct fuse_buf *request)
{
    int result = receive_polling(loop, request);
    while (result == -EAGAIN || result == -EINTR) {
        struct pollfd events[] = {{fuse_session_fd(loop->session), POLLIN, 0},
                                  {loop->ended, POLLIN, 0}};
        poll(events, COUNT_OF(events), -1);
        result = events[1].revents ? 0 : fuse_session_receive_buf(loop->session, request);
    }
    if (result <= 0)
        eventfd_write(loop->ended, 1);
    return result > 0;
}

/* ---- Taking turns. All of this needs the lock. ---- */

static void *work(void *argument);

static int start_worker(Loop *loop)
{
    Worker *worker = NEW(Worker);
    worker->loop = loop;
    errno = pthread_create(&worker->thread, NULL, work, worker);
    if (errno) {
        int result = error_from_errno("starting a thread");
        free(worker);
        return result;
    }
    g_ptr_array_add(loop->workers, worker);
    return 0;
}

static void join_ended(Loop *loop)
{
    for (guint i = loop->workers->len; i-- > 0;) {
        Worker *worker = loop->workers->pdata[i];
        if (worker->ended) {
            pthread_join(worker->thread, NULL);
            free(g_ptr_array_remove_index_fast(loop->workers, i));
        }
    }
}

/* The reader is leaving to serve a request. */
static void leave_reading(Loop *loop, bool hand_over)
{
    loop->has_reader = false;
    loop->hand_over = hand_over;
    loop->requests++;
    if (!loop->has_standby && !loop->standby_coming && !loop->stopping) {
        pthread_cond_signal(&loop->spare_wake);
        loop->standby_coming = loop->spares || start_worker(loop) >= 0;
    } else if (hand_over || loop->standby_parked) {
        loop->standby_parked = false;
        pthread_cond_signal(&loop->standby_wake);
    }
}

static void wait_a_tick(Loop *loop)
{
    wait_at_most(&loop->standby_wake, &loop->lock, TICK);
}

static void stand_by(Loop *loop)
{
    loop->has_standby = true;
    loop->standby_coming = false;
    while (!loop->stopping && (loop->has_reader || !loop->hand_over)) {
        uint64_t requests = loop->requests;
        wait_a_tick(loop);
        if (requests != loop->requests)
            continue;
        if (!loop->has_reader)
            break;
        for (loop->standby_parked = true; loop->standby_parked && !loop->stopping;)
            pthread_cond_wait(&loop->standby_wake, &loop->lock);
    }
    loop->has_standby = false;
}

/* Waits to become the reader. False if the thread should end instead. */
static bool await_turn(Loop *loop)
{
    while (loop->has_standby && !loop->stopping) {
        if (loop->spares >= SPARE_THREAD_MAX)
            return false;
        loop->spares++;
        pthread_cond_wait(&loop->spare_wake, &loop->lock);
        loop->spares--;
    }
    if (!loop->stopping)
        stand_by(loop);
    return !loop->stopping;
}

/* ---- Workers ---- */

/* Called with the lock, as the reader. Returns with the lock, having given up that place. */
static bool serve_request(Loop *loop, struct fuse_buf *request)
{
    loop->has_reader = true;
    pthread_mutex_unlock(&loop->lock);
    bool received;
    while ((received = receive(loop, request)) &&
           ((const struct fuse_in_header *)request->mem)->opcode == FUSE_RELEASE)
        fuse_session_process_buf(loop->session, request);
    pthread_mutex_lock(&loop->lock);
    if (!received)
        return false;

    uint32_t pid = ((const struct fuse_in_header *)request->mem)->pid;
    bool other_process = pid && pid != loop->last_pid;
    loop->last_pid = pid ? pid : loop->last_pid;
    leave_reading(loop, other_process && loop->was_slow);
    pthread_mutex_unlock(&loop->lock);
    int64_t start = clock_steady(clock_system());
    fuse_session_process_buf(loop->session, request);
    bool slow = clock_steady(clock_system()) - start > SLOW_REQUEST;
    pthread_mutex_lock(&loop->lock);
    loop->was_slow = slow;
    return !loop->stopping;
}

static void *work(void *argument)
{
    Worker *worker = argument;
    Loop *loop = worker->loop;
    pthread_mutex_lock(&loop->lock);
    worker->caller = caller_current();
    for (bool working = await_turn(loop); working;)
        working = serve_request(loop, &worker->request) && (!loop->has_reader || await_turn(loop));
    free(worker->request.mem);
    buffer_free(&reply_space);
    join_ended(loop);
    worker->caller = NULL;
    worker->ended = true;
    pthread_mutex_unlock(&loop->lock);
    return NULL;
}

int loop_start(struct fuse_session *session, Loop **loop)
{
    int device = fuse_session_fd(session);
    int ended = eventfd(0, EFD_CLOEXEC);
    if (ended < 0)
        return error_from_errno("eventfd");
    fcntl(device, F_SETFL, fcntl(device, F_GETFL) | O_NONBLOCK);

    Loop *self = NEW(Loop);
    *self = (Loop){.session = session,
                   .ended = ended,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .standby_wake = PTHREAD_COND_INITIALIZER,
                   .spare_wake = PTHREAD_COND_INITIALIZER,
                   .workers = g_ptr_array_new(),
                   .hand_over = true};

    pthread_mutex_lock(&self->lock);
    int result = start_worker(self);
    pthread_mutex_unlock(&self->lock);
    if (result < 0)
        loop_stop(self);
    else
        *loop = self;
    return result;
}

int loop_ended(const Loop *loop)
{
    return loop->ended;
}

void loop_stop(Loop *loop)
{
    eventfd_write(loop->ended, 1);
    pthread_mutex_lock(&loop->lock);
    loop->stopping = true;
    pthread_cond_broadcast(&loop->standby_wake);
    pthread_cond_broadcast(&loop->spare_wake);
    for (join_ended(loop); loop->workers->len; join_ended(loop)) {
        for (guint i = 0; i < loop->workers->len; i++) {
            const Worker *worker = loop->workers->pdata[i];
            if (worker->caller)
                caller_cancel(worker->caller);
        }
        wait_a_tick(loop);
    }
    pthread_mutex_unlock(&loop->lock);
    g_ptr_array_free(loop->workers, true);
    close(loop->ended);
    free(loop);
}
