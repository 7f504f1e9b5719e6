/* Blanks the declarations that neither `solve` nor a kernel reaches. Reaching goes by name alone,
 * so it can err either way; a compile that fails for that reason corrects it and tries again. */
#pragma once

#include "toolchain/outline.h"

typedef struct Trim Trim;

/* Borrows `text` and its outline. */
Trim *trim_new(const char *text, const Outline *outline);
void trim_free(Trim *trim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trim, trim_free)

/* The text to compile, with every line where it was. The caller owns it. */
char *trim_text(const Trim *trim);

/* Keeps the declarations of a name after all. FALSE if none was blanked as unreached. */
gboolean trim_restore(Trim *trim, const char *name);

/* Blanks the declaration that covers a line, reached or not. FALSE if there is none, or it is
 * `solve`, or a kernel of a file without `solve`. */
gboolean trim_drop(Trim *trim, guint line);

/* Whether trim_drop has blanked a declaration of this name. */
gboolean trim_dropped(const Trim *trim, const char *name);
