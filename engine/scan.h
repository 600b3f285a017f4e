/* What to read from a table, and the scanner that reads it. */
#pragma once

#include "engine/base/buffer.h"
#include "engine/base/pattern.h"
#include "engine/cell.h"

typedef struct Column {
    Slice family;
    Slice qualifier;
    bool whole_family; /* `qualifier` is ignored */
} Column;

typedef enum Comparison {
    COMPARE_EQUAL, /* these two compare bytes */
    COMPARE_NOT_EQUAL,
    COMPARE_LESS, /* these four compare numbers if the operand is one, else bytes */
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_GREATER_EQUAL,
    COMPARE_MATCH,
} Comparison;

/* A test of a column's newest value. A row without the column fails it. */
typedef struct Condition {
    Slice family;
    Slice qualifier;
    Comparison comparison;
    Slice operand;
    const Pattern *pattern; /* for COMPARE_MATCH */
} Condition;

/* 1 if `value` passes, else 0. A value that is no number fails an ordering against a number. */
int condition_test(const Condition *condition, Slice value);

/* True for an ordering that compares numbers. */
bool condition_is_numeric(const Condition *condition);

/*
 * All zeroes reads the newest version of everything. The parts narrow one another. What a scan
 * points to must outlive its scanner, though the Scan itself need not.
 */
typedef struct Scan {
    KeyRange range;
    Slice prefix;
    /* Resumes past this row, in the scan's direction. Unlike a range, it suits every layout. */
    Slice after;
    /* If not NULL: only these rows, in this order, found by lookup. A multi-get. */
    const Slice *rows;
    size_t row_count;
    const Pattern *match; /* on the row key */
    const Condition *conditions;
    size_t condition_count;

    const Column *columns; /* in any order; none means all */
    size_t column_count;
    Slice first_qualifier; /* skips lesser ones: how a listing resumes within a wide row */
    uint32_t versions;     /* of each cell within the times; 0 means 1 */
    int64_t from;          /* times, inclusive */
    int64_t to;            /* exclusive; 0 means no end */

    uint64_t limit; /* rows; 0 means no limit */
    bool reverse;   /* rows descend; cells within a row still ascend */
    bool keys_only; /* one cell for each row, of which only `row` and `time` are meaningful */
    bool recurs;    /* a hint: it will be made again, so is worth caching however long it is */
} Scan;

/* Sets `stop` to the least key after all that start with `prefix`; empty if there is none. */
void key_prefix_stop(Slice prefix, Buffer *stop);

/* Sets `next` to the least key after `key`. */
void key_successor(Slice key, Buffer *next);

/* The range that a scan's `range` and `prefix` leave. It may point into `storage`. */
KeyRange scan_range(const Scan *scan, Buffer *storage);

/* Yields cells by row, family name, qualifier, then newest first. For one thread at a time. */
typedef struct Scanner Scanner;
struct Scanner {
    int (*next)(Scanner *scanner, Cell *cell);
    void (*close)(Scanner *scanner);
};

/* 1 and a cell that is valid until the next call, or 0 at the end. An error is final. */
static inline int scanner_next(Scanner *scanner, Cell *cell)
{
    return scanner->next(scanner, cell);
}

/* Accepts NULL. */
static inline void scanner_close(Scanner *scanner)
{
    if (scanner)
        scanner->close(scanner);
}
