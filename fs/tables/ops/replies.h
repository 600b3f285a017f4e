/*
 * The replies that one descriptor of `ops` is owed, in order. A read has its snapshot from the
 * time of its request, so its reply can be made later: other threads make the next few while the
 * client is busy with those before, and a long run of them needs no room.
 *
 * From first to last, replies are made, in a job, waiting, or staged. For one thread at a time.
 */
#pragma once

#include "fs/tables/ops/answers.h"

#include <semaphore.h>

typedef struct Replies Replies;

typedef struct ReplyJob {
    Task task;
    Replies *owner;
    AnswerList list;
    size_t cost;
    Spool output;
    Failure failure;
    bool is_away; /* with another thread, until `back` is posted */
    sem_t back;
} ReplyJob;

enum { REPLY_JOBS_MAX = 8 };

struct Replies {
    Node *file;
    const Scan *base; /* what a get reads of its row */
    Spool made;
    Failure failure; /* the first in making them that no caller has been told of */

    ReplyJob jobs[REPLY_JOBS_MAX]; /* a ring */
    size_t width;
    size_t started;
    size_t finished;
    size_t job_cost; /* that gives a good amount of output, going by the last */
    atomic_bool cancelled;

    AnswerList queue;
    size_t taken; /* this many of its answers, with so many bytes, have gone to jobs */
    size_t taken_bytes;
    size_t sealed; /* those after this many are staged */
    size_t sealed_bytes;
    size_t waiting_cost;
};

/* Both must outlive it. */
void replies_init(Replies *replies, Node *file, const Scan *base);
void replies_free(Replies *replies);

/* Takes over the answer's view. `bytes` is its text or row. */
void replies_stage(Replies *replies, Answer answer, Slice bytes);

static inline size_t replies_staged(const Replies *replies)
{
    return replies->queue.answers.count - replies->sealed;
}

void replies_drop_staged(Replies *replies);

/* Makes the staged replies owed, and takes over the snapshot that they read, if any. */
void replies_seal(Replies *replies, Snapshot *snapshot);

/* Has other threads start on what is waiting. */
void replies_start(Replies *replies);

/* Makes replies until `bytes` of them are ready to read, or none is owed. Fails if a read did. */
int replies_make(Replies *replies, uint64_t bytes);

/* Takes up to `len` bytes; 0 if none is owed. A read that fails is written to `errors`. */
ssize_t replies_read(Replies *replies, char *to, size_t len);
