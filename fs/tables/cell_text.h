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

/* The same for many times, most of which share their millisecond with the one before. */
typedef struct VersionNamer {
    uint64_t milliseconds;
    size_t len; /* 0 at first */
    char digits[INTEGER_TEXT_MAX];
} VersionNamer;

static inline char *version_namer_format(VersionNamer *namer, char *to, int64_t time)
{
    uint64_t milliseconds = (uint64_t)time / 1000;
    unsigned fraction = (unsigned)((uint64_t)time % 1000);
    if (milliseconds != namer->milliseconds || !namer->len) {
        namer->milliseconds = milliseconds;
        namer->len = (size_t)(unsigned_format(namer->digits, milliseconds) - namer->digits);
    }
    to = (char *)memcpy(to, namer->digits, sizeof namer->digits) + namer->len;
    if (fraction) {
        *to++ = '.';
        *to++ = (char)('0' + fraction / 100);
        *to++ = (char)('0' + fraction / 10 % 10);
        *to++ = (char)('0' + fraction % 10);
    }
    return to;
}

/* Takes only what those write. */
int version_name_parse(Slice name, int64_t *time);
