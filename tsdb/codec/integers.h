/* A column of 64-bit integers, in close to the entropy of its differences. Arithmetic wraps, so
 * signed and unsigned numbers are alike. The reader must know the count. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/coding.h"

void integers_encode(Buffer *out, const uint64_t *numbers, size_t count, Arena *scratch);

/* Bad input sets `in->failed`. */
void integers_decode(Decoder *in, uint64_t *numbers, size_t count, Arena *scratch);
