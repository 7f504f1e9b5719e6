/* A scrolling window onto a doc. */
#pragma once

#include "tui/term/canvas.h"
#include "tui/widgets/doc.h"

/* Starts zeroed. */
typedef struct {
    Doc *doc;
    Rect area; /* the last column is the scroll bar's */
    int top;
} Pane;

enum { PANE_BAR_WIDTH = 2 };

void pane_clear(Pane *pane);

/* Replaces the doc with an empty one for `area`, keeping the scroll position. */
Doc *pane_begin(Pane *pane, Rect area);

/* The same with a doc that is kept elsewhere too. */
void pane_share(Pane *pane, Rect area, const Doc *doc);

void pane_scroll(Pane *pane, int rows);

/* Scrolls as little as will show the rows `first` to `last`, or failing that `first`. */
void pane_reveal(Pane *pane, int first, int last);

/* The first row shown. */
int pane_top(const Pane *pane);
gboolean pane_has_more(const Pane *pane);

void pane_draw(const Pane *pane, Canvas canvas);
