/* Diagrams: the drawings that a lesson asks for with a `draw` block. The block holds only data,
 * such as an index expression or a list of values, and the picture and its captions are computed
 * from that, by the same solver that marks the questions. docs/lessons.md lists the kinds.
 *
 * A diagram is ASCII. Its letters and signs say everything, and its inks only add emphasis. */
#pragma once

#include "base/document/document.h"

enum { DIAGRAM_WIDTH = 72 };

/* Draws the diagram that the JSON object in `text` describes, as a BLOCK_STEPS. Bad data is an
 * error that names the key. The caller owns the result. */
Document *diagram_draw(const char *text, GError **error);
