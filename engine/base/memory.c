#include "engine/base/memory.h"

#include "engine/base/log.h"

#include <string.h>
#include <sysexits.h>
#include <unistd.h>

void memory_exhausted(size_t wanted)
{
    log_error("out of memory asking for %zu bytes; acknowledged writes are kept", wanted);
    _exit(EX_OSERR);
}

void *memory_alloc(size_t size)
{
    void *memory = malloc(size ? size : 1);
    if (!memory)
        memory_exhausted(size);
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        memory_exhausted(count * size);
    return memory;
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    void *resized = reallocarray(memory, count ? count : 1, size ? size : 1);
    if (!resized)
        memory_exhausted(count * size);
    return resized;
}

char *memory_copy(const void *data, size_t size)
{
    char *copy = memory_alloc(size + 1);
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    *capacity = MAX(wanted, *capacity + *capacity / 2 + 4);
    return memory_resize(items, *capacity, size);
}
