/* Two axes with ticks, and lines and marks in their units. */
#pragma once

#include "tui/term/canvas.h"

typedef struct {
    double low, high;
    double step; /* between ticks; 0 for a logarithmic axis, with ticks at powers of ten */
    const char *title;
} Axis;

typedef struct {
    Canvas field; /* inside the axes */
    Axis x, y;
} Plot;

/* Draws the axes on `canvas`, whose first row takes the y title and last two the x ticks and title.
 */
Plot plot_begin(Canvas canvas, Axis x, Axis y);

void plot_line(const Plot *plot, double x0, double y0, double x1, double y1, Ink ink);

/* A dotted line from the x axis up to the point. */
void plot_drop(const Plot *plot, double x, double y);

/* A glyph at the point, pulled inside the axes if need be. Its label, which may be NULL, goes in
 * the nearest free space, if there is any. */
void plot_mark(const Plot *plot, double x, double y, Ink ink, const char *glyph, const char *label);
