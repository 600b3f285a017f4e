/* JSON output. */
#pragma once

#include "engine/base/buffer.h"

/* Appends a string in quotes. A byte that is not UTF-8 becomes the lone surrogate \udcXX, as with
 * Python's "surrogateescape", so that nothing is lost. At most 6 bytes for each, and 2. */
void json_append_string(Buffer *out, Slice text);
