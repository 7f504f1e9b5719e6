/* Blanks the top-level declarations that neither `solve` nor a kernel uses, such as `main`, because
 * NVRTC cannot compile most host code. Uses are found by name alone, so too much or too little may
 * be kept. When a compile fails for that reason, the choice is corrected and it is tried again. */
#pragma once

#include "toolchain/outline.h"

typedef struct Trim Trim;

/* Borrows `text` and its outline. */
Trim *trim_new(const char *text, const Outline *outline);
void trim_free(Trim *trim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trim, trim_free)

/* The text to compile, with every line where it was, and the tokens that are left in it. */
typedef struct {
    char *text;
    GArray *tokens;
} Trimmed;

Trimmed trim_apply(const Trim *trim);
void trimmed_clear(Trimmed *trimmed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trimmed, trimmed_clear)

/* Keeps the declarations of a name after all. FALSE if none was blanked as unreached. */
gboolean trim_restore(Trim *trim, const char *name);

/* Blanks the declaration that covers a line, reached or not. FALSE if there is none, or it is
 * `solve`, or a kernel of a file without `solve`. */
gboolean trim_drop(Trim *trim, guint line);

/* Whether trim_drop has blanked a declaration of this name. */
gboolean trim_dropped(const Trim *trim, const char *name);
