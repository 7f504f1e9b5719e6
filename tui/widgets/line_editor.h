/* One line of typing, with readline's keys, history and paste. */
#pragma once

#include "base/document/rich.h"
#include "tui/term/key.h"

enum { LINE_EDITOR_LIMIT = 500 }; /* characters */

typedef struct LineEditor LineEditor;

LineEditor *line_editor_new(void);
void line_editor_free(LineEditor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineEditor, line_editor_free)

/* Valid UTF-8 without control characters. */
const char *line_editor_text(const LineEditor *editor);
void line_editor_set(LineEditor *editor, const char *text);

/* As line_editor_set, but the text is selected: typing replaces it, moving keeps it. */
void line_editor_offer(LineEditor *editor, const char *text);

/* Whether typing would start a new line: it is empty, or all selected. */
gboolean line_editor_is_fresh(const LineEditor *editor);

/* Adds a line to the history that Up and Down walk. */
void line_editor_remember(LineEditor *editor, const char *text);

/* FALSE if the key is not one of the editor's. What would pass the limit is refused whole. */
gboolean line_editor_key(LineEditor *editor, const Key *key);

/* Whether the key moves or erases. */
gboolean line_editor_binds(const Key *key);

/* Appends at most `width` columns around the cursor; `placeholder` shows while it is empty. */
void line_editor_show(const LineEditor *editor, Rich *line, int width, const char *placeholder);

/* The keys, for help. FALSE past the last. */
gboolean line_editor_describe(gsize index, const char **keys, const char **help);
