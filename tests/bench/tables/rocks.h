/*
 * RocksDB in this process, set up as cellfs is: a log that is not synced at each write, zstd, a
 * 10-bit Bloom filter, and 512 MiB between its memtables and its cache. A row is one key.
 */
#pragma once

#include "tests/bench/tables/cells.h"

#define ROCKS "RocksDB"

typedef struct Rocks Rocks;

/* A row's value is its cells, each of `cell_len` bytes, end to end. */
Rocks *rocks_create(size_t cell_len);

/* Closes it and deletes its files. Accepts NULL. */
void rocks_destroy(Rocks *rocks);

/* Puts CELLS_FILE, from every core, through to compacted; returns the seconds that it took. */
double rocks_load(Rocks *rocks);

void rocks_put(Rocks *rocks, Slice key, Slice row);

/* Reads a row, and puts it back with one cell changed. */
void rocks_update(Rocks *rocks, Slice key, size_t index, Slice cell);

void rocks_flush(Rocks *rocks);
void rocks_compact(Rocks *rocks);

/* These add what they find to `found`. Where that is NULL they only step over it. */
void rocks_get(Rocks *rocks, Slice key, Digest *found);
void rocks_get_lines(Rocks *rocks, Slice keys, Digest *found);
void rocks_scan_prefix(Rocks *rocks, Slice prefix, Digest *found);
void rocks_scan_from(Rocks *rocks, Slice start, size_t limit, Digest *found);
