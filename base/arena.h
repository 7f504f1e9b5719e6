/* Memory for many small things that all end at the same moment. */
#pragma once

#include <glib.h>

/* Start it as { 0 }. */
typedef struct {
    struct ArenaChunk *chunks;
    struct ArenaOwned *owned;
} Arena;

/* Releases everything, and leaves the arena ready for use again. */
void arena_clear(Arena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_clear)

/* Uninitialised memory, and zeroed memory. */
void *arena_alloc(Arena *arena, gsize bytes);
void *arena_zeroed(Arena *arena, gsize bytes);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (count)))

/* Copies: of bytes (NULL for none), of the first `length` characters, and of a whole string. */
void *arena_copy(Arena *arena, const void *data, gsize bytes);
char *arena_string(Arena *arena, const char *text, gsize length);
char *arena_text(Arena *arena, const char *text);

/* Takes `object`, which may be NULL, to pass to `destroy` when the arena is cleared. Returns it. */
gpointer arena_own(Arena *arena, gpointer object, GDestroyNotify destroy);
