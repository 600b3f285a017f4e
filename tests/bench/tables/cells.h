/*
 * Generated rows of one cell each: a key of 16 hex digits, and 32 bytes of text, half of them
 * random. Row number and generation decide every byte, so answers are checked without a copy.
 */
#pragma once

#include "tests/bench/harness/mount.h"

#include <stdio.h>

#define TABLE MOUNT "/tables/bench"
#define COLUMN "f:q"
#define CELLS_FILE "cells.tsv"

enum { KEY_LEN = 16, VALUE_LEN = 32 };

typedef enum KeyOrder { KEYS_RANDOM, KEYS_ASCENDING } KeyOrder;

/* A line of put.tsv. Every one is this long, so a peer can use a file of them without parsing. */
typedef struct CellLine {
    char key[KEY_LEN];
    char column[sizeof("\t" COLUMN "\t") - 1];
    char value[VALUE_LEN];
    char newline;
} CellLine;

/* Row `number`, as it is after being overwritten `generation` times. */
CellLine cell_line(KeyOrder order, uint64_t number, uint64_t generation);

static inline Slice cell_key(const CellLine *line)
{
    return (Slice){line->key, KEY_LEN};
}

static inline Slice cell_value(const CellLine *line)
{
    return (Slice){line->value, VALUE_LEN};
}

/* Writes rows 0 to `count` - 1 to a file, which may be a put.tsv. */
void cells_write(const char *path, KeyOrder order, size_t count);

/* Identifies a set of cells, whatever their order. */
typedef struct Digest {
    size_t count;
    uint64_t sum;
} Digest;

void digest_add(Digest *digest, Slice key, Slice value);
void digest_add_line(Digest *digest, CellLine line);

/* Adds the whole lines of a scan.tsv, or of replies from `ops`, and returns their length. */
size_t digest_add_tsv(Digest *digest, Slice lines);

Digest digest_of_rows(KeyOrder order, size_t count);
void digest_check(Digest got, Digest expected, const char *what);

/* Mounts an empty store and makes TABLE in it. */
pid_t cells_mount(void);

/* Puts CELLS_FILE in TABLE, through to compacted, and returns the seconds that it took. */
double cells_load(void);
