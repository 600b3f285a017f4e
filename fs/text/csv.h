/* CSV records (RFC 4180), read and written. csv_input.h adds the rules about headers. */
#pragma once

#include "engine/base/buffer.h"
#include "fs/text/utf8.h"

enum { CSV_FIELD_MAX = 1 << 20 };

/* All zeroes, with a delimiter, is ready to read. */
typedef struct CsvReader {
    char delimiter;
    /* The latest record. They point into its input, or into `unquoted` until the next call. */
    VECTOR(Slice) fields;
    Buffer unquoted;
    const char *record;
    size_t open_length; /* of an input that ended inside quotes, so as not to read it twice */
} CsvReader;

/*
 * Reads the first record of `input`, which ends with '\n', and sets `*used` to its length. Returns
 * 1; or 0 if it ends inside quotes, when the next call should bring the same bytes and more.
 */
int csv_read(CsvReader *reader, Slice input, size_t *used);

/*
 * Before csv_read(): picks a comma, semicolon or tab for the first record of `input`. It looks no
 * further than the line on which the first field ends, so more input never changes the guess.
 */
void csv_guess_delimiter(CsvReader *reader, Slice input);

/* Whether a field of the latest record stood in quotes. */
bool csv_field_was_quoted(const CsvReader *reader, size_t index);

/* The length of the first record of `input`, or 0 if it ends inside quotes. */
size_t csv_measure(char delimiter, Slice input);

/* Says that the next input does not continue an incomplete one. */
static inline void csv_reader_reset(CsvReader *reader)
{
    reader->open_length = 0;
}

void csv_reader_free(CsvReader *reader);

/* Whether a field is sure, at a glance, to need no quotes. */
HOT_INLINE bool csv_is_plain(Slice field)
{
    return bytes_are_plain(field, ',', '"');
}

/* Appends a field for a comma-separated file, in quotes if it needs them. */
void csv_append_field(Buffer *out, Slice field);

/* The same for a field of the header, from which a reader also trims space and tells the delimiter.
 */
void csv_append_name(Buffer *out, Slice name);
