/* The fields of a TSV line: \t \n \r \\ and \xHH are escapes, and any other backslash is itself. */
#pragma once

#include "engine/base/buffer.h"

enum { TSV_EXPANSION = 4 }; /* the most bytes that one becomes */

/* Escapes backslashes, control bytes and invalid UTF-8. Returns the end. */
char *tsv_escape(char *to, Slice field);

static inline void tsv_append(Buffer *out, Slice field)
{
    buffer_commit(out, tsv_escape(buffer_reserve(out, field.len * TSV_EXPANSION), field));
}

/* Writes at most `field.len` bytes, and returns their end. */
char *tsv_unescape(char *to, Slice field);
