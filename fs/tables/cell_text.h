/* Cells as text: a value and its file, and a time and its name. */
#pragma once

#include "engine/base/buffer.h"
#include "engine/cell.h"
#include "fs/text/number.h"

/* Whether the bytes are UTF-8 with no newline, nor any control byte that text does not have. */
bool bytes_are_one_line(Slice bytes);

/* Sets `value` and `verbatim` so that the cell's file reads as `contents`, which they point to. */
void cell_set_contents(Cell *cell, Slice contents);

/* Whether the cell's file is its value and then a newline. */
static inline bool cell_adds_newline(const Cell *cell)
{
    return !cell->verbatim && bytes_are_one_line(cell->value);
}

/* Appends what the cell's file reads. */
void cell_append_contents(const Cell *cell, Buffer *out);

enum { VERSION_NAME_MAX = 24 };

/* Epoch milliseconds, with three decimals unless they are 0. Returns the end. */
char *version_name_format(char *to, int64_t time);

/* The same for many times, most of which are within a day of the one before. */
typedef struct VersionNamer {
    uint64_t leading; /* the milliseconds but for their last eight digits; 0 at first */
    size_t len;
    char digits[INTEGER_TEXT_MAX];
} VersionNamer;

HOT_INLINE char *version_namer_format(VersionNamer *namer, char *to, int64_t time)
{
    uint64_t milliseconds = (uint64_t)time / 1000;
    uint64_t leading = milliseconds / EIGHT_DIGITS;
    if (!leading) {
        to = unsigned_format(to, milliseconds);
    } else {
        if (leading != namer->leading) {
            namer->leading = leading;
            namer->len = (size_t)(unsigned_format(namer->digits, leading) - namer->digits);
        }
        to = (char *)memcpy(to, namer->digits, 8) + namer->len;
        to = eight_digits_format(to, milliseconds % EIGHT_DIGITS);
    }
    unsigned fraction = (unsigned)((uint64_t)time % 1000);
    to[0] = '.';
    to[1] = (char)('0' + fraction / 100);
    to[2] = (char)('0' + fraction / 10 % 10);
    to[3] = (char)('0' + fraction % 10);
    return fraction ? to + 4 : to;
}

/* Takes only what those write. */
int version_name_parse(Slice name, int64_t *time);
