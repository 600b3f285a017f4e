/* The thread that calls tsdb_step(): when it is woken, and once a minute for retention. */
#pragma once

#include "tsdb/tsdb.h"

typedef struct Worker Worker;

int worker_start(Tsdb *tsdb, Worker **worker);
void worker_wake(Worker *worker);

/* Cancels the step under way and waits for the thread. Accepts NULL. */
void worker_stop(Worker *worker);
