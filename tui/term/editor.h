/* The learner's own text editor. */
#pragma once

#include <glib.h>

/* Runs $VISUAL, else $EDITOR, else a common editor that is installed, on this terminal, and waits.
 * `line` is passed to the editors known to take one. Fails if the editor does. */
gboolean editor_run(const char *path, guint line, GError **error);
