/* Makes up for differences between NVRTC and nvcc, by compiler options and by small changes to the
 * source that leave every line where it is. */
#pragma once

#include "toolchain/trim.h"

/* The caller owns the result. `with_shapes` also makes -G record the shapes of shared arrays; that
 * can break an odd declaration, so a compile that fails with it must be tried without. */
char *rewrite_source(const Trimmed *trimmed, gboolean with_shapes);

/* Adds the options that the text calls for: its dialect, and the optional parts of our headers. */
void rewrite_add_options(const GArray *tokens, GPtrArray *options);
