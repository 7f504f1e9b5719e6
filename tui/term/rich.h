/* Inked text, one cell per terminal column. Whatever goes in comes out safe to show: control
 * characters are replaced, and outside a UTF-8 locale everything is spelt in ASCII. */
#pragma once

#include "tui/term/ink.h"

typedef struct {
    gunichar c; /* 0 in the second column of a wide character */
    Ink ink;
} Cell;

typedef GArray Rich; /* of Cell */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rich, g_array_unref)

gboolean rich_is_ascii(void);

Rich *rich_new(void);
Rich *rich_of(Ink ink, const char *text);

/* A newline stays as a cell, for doc_wrap. A tab moves on to a multiple of four columns. */
void rich_add(Rich *rich, Ink ink, const char *text);
void rich_addf(Rich *rich, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void rich_repeat(Rich *rich, Ink ink, const char *glyph, int count);
void rich_append(Rich *rich, const Rich *tail);

/* Pads with spaces, or cuts with an ellipsis, to exactly `width` columns. */
void rich_fit(Rich *rich, int width);

/* Adds modifiers or a tag to the cells from column `from` on. */
void rich_mark(Rich *rich, int from, Ink marks);

/* Shows the whole line as the selected one. */
void rich_select(Rich *rich);

/* A gauge `width` columns long. It shows empty only at 0, and full only at 1. */
void rich_bar(Rich *rich, Ink ink, double fraction, int width);

/* The characters alone. The caller owns the result. */
char *rich_text(const Rich *rich);

static inline int rich_width(const Rich *rich)
{
    return (int)rich->len;
}

static inline Cell *rich_cells(const Rich *rich)
{
    return (Cell *)(void *)rich->data;
}

int text_width(const char *text);
