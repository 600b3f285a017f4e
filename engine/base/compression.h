/* zstd, with working memory that each thread keeps, since making it costs more than a small use. */
#pragma once

#include "engine/base/slice.h"

/* Writes a frame of at most `room` bytes and returns its length, or 0 if it does not fit. */
size_t compress_bytes(Slice plain, int level, char *to, size_t room);

/* False unless the frame is sound and holds exactly `len` bytes. */
bool decompress_bytes(Slice frame, char *to, size_t len);
