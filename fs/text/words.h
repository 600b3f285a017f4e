/* Small helpers for what people type. */
#pragma once

#include "engine/base/slice.h"

#include <strings.h>

/* Without the spaces, tabs and line ends around it. */
Slice text_trim(Slice text);

/* Moves the next run of bytes other than those from `*rest` to `*word`; false if there is none. */
bool text_next_word(Slice *rest, Slice *word);

/* Whether `text` is `word`, with ASCII letters in either case. */
static inline bool text_is_any_case(Slice text, const char *word)
{
    return text.len == strlen(word) && (!text.len || strncasecmp(text.data, word, text.len) == 0);
}

/* Removes the decimal digits from the front of `*rest`, and returns them. */
static inline Slice text_take_digits(Slice *rest)
{
    size_t len = 0;
    while (len < rest->len && rest->data[len] >= '0' && rest->data[len] <= '9')
        len++;
    Slice digits = slice_head(*rest, len);
    *rest = slice_skip(*rest, len);
    return digits;
}

/* Removes the first byte of `*rest` if it is `byte`. */
static inline bool text_take(Slice *rest, char byte)
{
    bool found = rest->len && *rest->data == byte;
    *rest = slice_skip(*rest, found);
    return found;
}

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

/* Up to and with the last newline. */
static inline Slice text_whole_lines(Slice text)
{
    const char *last = text.len ? memrchr(text.data, '\n', text.len) : NULL;
    return slice_head(text, last ? (size_t)(last + 1 - text.data) : 0);
}

/* Finds what a mistyped word was meant to be: set `typed`, then offer each candidate. */
typedef struct Suggestion {
    Slice typed;
    size_t distance;
    char text[80]; /* "; did you mean X?", or empty if none was close */
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
