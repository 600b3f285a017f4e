/* Integers and sizes as text. */
#pragma once

#include "engine/base/buffer.h"

enum { INTEGER_TEXT_MAX = 20 };

/* These return the end of the number, and may write anywhere in INTEGER_TEXT_MAX bytes. */
char *unsigned_format(char *to, uint64_t value);
char *integer_format(char *to, int64_t value);

static inline void integer_append(Buffer *out, int64_t value)
{
    buffer_commit(out, integer_format(buffer_reserve(out, INTEGER_TEXT_MAX), value));
}

/* All of `text` as a decimal number that fits. They leave no message. */
bool unsigned_parse(Slice text, uint64_t *value);
bool integer_parse(Slice text, int64_t *value); /* may have a sign */

/* A whole number from `least` to `most`, or a refusal that says so. */
int count_parse(Slice text, uint64_t least, uint64_t most, uint64_t *value);

/* Bytes, or with K, M, G or T (powers of 1024; "KB" and "KiB" too). */
int size_parse(Slice text, uint64_t *bytes);

/* In the largest unit that is exact: "1G", "1536K". */
void size_format(Buffer *out, uint64_t bytes);
