/* What the kinds of diagram draw with. Private to course/diagram/. */
#pragma once

#include "base/field.h"
#include "course/diagram/diagram.h"

/* A diagram being drawn, frame by frame and line by line. */
typedef struct {
    Document *steps;
    Document *art; /* the lines of the present frame */
    int column;    /* where the next character goes */
    int width;     /* of the longest line so far */
} Sketch;

/* The inks of what a frame is about, of what it shows beside that, and of what goes wrong. */
enum {
    SKETCH_MAIN = INK_GOOD | INK_BOLD,
    SKETCH_SECOND = INK_WARN | INK_BOLD,
    SKETCH_FAULT = INK_BAD | INK_BOLD,
};

/* Starts a frame. Its caption is as for document_frame. */
void sketch_frame(Sketch *sketch, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends text, in which a newline starts the next line. */
void sketch_put(Sketch *sketch, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void sketch_newline(Sketch *sketch);

/* Appends `glyph` until the line is `column` long. */
void sketch_fill(Sketch *sketch, Ink ink, char glyph, int column);

/* Starts a line with `label`, padded to `width` columns. */
void sketch_label(Sketch *sketch, int width, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A whole number from `low` to `high`. A `fallback` of 0 makes it required. */
int sketch_count(const Field *data, const char *key, int fallback, int low, int high);

/* The columns that `number` takes. */
int sketch_digits(gint64 number);

static inline const char *plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

/* Each kind reads its keys from `data` and, unless that fails, draws its frames.
 *
 *    function  "kind"      its other keys */
#define DIAGRAM_KINDS(X)                       \
    X(grid, "grid", "n block")                 \
    X(lanes, "lanes", "cond threads")          \
    X(sectors, "sectors", "index bytes block") \
    X(banks, "banks", "index block")           \
    X(swizzle, "swizzle", "rows columns")      \
    X(tiles, "tiles", "n tile")                \
    X(fragment, "fragment", "operand")         \
    X(halo, "halo", "n tile radius")           \
    X(tree, "tree", "method values")

#define AS_PROTOTYPE(id, ...) void sketch_##id(Sketch *sketch, const Field *data);
DIAGRAM_KINDS(AS_PROTOTYPE)
#undef AS_PROTOTYPE
