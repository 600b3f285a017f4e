#include "engine/base/arena.h"

#include "engine/base/buffer.h"

struct ArenaPage {
    ArenaPage *next;
    size_t size;
    char data[];
};

void arena_grow(Arena *arena, size_t size)
{
    size = MAX(size, MIN(MAX(2 * arena->bytes, 4 * KIB), MIB));
    ArenaPage *page = memory_alloc(sizeof *page + size);
    page->next = arena->pages;
    page->size = size;
    *arena = (Arena){page, page->data, size, arena->bytes + size};
}

Slice arena_copy(Arena *arena, Slice bytes)
{
    char *copy = arena_alloc(arena, bytes.len);
    return slice_between(copy, bytes_copy(copy, bytes));
}

static void free_pages(ArenaPage *page)
{
    while (page) {
        ArenaPage *next = page->next;
        free(page);
        page = next;
    }
}

void arena_reset(Arena *arena)
{
    ArenaPage *page = arena->pages;
    if (!page)
        return;
    free_pages(page->next);
    page->next = NULL;
    *arena = (Arena){page, page->data, page->size, page->size};
}

void arena_free(Arena *arena)
{
    free_pages(arena->pages);
    *arena = (Arena){0};
}
