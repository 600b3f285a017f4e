/* The latest refusals, as the file `errors` shows them. Any thread may call these. */
#pragma once

#include "engine/base/buffer.h"

#include <pthread.h>

enum { ERROR_LOG_LINES = 256 };

typedef struct ErrorLog {
    pthread_mutex_t lock;
    Buffer lines[ERROR_LOG_LINES]; /* a ring */
    uint64_t count;                /* ever added */
} ErrorLog;

void error_log_init(ErrorLog *log);
void error_log_free(ErrorLog *log);

/* Adds the line "TIME PATH: MESSAGE". */
void error_log_add(ErrorLog *log, int64_t time, Slice path, const char *message);

/* Appends the lines, oldest first. */
void error_log_render(ErrorLog *log, Buffer *out);

uint64_t error_log_count(ErrorLog *log);
