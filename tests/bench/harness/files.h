/* Whole files, in the scratch folder or in the mount. */
#pragma once

#include "tests/bench/bench.h"

#include <stdio.h>

/* Appends the file to `out`, reading as cat does. */
void file_read(const char *path, Buffer *out);

/* Reads the file as cat does, keeps nothing, and returns its length. */
size_t file_drain(const char *path);

/* For generated input. Finishing syncs it, so that its write-back falls in nobody's time. */
FILE *file_create(const char *path);
void file_finish(FILE *file);

Slice file_map(const char *path);
void file_unmap(Slice contents);

/* The total length of the files under the given paths, which are words for the shell. */
double file_tree_bytes(const char *paths);
