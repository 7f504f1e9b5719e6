/* Fits trimmed source to NVRTC, by small changes that leave every line where it is and by options.
 */
#pragma once

#include <glib.h>

/* The caller owns the result. `with_shapes` also makes -G record the shapes of shared arrays; that
 * can break an odd declaration, so a compile that fails with it must be tried without. */
char *rewrite_source(const char *text, gboolean with_shapes);

/* Adds the options that the text calls for: its dialect, and the optional parts of our headers. */
void rewrite_add_options(const char *text, GPtrArray *options);
