/* A scrolling window onto a page. */
#pragma once

#include "base/document/page.h"
#include "tui/term/canvas.h"

/* Starts zeroed. */
typedef struct {
    Page *page;
    Rect area; /* the last column is the scroll bar's */
    int top;
} Pane;

enum { PANE_BAR_WIDTH = 2 };

void pane_clear(Pane *pane);

/* Replaces the page with an empty one for `area`, keeping the scroll position. */
Page *pane_begin(Pane *pane, Rect area);

/* The same with a page that is kept elsewhere too. */
void pane_share(Pane *pane, Rect area, const Page *page);

void pane_scroll(Pane *pane, int rows);

/* Scrolls as little as will show the rows `first` to `last`, or failing that `first`. */
void pane_reveal(Pane *pane, int first, int last);

/* The first row shown. */
int pane_top(const Pane *pane);
gboolean pane_has_more(const Pane *pane);

void pane_draw(const Pane *pane, Canvas canvas);
