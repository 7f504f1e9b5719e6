#include "base/arena.h"

#include <stddef.h>
#include <string.h>

/* Chunks double in size, so a small arena stays small and a large one allocates seldom. */
enum { FIRST_CHUNK_BYTES = 960, LARGEST_CHUNK_BYTES = 32 << 10 };

struct ArenaChunk {
    struct ArenaChunk *next;
    gsize used, size;
    max_align_t data[];
};

struct ArenaOwned {
    struct ArenaOwned *next;
    gpointer object;
    GDestroyNotify destroy;
};

void arena_clear(Arena *arena)
{
    for (; arena->owned; arena->owned = arena->owned->next)
        g_clear_pointer(&arena->owned->object, arena->owned->destroy);
    while (arena->chunks) {
        struct ArenaChunk *next = arena->chunks->next;
        g_free(arena->chunks);
        arena->chunks = next;
    }
}

void *arena_alloc(Arena *arena, gsize bytes)
{
    bytes = (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    struct ArenaChunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < bytes) {
        const gsize usual = chunk ? MIN(2 * chunk->size, LARGEST_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
        const gsize size = MAX(bytes, usual);
        chunk = g_malloc(sizeof *chunk + size);
        *chunk = (struct ArenaChunk){ .next = arena->chunks, .size = size };
        arena->chunks = chunk;
    }
    chunk->used += bytes;
    return (char *)chunk->data + chunk->used - bytes;
}

void *arena_zeroed(Arena *arena, gsize bytes)
{
    return memset(arena_alloc(arena, MAX(bytes, 1)), 0, bytes);
}

void *arena_copy(Arena *arena, const void *data, gsize bytes)
{
    return bytes ? memcpy(arena_alloc(arena, bytes), data, bytes) : NULL;
}

char *arena_string(Arena *arena, const char *text, gsize length)
{
    return memcpy(arena_zeroed(arena, length + 1), text, length);
}

char *arena_text(Arena *arena, const char *text)
{
    return arena_string(arena, text, strlen(text));
}

gpointer arena_own(Arena *arena, gpointer object, GDestroyNotify destroy)
{
    struct ArenaOwned *owned = arena_alloc(arena, sizeof *owned);
    *owned = (struct ArenaOwned){ arena->owned, object, destroy };
    arena->owned = owned;
    return object;
}
