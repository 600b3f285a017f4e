/* cmocka with the headers that it needs, and assertions on cellfs's basic types. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "engine/base/error.h"
#include "engine/base/slice.h"

#include <stdlib.h>

/* cmocka leaves a failed test by longjmp but does not say so; this does, for the analyzer. */
#define fail_test(...)                                                                             \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) < 0)                                                                            \
            fail_test("%s: %s", #call, error_message());                                           \
    } while (0)

/* The call fails with `code`, and its message contains `cause`. */
#define assert_refused(call, code, cause)                                                          \
    do {                                                                                           \
        assert_int_equal((call), -(code));                                                         \
        if (!strstr(error_message(), (cause)))                                                     \
            fail_test("\"%s\" does not mention \"%s\"", error_message(), (cause));                 \
    } while (0)

#define assert_slice(slice, text)                                                                  \
    do {                                                                                           \
        Slice actual_ = (slice);                                                                   \
        if (!slice_equal(actual_, slice_of(text)))                                                 \
            fail_test("\"%.*s\" != \"%s\"", SLICE_ARGS(actual_), (text));                          \
    } while (0)

/* How many times its usual number of rounds a random test runs: CELLFS_TEST_EFFORT, or 1. */
static inline uint64_t test_effort(void)
{
    const char *effort = getenv("CELLFS_TEST_EFFORT");
    uint64_t times = effort ? strtoull(effort, NULL, 10) : 1;
    return times ? times : 1;
}
