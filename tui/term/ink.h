/* How a cell looks, by meaning rather than by colour. */
#pragma once

#include <glib.h>

/* The 256-colour shades are of middle lightness, so that each reads on black and on white. */
/*    id      256  8        without colour */
#define INKS(X)                            \
    X(PLAIN, -1, -1, A_NORMAL)             \
    X(FAINT, 244, -1, A_DIM)               \
    X(ACCENT, 32, COLOR_CYAN, A_BOLD)      \
    X(GOOD, 29, COLOR_GREEN, A_BOLD)       \
    X(BAD, 167, COLOR_RED, A_BOLD)         \
    X(WARN, 166, COLOR_MAGENTA, A_BOLD)    \
    X(CODE, 30, COLOR_CYAN, A_NORMAL)      \
    X(KEYWORD, 134, COLOR_MAGENTA, A_BOLD) \
    X(NUMBER, 130, COLOR_RED, A_NORMAL)

#define AS_ENUM(id, ...) INK_##id,
enum { INKS(AS_ENUM) INK_COUNT };
#undef AS_ENUM

enum {
    INK_COLOUR_MASK = 0xf,
    INK_BOLD = 1 << 4,
    INK_ITALIC = 1 << 5,
    INK_UNDERLINE = 1 << 6,
    INK_REVERSE = 1 << 7,
    INK_CURSOR = 1 << 8, /* the terminal's cursor stands here */
    INK_TAG_SHIFT = 9,
};

/* One of the inks, or-ed with any modifiers and a tag. */
typedef guint32 Ink;

/* A tag, from 1, tells a view what the mouse has clicked. */
#define INK_TAG(tag) ((Ink)(tag) << INK_TAG_SHIFT)
#define TAG_OF(ink) ((int)((ink) >> INK_TAG_SHIFT))
