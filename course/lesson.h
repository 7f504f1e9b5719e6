/* A lesson as a document: its Markdown, with each `draw` block turned into a diagram. */
#pragma once

#include "base/document/document.h"
#include "course/course.h"

/* Appends the lesson in `text`. A diagram that cannot be drawn leaves a note of why in its place.
 */
void lesson_write(Document *document, const char *text);

/* Checks the drawings in `text`, which is the file at `path`. Appends a string that starts with the
 * file and the line: to `problems` for each that cannot be drawn, and to `advice` for each that is
 * too wide for a screen of 80 columns. */
void lesson_check(const char *path, const char *text, GPtrArray *problems, GPtrArray *advice);
