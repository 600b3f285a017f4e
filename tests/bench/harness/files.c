#include "tests/bench/harness/files.h"

#include "tests/bench/harness/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READ_SIZE = 128 * KIB };

static int open_to_read(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bench_check(descriptor >= 0, "%s: %s", path, strerror(errno));
    return descriptor;
}

static size_t read_some(int descriptor, char *to, const char *path)
{
    ssize_t len = read(descriptor, to, READ_SIZE);
    bench_check(len >= 0, "%s: %s", path, strerror(errno));
    return (size_t)len;
}

void file_read(const char *path, Buffer *out)
{
    int descriptor = open_to_read(path);
    for (size_t len; (len = read_some(descriptor, buffer_reserve(out, READ_SIZE), path));)
        out->len += len;
    close(descriptor);
}

size_t file_drain(const char *path)
{
    static _Alignas(4096) char discarded[READ_SIZE];
    int descriptor = open_to_read(path);
    size_t total = 0;
    for (size_t len; (len = read_some(descriptor, discarded, path));)
        total += len;
    close(descriptor);
    return total;
}

FILE *file_create(const char *path)
{
    FILE *file = fopen(path, "we");
    bench_check(file, "%s: %s", path, strerror(errno));
    return file;
}

void file_finish(FILE *file)
{
    bench_check(fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0 && fclose(file) == 0,
                "writing generated data: %s", strerror(errno));
}

Slice file_map(const char *path)
{
    int descriptor = open_to_read(path);
    size_t len = (size_t)lseek(descriptor, 0, SEEK_END);
    void *data = len ? mmap(NULL, len, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0) : NULL;
    bench_check(data != MAP_FAILED, "%s: %s", path, strerror(errno));
    close(descriptor);
    return (Slice){data, len};
}

void file_unmap(Slice contents)
{
    munmap((void *)contents.data, contents.len);
}

double file_tree_bytes(const char *paths)
{
    Text total = process_output(TEXT(
        "find %s -type f -printf '%%s\\n' | awk '{n += $1} END {printf \"%%.0f\", n}'", paths));
    return strtod(total.text, NULL);
}
