/* A lesson on a screen. It remembers which step each of its drawings shows, and has its glossary
 * terms marked. The reader, the map's preview and the question screen each show one in a pane. */
#pragma once

#include "course/library.h"
#include "tui/widgets/pane.h"

/* Each of these is a bit of a tag. The bits below them number the drawing or the entry. */
enum { TAG_DRAWING = 1 << 18, TAG_MATCH = 1 << 19, TAG_TERM = 1 << 20 };

typedef struct Reading Reading;

/* `text` is a lesson's Markdown. The caller owns the result. */
Reading *reading_new(Library *library, const char *text);
void reading_free(Reading *reading);

/* Lays it out at the end of the pane's page, and scrolls to a match that has not been shown yet. */
void reading_add(Reading *reading, Pane *pane);

/* Highlights the words of `query`, and aims at `passage`, which is a SearchHit's. */
void reading_find(Reading *reading, const char *query, const char *passage);

/* Highlights a term where it first occurs, and aims at that place. */
void reading_find_term(Reading *reading, const GlossaryEntry *entry);

/* Whether any drawing has more than one step, and whether such a drawing is in view. */
gboolean reading_has_steps(const Reading *reading);
gboolean reading_shows_steps(const Reading *reading, const Pane *pane);

/* Moves the drawing in view a step on (1) or back (-1). With none in view, scrolls to the next
 * drawing in that direction. */
void reading_step(Reading *reading, Pane *pane, int direction);

/* Steps the drawing that has this tag, if it is a drawing's. */
void reading_click(Reading *reading, int tag);

/* Marks the glossary's terms in any other document. */
void reading_mark_terms(Library *library, Document *document);

/* The index of the glossary entry that a tag stands for, or -1. */
int tag_term(int tag);
