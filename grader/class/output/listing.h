/* A student's source with its findings and comments in place, for feedback, the report and review.
 *
 * A kernel is given as in a Record's `labs`. Each of its `notes` has a `line` (0 for the whole
 * file), a `label` (a verdict, "warning" or "comment") and a `text`. */
#pragma once

#include "base/document/document.h"
#include "base/json.h"

void listing_add_note(cJSON *kernel, guint line, const char *label, const char *text);

typedef struct {
    gboolean has_notes;     /* each is shown under its line */
    gboolean on_screen;     /* a long line then goes on beside its number, not under it */
    Ink note_marks;         /* modifiers or a tag for those that have one */
    GHashTable *emphasised; /* a set of lines, as pointers; or NULL */
} ListingStyle;

/* Appends the numbered lines. Of a very long file, only those near a note or an emphasised line are
 * shown. */
void listing_write(Document *document, const cJSON *kernel, ListingStyle style);
