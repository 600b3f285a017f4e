#include "fs/tables/ops/spool.h"

int spool_spill(Spool *spool)
{
    int result = spool->file ? 0 : store_open_spill(spool->tree->store, &spool->file);
    if (result >= 0)
        result = file_write(spool->file, spool->file_len, buffer_slice(&spool->tail));
    if (result < 0)
        return error_wrap(result, "keeping unread replies");
    spool->file_len += spool->tail.len;
    spool->tail.len = 0;
    tree_charge(spool->tree, &spool->charged, spool->tail.capacity);
    return 0;
}

void spool_rewind(Spool *spool, uint64_t end)
{
    spool->file_len = MIN(spool->file_len, end);
    spool->tail.len = end - spool->file_len;
}

ssize_t spool_read(Spool *spool, char *to, size_t len)
{
    tree_charge(spool->tree, &spool->charged, spool->tail.capacity);
    if (spool->read < spool->file_len) {
        len = MIN(len, spool->file_len - spool->read);
        int result = file_read(spool->file, spool->read, to, len);
        if (result < 0)
            return result;
    } else {
        ReadRequest request = {spool->read - spool->file_len, to, len, false};
        len = (size_t)read_from_slice(&request, buffer_slice(&spool->tail));
    }
    spool->read += len;
    if (spool->read == spool_end(spool)) {
        file_close(spool->file);
        spool->file = NULL;
        spool->read = spool->file_len = spool->tail.len = 0;
    }
    return (ssize_t)len;
}

int spool_drain(Spool *from, Spool *to)
{
    if (!spool_end(to)) {
        Spool empty = *to;
        *to = *from;
        *from = empty;
    }
    Failure failure = {0};
    while (spool_end(from)) {
        ssize_t len = spool_read(from, buffer_reserve(&to->tail, MIB), MIB);
        if (len < 0) {
            from->read = 0;
            spool_rewind(from, 0);
            return (int)len;
        }
        to->tail.len += (size_t)len;
        failure_keep(&failure, spool_settle(to));
    }
    return failure_raise(&failure);
}

void spool_free(Spool *spool)
{
    tree_charge(spool->tree, &spool->charged, 0);
    file_close(spool->file);
    buffer_free(&spool->tail);
}
