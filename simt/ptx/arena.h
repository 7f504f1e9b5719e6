/* Zeroed memory that is freed all at once. Start from { 0 }. */
#pragma once

#include <glib.h>

typedef struct {
    GSList *blocks;
    char *next;
    gsize left;
} Arena;

void *arena_alloc(Arena *arena, gsize size);
void *arena_copy(Arena *arena, const void *data, gsize size);
char *arena_string(Arena *arena, const char *text, gsize length);
void arena_clear(Arena *arena);
