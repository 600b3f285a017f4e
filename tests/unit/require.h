/* An assertion for where cmocka's cannot be used: in other threads, and in the fuzzers. */
#pragma once

#include "engine/base/error.h"

#include <stdio.h>
#include <stdlib.h>

#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #condition, error_message());   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)
