/* Figures: the drawings that a lesson asks for with a `draw` block. The block holds only data, such
 * as an index expression or a list of values, and the picture and its captions are computed from
 * that, by the same solver that marks the questions. docs/lessons.md lists the kinds.
 *
 * A figure is ASCII. Its letters and signs say everything, and its inks only add emphasis. */
#pragma once

#include "base/document/document.h"

enum { FIGURE_WIDTH = 72 };

/* Draws the figure that the JSON object in `text` describes, as a BLOCK_STEPS. Bad data is an error
 * that names the key. The caller owns the result. */
Document *figure_draw(const char *text, GError **error);
