/*
 * A CSV file as people save it: finds the delimiter and the header, passes over titles, blank
 * lines and repeats of the header, and yields rows that have one field for each column.
 */
#pragma once

#include "fs/text/csv.h"

typedef enum CsvState {
    CSV_ROW,
    CSV_SKIPPED,
    CSV_INCOMPLETE,
} CsvState; /* in the order of RecordState */

/* All zeroes is the start of a file. */
typedef struct CsvInput {
    CsvReader reader;     /* `reader.fields` is the latest row */
    VECTOR(Slice) header; /* trimmed and distinct, but some may be empty; final at the first row */
    uint64_t rows;        /* yielded so far, with the latest */
    bool pad_short;       /* set by its user: a short row lacks only its last fields */
    Buffer header_text;
    char header_delimiter;
    bool header_given;
    bool delimiter_known;
    bool padded; /* a space follows each delimiter */
    bool blank_after_header;
    bool row_is_open; /* an incomplete record is already known to be no header */
} CsvInput;

/* For header=A,B. Does nothing if `count` is 0. */
int csv_input_set_header(CsvInput *input, const Slice *names, size_t count);

/* As SinkOps.parse(): takes one record and returns a CsvState. */
int csv_input_next(CsvInput *input, Slice text, size_t *used);

/* As SinkOps.measure(). */
size_t csv_input_measure(CsvInput *input, Slice text);

/* Whether the file had a line that was taken for its header, and no row. Unless that names a known
 * column, SinkOps.finish() should return csv_input_refuse_lone_header(). */
bool csv_input_is_lone_header(const CsvInput *input);
int csv_input_refuse_lone_header(const CsvInput *input);

void csv_input_free(CsvInput *input);
