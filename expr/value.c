/* Values, and the arena that holds them. */
#include "expr/expr.h"

#include <math.h>
#include <stddef.h>

enum { CHUNK_BYTES = 960 };

struct ExprChunk {
    struct ExprChunk *next;
    gsize used, size;
    max_align_t data[];
};

void *expr_arena_alloc(ExprArena *arena, gsize bytes)
{
    bytes = (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    struct ExprChunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < bytes) {
        const gsize size = MAX(bytes, CHUNK_BYTES);
        chunk = g_malloc(sizeof *chunk + size);
        *chunk = (struct ExprChunk){ .next = arena->chunks, .size = size };
        arena->chunks = chunk;
    }
    chunk->used += bytes;
    return (char *)chunk->data + chunk->used - bytes;
}

void expr_arena_clear(ExprArena *arena)
{
    while (arena->chunks) {
        struct ExprChunk *next = arena->chunks->next;
        g_free(arena->chunks);
        arena->chunks = next;
    }
}

gboolean expr_value_equal(ExprValue a, ExprValue b)
{
    if (a.kind != b.kind)
        return FALSE;
    if (a.kind == EXPR_TEXT)
        return g_str_equal(a.text, b.text);
    if (a.kind == EXPR_NUMBER)
        return fabs(a.number - b.number) <= 1e-12 * MAX(fabs(a.number), fabs(b.number));
    for (guint i = 0; i < MIN(a.count, b.count); i++)
        if (!expr_value_equal(a.items[i], b.items[i]))
            return FALSE;
    return a.count == b.count;
}

static void append_value(GString *out, ExprValue value)
{
    if (value.kind == EXPR_TEXT)
        g_string_append(out, value.text);
    else if (value.kind != EXPR_NUMBER)
        for (guint i = 0; i < value.count; i++) {
            g_string_append(out, i ? ", " : "");
            append_value(out, value.items[i]);
        }
    else if (fabs(value.number) < 1e18 && value.number == rint(value.number))
        g_string_append_printf(out, "%" G_GINT64_FORMAT, (gint64)value.number);
    else
        g_string_append_printf(out, "%.12g", value.number);
}

char *expr_value_format(ExprValue value)
{
    GString *out = g_string_new(NULL);
    append_value(out, value);
    return g_string_free(out, FALSE);
}
