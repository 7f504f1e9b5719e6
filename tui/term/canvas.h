/* A rectangle of cells to draw on. Whatever falls outside it is dropped. */
#pragma once

#include "base/document/rich.h"

typedef struct {
    int x, y, width, height;
} Rect;

gboolean rect_holds(Rect rect, int x, int y);

/* A window onto cells that someone else owns; passed by value. */
typedef struct {
    Cell *cells;
    int stride, width, height;
} Canvas;

/* A blank canvas that owns its cells. */
Canvas canvas_new(int width, int height);
void canvas_clear(Canvas *canvas);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Canvas, canvas_clear)

Canvas canvas_part(Canvas canvas, Rect rect);

/* NULL outside the canvas. */
Cell *canvas_at(Canvas canvas, int x, int y);

/* Each returns the column after what it drew. */
int canvas_rich(Canvas canvas, int x, int y, const Rich *rich);
int canvas_text(Canvas canvas, int x, int y, Ink ink, const char *format, ...) G_GNUC_PRINTF(5, 6);

void canvas_fill(Canvas canvas, Rect rect, Ink ink, const char *glyph);

/* A line across row `y`, with a title that may be NULL. */
void canvas_rule(Canvas canvas, int y, const char *title);

/* Blanks `rect` and draws a titled border just inside it. */
void canvas_box(Canvas canvas, Rect rect, const char *title);

/* Takes away the tags and the cursor, and with `fade` turns everything faint. */
void canvas_mute(Canvas canvas, gboolean fade);
