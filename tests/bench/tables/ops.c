#include "tests/bench/tables/ops.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { ENOUGH_REQUESTS = 64 * KIB };

Pipeline pipeline_open(Digest *found)
{
    Pipeline pipeline = {.descriptor = open(TABLE "/ops", O_RDWR | O_CLOEXEC), .found = found};
    bench_check(pipeline.descriptor >= 0, "ops: %s", strerror(errno));
    return pipeline;
}

void pipeline_exchange(Pipeline *pipeline)
{
    Buffer *requests = &pipeline->requests;
    Buffer *replies = &pipeline->replies;
    ssize_t len = write(pipeline->descriptor, requests->data, requests->len);
    bench_check(len == (ssize_t)requests->len, "ops: %s", strerror(errno));
    requests->len = 0;
    while ((len = read(pipeline->descriptor, buffer_reserve(replies, MIB), MIB))) {
        bench_check(len > 0, "ops: %s", strerror(errno));
        if (pipeline->found) {
            replies->len += (size_t)len;
            buffer_consume(replies, digest_add_tsv(pipeline->found, buffer_slice(replies)));
        }
    }
}

void pipeline_pump(Pipeline *pipeline)
{
    if (pipeline->requests.len >= ENOUGH_REQUESTS)
        pipeline_exchange(pipeline);
}

void pipeline_close(Pipeline *pipeline)
{
    pipeline_exchange(pipeline);
    close(pipeline->descriptor);
    buffer_free(&pipeline->requests);
    buffer_free(&pipeline->replies);
}
