/* The fields of a TSV line: \t \n \r \\ and \xHH are escapes, and any other backslash is itself. */
#pragma once

#include "engine/base/buffer.h"
#include "fs/text/utf8.h"

enum { TSV_EXPANSION = 4 }; /* the most bytes that one becomes */

char *tsv_escape_slowly(char *to, Slice field);

/* Escapes backslashes, control bytes and invalid UTF-8. Returns the end. */
__attribute__((always_inline)) static inline char *tsv_escape(char *to, Slice field)
{
    return bytes_are_plain(field, '\\', '\\') ? bytes_copy(to, field)
                                              : tsv_escape_slowly(to, field);
}

static inline void tsv_append(Buffer *out, Slice field)
{
    buffer_commit(out, tsv_escape(buffer_reserve(out, field.len * TSV_EXPANSION), field));
}

/* Writes at most `field.len` bytes, and returns their end. */
char *tsv_unescape(char *to, Slice field);

/* All zeroes is ready to read. */
typedef struct TsvReader {
    /* The latest line, unescaped. They point into its input, or into `unescaped`. */
    VECTOR(Slice) fields;
    Buffer unescaped;
} TsvReader;

enum { TSV_FIELD_MAX = 1 << 22 }; /* the last of so many has the rest of the line */

/* Reads the first line of `input`, which ends with '\n', and sets `*used` to its length. */
void tsv_read(TsvReader *reader, Slice input, size_t *used);

void tsv_reader_free(TsvReader *reader);
