#include "fs/tables/ops/replies.h"

#include "engine/base/cancel.h"
#include "engine/base/wait.h"

enum {
    JOB_OUTPUT = 512 << 10, /* large beside handing a job over, and small beside the caches */
    JOB_COST_MIN = 8,
    JOB_COST_FIRST = 128,
    JOB_COST_MAX = 6144,
    /* Past either of these, replies are made whether or not they are being read. */
    WAITING_COST_MAX = 1 << 15,
    WAITING_BYTES_MAX = 4 << 20,
};

/* ---- Jobs ---- */

static void run_job(ReplyJob *job)
{
    const atomic_bool *watched = cancel_watch(&job->owner->cancelled);
    failure_keep(&job->failure, answer_list_write(&job->list, job->owner->base, &job->output));
    cancel_watch(watched);
}

static void run_job_away(Task *task)
{
    ReplyJob *job = CONTAINER_OF(task, ReplyJob, task);
    run_job(job);
    sem_post(&job->back);
}

static void free_answers(AnswerList *list, size_t first)
{
    for (size_t i = first; i < list->answers.count; i++)
        answer_free(&list->answers.items[i]);
    list->answers.count = first;
}

/* Closes the gap at the front of the queue, once that is most of it. */
static void compact_queue(Replies *replies)
{
    AnswerList *queue = &replies->queue;
    size_t left = queue->answers.count - replies->taken;
    if (left > replies->taken)
        return;
    memmove(queue->answers.items, queue->answers.items + replies->taken, left * sizeof(Answer));
    queue->answers.count = left;
    buffer_consume(&queue->bytes, replies->taken_bytes);
    replies->sealed -= replies->taken;
    replies->sealed_bytes -= replies->taken_bytes;
    replies->taken = replies->taken_bytes = 0;
}

/* Moves the first waiting answers to the next job. */
static ReplyJob *cut_job(Replies *replies)
{
    ReplyJob *job = &replies->jobs[replies->started++ % replies->width];
    size_t len = 0;
    for (job->cost = 0; replies->taken < replies->sealed && job->cost < replies->job_cost;) {
        const Answer *answer = &replies->queue.answers.items[replies->taken++];
        vector_push(&job->list.answers, *answer);
        job->cost += answer_cost(answer);
        len += answer->len;
    }
    buffer_assign(
        &job->list.bytes,
        slice_head(slice_skip(buffer_slice(&replies->queue.bytes), replies->taken_bytes), len));
    replies->taken_bytes += len;
    replies->waiting_cost -= job->cost;
    compact_queue(replies);
    return job;
}

/* Hands jobs to other threads while the ring has room and at least `cost` is waiting. */
static void send_jobs(Replies *replies, size_t cost)
{
    while (replies->waiting_cost >= cost && replies->started < replies->finished + replies->width) {
        ReplyJob *job = cut_job(replies);
        job->is_away = task_start(&replies->file->tree->tasks, &job->task) >= 0;
    }
}

static void adapt_job_cost(Replies *replies, const ReplyJob *job)
{
    uint64_t cost = (uint64_t)JOB_OUTPUT * job->cost / (spool_end(&job->output) + 1);
    size_t most = MAX(replies->job_cost, MIN(8 * job->cost, JOB_COST_MAX));
    replies->job_cost = CLAMP(cost, JOB_COST_MIN, most);
}

static bool any_to_make(const Replies *replies)
{
    return replies->finished < replies->started || replies->waiting_cost;
}

/* Adds the first job's output to `made`. If no other thread has that job, this one does it. */
static void finish_job(Replies *replies)
{
    if (replies->finished == replies->started)
        cut_job(replies);
    send_jobs(replies, 1);
    ReplyJob *job = &replies->jobs[replies->finished % replies->width];
    if (job->is_away)
        wait_for_post(&job->back);
    else
        run_job(job);
    job->is_away = false;
    adapt_job_cost(replies, job);
    free_answers(&job->list, 0);
    failure_keep(&replies->failure, failure_raise(&job->failure));
    failure_keep(&replies->failure, spool_drain(&job->output, &replies->made));
    job->failure.result = 0;
    replies->finished++;
    send_jobs(replies, 1);
}

/* ---- The whole ---- */

void replies_init(Replies *replies, Node *file, const Scan *base)
{
    size_t affordable = store_budget(file->tree->store)->limit / 64 / JOB_OUTPUT;
    *replies =
        (Replies){.file = file,
                  .base = base,
                  .made.tree = file->tree,
                  .width = CLAMP(MIN(2 * g_get_num_processors(), affordable), 1, REPLY_JOBS_MAX),
                  .job_cost = JOB_COST_FIRST};
    for (ReplyJob *job = replies->jobs; job < replies->jobs + replies->width; job++) {
        job->task.run = run_job_away;
        job->owner = replies;
        job->output.tree = file->tree;
        sem_init(&job->back, 0, 0);
    }
}

static void answer_list_free(AnswerList *list)
{
    free_answers(list, 0);
    vector_free(&list->answers);
    buffer_free(&list->bytes);
}

void replies_free(Replies *replies)
{
    replies->cancelled = true;
    for (ReplyJob *job = replies->jobs; job < replies->jobs + replies->width; job++) {
        if (job->is_away)
            wait_for_post(&job->back);
    }
    for (ReplyJob *job = replies->jobs; job < replies->jobs + replies->width; job++) {
        answer_list_free(&job->list);
        spool_free(&job->output);
        sem_destroy(&job->back);
    }
    free_answers(&replies->queue, replies->taken);
    replies->queue.answers.count = 0;
    answer_list_free(&replies->queue);
    spool_free(&replies->made);
}

void replies_stage(Replies *replies, Answer answer, Slice bytes)
{
    answer.len = (uint32_t)bytes.len;
    vector_push(&replies->queue.answers, answer);
    buffer_append(&replies->queue.bytes, bytes);
}

void replies_drop_staged(Replies *replies)
{
    free_answers(&replies->queue, replies->sealed);
    replies->queue.bytes.len = replies->sealed_bytes;
}

void replies_seal(Replies *replies, Snapshot *snapshot)
{
    size_t count = replies->queue.answers.count;
    while (replies->sealed < count) {
        Answer *answer = &replies->queue.answers.items[replies->sealed++];
        answer->snapshot = snapshot;
        answer->owns_snapshot = replies->sealed == count;
        replies->waiting_cost += answer_cost(answer);
    }
    replies->sealed_bytes = replies->queue.bytes.len;
    send_jobs(replies, replies->job_cost);
    while (replies->waiting_cost > WAITING_COST_MAX ||
           replies->sealed_bytes - replies->taken_bytes > WAITING_BYTES_MAX)
        finish_job(replies);
}

void replies_start(Replies *replies)
{
    send_jobs(replies, 1);
}

int replies_make(Replies *replies, uint64_t bytes)
{
    while (any_to_make(replies) && spool_unread(&replies->made) < bytes)
        finish_job(replies);
    int result = failure_raise(&replies->failure);
    replies->failure.result = 0;
    return result;
}

ssize_t replies_read(Replies *replies, char *to, size_t len)
{
    if (replies_make(replies, 1) < 0)
        node_report(replies->file);
    return spool_read(&replies->made, to, len);
}
