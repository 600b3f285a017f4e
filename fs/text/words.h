/* Small helpers for what people type. */
#pragma once

#include "engine/base/slice.h"

/* Without the spaces, tabs and line ends around it. */
Slice text_trim(Slice text);

/* Moves the next run of bytes other than those from `*rest` to `*word`; false if there is none. */
bool text_next_word(Slice *rest, Slice *word);

/* The first line of `input`, without its "\n" or "\r\n". `*used` counts them in. */
static inline Slice text_first_line(Slice input, size_t *used)
{
    Slice line;
    bool ended = slice_cut(&input, '\n', &line);
    *used = line.len + ended;
    if (line.len && line.data[line.len - 1] == '\r')
        line.len--;
    return line;
}

/* Finds what a mistyped word was meant to be: set `typed`, then offer each candidate. */
typedef struct Suggestion {
    Slice typed;
    size_t distance;
    char text[80]; /* "; did you mean X?", or empty if none was close */
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
