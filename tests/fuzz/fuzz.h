/* What a libFuzzer target defines, and how it says that an input broke a rule. */
#pragma once

#include "engine/base/slice.h"
#include "tests/unit/require.h"

/* Called once for each input; returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline Slice fuzz_input(const uint8_t *data, size_t size)
{
    return (Slice){(const char *)data, size};
}

#define fuzz_check(condition) require(condition)
