/*
 * CSV whose lines end in CR alone, as spreadsheets on a Mac save it. The first line end outside
 * quotes decides for the whole stream, wherever that is cut; LF or CRLF leaves it untouched.
 */
#pragma once

#include "engine/base/buffer.h"

/* All zeroes is the start of a stream. */
typedef struct LineEnds {
    enum { ENDS_UNKNOWN, ENDS_LF, ENDS_CR } kind;
    bool quoted;
    bool after_cr;
    Buffer converted;
} LineEnds;

/* The next bytes of the stream, with every line ending in LF. Valid until the next call. */
Slice line_ends_convert(LineEnds *ends, Slice bytes);

void line_ends_free(LineEnds *ends);
