#include "mountctl/io.h"

#include "engine/base/error.h"

#include <fcntl.h>
#include <glib.h>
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

int file_slurp(const char *directory, const char *name, Buffer *contents)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t len = file;
    while (len >= 0 && (len = read_more(file, contents, 64 * KIB)) > 0)
        continue;
    int code = errno;
    if (file >= 0)
        close(file);
    errno = code;
    return len < 0 ? error_from_errno("%s", path) : 0;
}
