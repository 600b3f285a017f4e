/*
 * An open file. It lasts from open(2) to the last close(2) of its descriptors, and its node
 * outlives it. Calls on one handle come one at a time, except for size().
 */
#pragma once

#include "engine/base/slice.h"

#include <fcntl.h>
#include <sys/types.h>

typedef struct Handle Handle;

typedef struct ReadRequest {
    uint64_t offset;
    char *to;
    size_t len;
    bool paged; /* for the page cache (splice, mmap), which takes a short read for the end */
} ReadRequest;

/* All but close() are optional. */
typedef struct HandleOps {
    ssize_t (*read)(Handle *handle, const ReadRequest *request);
    /* Takes all of the bytes, or fails. */
    int (*write)(Handle *handle, uint64_t offset, Slice bytes);
    int (*truncate)(Handle *handle, uint64_t size);
    uint64_t (*size)(Handle *handle);
    /* A descriptor was closed or synced. More may be written afterwards. */
    int (*flush)(Handle *handle);
    /* The last descriptor has gone. No later request is served until this returns. It is skipped
     * if the daemon stops while the file is open. */
    int (*settle)(Handle *handle);
    void (*close)(Handle *handle);
} HandleOps;

struct Handle {
    const HandleOps *ops;
    bool is_stream; /* cannot seek */
};

static inline bool flags_write(int flags)
{
    return (flags & O_ACCMODE) != O_RDONLY;
}

static inline bool flags_read(int flags)
{
    return (flags & O_ACCMODE) != O_WRONLY;
}

/* Answers a read from a file's whole contents. */
static inline ssize_t read_from_slice(const ReadRequest *request, Slice contents)
{
    if (request->offset >= contents.len)
        return 0;
    Slice part = slice_head(slice_skip(contents, request->offset), request->len);
    memcpy(request->to, part.data, part.len);
    return (ssize_t)part.len;
}
