/*
 * Allocation, and growable arrays.
 *
 * Allocation does not fail: when the system refuses, the process says so and exits. Every
 * acknowledged write is in the log by then, so this is the same event as kill -9, and it spares
 * all callers an error path that could not be tested well.
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* The structure that holds `*pointer` as its `member`: how an implementation finds itself. */
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* All of these are released with free(). */
__attribute__((malloc, returns_nonnull)) void *memory_alloc(size_t size);
__attribute__((malloc, returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t count, size_t size);

/* A copy with a NUL after it. */
__attribute__((malloc, returns_nonnull)) char *memory_copy(const void *data, size_t size);

_Noreturn void memory_exhausted(size_t wanted);

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed((count), sizeof(type)))

/* A growable array; all zeroes is an empty one. The macros evaluate `vector` more than once. */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

__attribute__((returns_nonnull)) void *vector_grow(void *items, size_t *capacity, size_t wanted,
                                                   size_t size);

#define vector_reserve(vector, wanted)                                                             \
    do {                                                                                           \
        size_t capacity_ = (vector)->capacity;                                                     \
        if ((wanted) > capacity_ || !(vector)->items) {                                            \
            (vector)->items =                                                                      \
                vector_grow((vector)->items, &capacity_, (wanted), sizeof(*(vector)->items));      \
            (vector)->capacity = capacity_;                                                        \
        }                                                                                          \
    } while (0)

#define vector_push(vector, ...)                                                                   \
    do {                                                                                           \
        vector_reserve((vector), (vector)->count + 1);                                             \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                          \
        (vector)->count++;                                                                         \
    } while (0)

/* Makes room at `index` and puts the item there. */
#define vector_insert(vector, index, ...)                                                          \
    do {                                                                                           \
        vector_reserve((vector), (vector)->count + 1);                                             \
        memmove((vector)->items + (index) + 1, (vector)->items + (index),                          \
                ((vector)->count - (index)) * sizeof(*(vector)->items));                           \
        (vector)->items[index] = (__VA_ARGS__);                                                    \
        (vector)->count++;                                                                         \
    } while (0)

#define vector_remove(vector, index)                                                               \
    do {                                                                                           \
        (vector)->count--;                                                                         \
        memmove((vector)->items + (index), (vector)->items + (index) + 1,                          \
                ((vector)->count - (index)) * sizeof(*(vector)->items));                           \
    } while (0)

#define vector_sort(vector, compare)                                                               \
    do {                                                                                           \
        if ((vector)->count > 1)                                                                   \
            qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), (compare));          \
    } while (0)

#define vector_free(vector)                                                                        \
    do {                                                                                           \
        free((vector)->items);                                                                     \
        (vector)->items = NULL;                                                                    \
        (vector)->count = (vector)->capacity = 0;                                                  \
    } while (0)
