/* A line of styled text, with one cell for each terminal column. Whatever goes in comes out safe to
 * show: control characters are replaced, and outside a UTF-8 locale everything is spelt in ASCII.
 */
#pragma once

#include <glib.h>

/* An ink says what a piece of text means. Each front end chooses the colours. */
enum {
    INK_PLAIN,
    INK_FAINT,
    INK_ACCENT,
    INK_GOOD,
    INK_BAD,
    INK_WARN,
    INK_CODE,
    INK_KEYWORD,
    INK_NUMBER,
    INK_COUNT
};

enum {
    INK_COLOUR_MASK = 0xf,
    INK_BOLD = 1 << 4,
    INK_ITALIC = 1 << 5,
    INK_UNDERLINE = 1 << 6,
    INK_REVERSE = 1 << 7,
    INK_UNBROKEN = 1 << 8, /* a line breaks at these spaces only if it must */
    INK_CURSOR = 1 << 9,   /* the terminal's cursor stands here */
    INK_TAG_SHIFT = 10,
};

/* One of the inks, or-ed with any modifiers and a tag. */
typedef guint32 Ink;

/* A tag, from 1, tells a view what the mouse has clicked. */
#define INK_TAG(tag) ((Ink)(tag) << INK_TAG_SHIFT)
#define TAG_OF(ink) ((int)((ink) >> INK_TAG_SHIFT))

typedef struct {
    gunichar c; /* 0 in the second column of a wide character */
    Ink ink;
} Cell;

typedef GArray Rich; /* of Cell */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rich, g_array_unref)

gboolean rich_is_ascii(void);

Rich *rich_new(void);
Rich *rich_of(Ink ink, const char *text);

/* A newline stays as a cell, which page_wrap breaks at. A tab moves on to a multiple of four
 * columns. */
void rich_add(Rich *rich, Ink ink, const char *text);
void rich_addf(Rich *rich, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void rich_repeat(Rich *rich, Ink ink, const char *glyph, int count);
void rich_append(Rich *rich, const Rich *tail);

/* The same as rich_add for text that goes to a file or a pipe: every character is kept, whatever
 * the locale. */
void rich_add_exact(Rich *rich, Ink ink, const char *text);

/* Pads with spaces, or cuts with an ellipsis, to exactly `width` columns. */
void rich_fit(Rich *rich, int width);

/* Adds modifiers or a tag to the cells from column `from` on. */
void rich_mark(Rich *rich, int from, Ink marks);

/* Shows the whole line as the selected one. */
void rich_select(Rich *rich);

/* A gauge `width` columns long. It shows empty only at 0, and full only at 1. */
void rich_bar(Rich *rich, Ink ink, double fraction, int width);

/* The width without any spaces at the end. */
int rich_end(const Rich *rich);

static inline int rich_width(const Rich *rich)
{
    return (int)rich->len;
}

static inline Cell *rich_cells(const Rich *rich)
{
    return (Cell *)(void *)rich->data;
}

static inline void cell_write(Cell cell, GString *text)
{
    if (cell.c >= 0x80)
        g_string_append_unichar(text, cell.c);
    else if (cell.c)
        g_string_append_c(text, (char)cell.c);
}

int text_width(const char *text);
