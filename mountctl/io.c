#include "mountctl/io.h"

#include <unistd.h>

ssize_t read_more(int file, Buffer *to, size_t len)
{
    ssize_t got = read(file, buffer_reserve(to, len), len);
    to->len += (size_t)MAX(got, 0);
    return got;
}

bool write_all(int file, Slice bytes)
{
    while (bytes.len) {
        ssize_t written = write(file, bytes.data, bytes.len);
        if (written < 0)
            return false;
        bytes = slice_skip(bytes, (size_t)written);
    }
    return true;
}
