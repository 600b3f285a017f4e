/* Many small allocations that are released together. All zeroes is an empty arena. */
#pragma once

#include "engine/base/memory.h"
#include "engine/base/slice.h"

typedef struct ArenaPage ArenaPage;

typedef struct Arena {
    ArenaPage *pages; /* the newest first */
    char *at;
    size_t left;
    size_t bytes; /* taken from the system */
} Arena;

void arena_grow(Arena *arena, size_t size);

/* Not zeroed; aligned to 8 bytes. */
__attribute__((returns_nonnull)) static inline void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > arena->left || !arena->at)
        arena_grow(arena, size);
    char *memory = arena->at;
    arena->at += size;
    arena->left -= size;
    return memory;
}

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), sizeof(type) * (count)))

Slice arena_copy(Arena *arena, Slice bytes);

/* Releases every allocation, but keeps the newest page for the next ones. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
