/* Plain reads and writes. */
#pragma once

#include "engine/base/buffer.h"

#include <sys/types.h>

/* Appends what one read gives, up to `len` bytes. -1 with errno, 0 at the end. */
ssize_t read_more(int file, Buffer *to, size_t len);

/* False with errno. */
bool write_all(int file, Slice bytes);

/* Appends the contents of DIRECTORY/NAME. */
int file_slurp(const char *directory, const char *name, Buffer *contents);
