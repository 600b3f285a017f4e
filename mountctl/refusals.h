/* Why a mount refused something: a system call gives only an errno, and `errors` has the cause. */
#pragma once

#include "engine/base/buffer.h"

/* Notes how much a mount's `errors` holds, so as to tell later what was added about one path. */
typedef struct ErrorWatch {
    char *top; /* NULL if the path is in no mount */
    char *path;
    uint64_t count;
} ErrorWatch;

void error_watch_start(ErrorWatch *watch, const char *path);

/* Appends the messages since the start, one a line. */
void error_watch_read(const ErrorWatch *watch, Buffer *messages);

void error_watch_free(ErrorWatch *watch);

/* After a failed system call on `path`: fails with the mount's own explanation if it has just
 * given one, and else with errno's. */
int path_failure(const char *path);
