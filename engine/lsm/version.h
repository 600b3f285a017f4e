/* The version that every file of a store is stamped with. docs/format.md describes it. */
#pragma once

#include "engine/base/error.h"

enum { FORMAT_VERSION = 1 };

/* Call it once a checksum has vouched for `version`. */
static inline int format_check_version(const char *file, uint32_t version)
{
    if (version == FORMAT_VERSION)
        return 0;
    return error_set(ENOTSUP,
                     "%s has format version %u, and this cellfs reads version %d; upgrade it", file,
                     version, FORMAT_VERSION);
}
