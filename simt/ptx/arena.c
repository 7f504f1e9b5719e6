#include "simt/ptx/arena.h"

#include <string.h>

enum { BLOCK_SIZE = 32 * 1024, ALIGNMENT = 8 };

void *arena_alloc(Arena *arena, gsize size)
{
    size = (size + ALIGNMENT - 1) & ~(gsize)(ALIGNMENT - 1);
    if (size > arena->left || !arena->next) {
        arena->left = MAX(size, BLOCK_SIZE);
        arena->next = g_malloc0(arena->left);
        arena->blocks = g_slist_prepend(arena->blocks, arena->next);
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *arena_copy(Arena *arena, const void *data, gsize size)
{
    return size ? memcpy(arena_alloc(arena, size), data, size) : NULL;
}

char *arena_string(Arena *arena, const char *text, gsize length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

void arena_clear(Arena *arena)
{
    g_slist_free_full(arena->blocks, g_free);
}
