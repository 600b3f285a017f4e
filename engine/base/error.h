/*
 * Errors. A function that can fail returns a negative errno, and leaves a message for the calling
 * thread that names the cause and, where there is one, the remedy ("cause; what to do").
 */
#pragma once

#include "engine/base/slice.h"

#include <errno.h>

enum { ERROR_MESSAGE_SIZE = 512, ERROR_QUOTE_SIZE = 200 };

__attribute__((format(printf, 1, 2), cold)) void error_describe(const char *format, ...);

/* Sets the message and yields `-code`: return error_set(EINVAL, "..."). */
#define error_set(code, ...) (error_describe(__VA_ARGS__), -(code))

/* Puts "CONTEXT: " before the message, and yields `result`, which is already negative. */
#define error_wrap(result, format, ...)                                                            \
    (error_describe(format ": %s", ##__VA_ARGS__, error_message()), (result))

/* After a failed system call: the message is "CONTEXT: strerror", and the result is -errno. */
__attribute__((format(printf, 1, 2), cold)) int error_describe_errno(const char *format, ...);

static inline int error_negative(int code)
{
    return code > 0 ? -code : -EIO;
}

#define error_from_errno(...) error_negative(error_describe_errno(__VA_ARGS__))

/* The message of this thread's latest failure. */
const char *error_message(void);

/* Empties it. */
void error_clear(void);

/* Users' bytes made fit for a message: in quotes, escaped to one printable line, cut if long. */
typedef struct Quoted {
    char text[ERROR_QUOTE_SIZE];
} Quoted;

Quoted error_quote(Slice bytes);

/* For a "%s"; valid to the end of the statement. */
#define QUOTE(bytes) (error_quote(bytes).text)

/* A failure kept for later or for another thread. All zeroes is no failure. */
typedef struct Failure {
    int result;
    char message[ERROR_MESSAGE_SIZE];
} Failure;

/* If `result` is the first failure that `failure` sees, keeps it with this thread's message. */
void failure_keep(Failure *failure, int result);

/* Makes a kept failure this thread's latest and returns its result, or 0 if there is none. */
int failure_raise(const Failure *failure);
