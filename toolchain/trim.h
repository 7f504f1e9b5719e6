/* Leaves out the top-level declarations that neither `solve` nor a kernel uses, such as `main`,
 * because NVRTC cannot compile most host code. Uses are found by name alone, so too much or too
 * little may be kept. When a compile fails for that reason, the choice is corrected and it is tried
 * again. */
#pragma once

#include "toolchain/outline.h"

typedef struct Trim Trim;

/* Borrows the outline. */
Trim *trim_new(const Outline *outline);
void trim_free(Trim *trim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trim, trim_free)

/* For each of the outline's tokens, whether to compile it. The caller owns the array. Kernels lose
 * their statements unless `with_kernel_bodies`. */
bool *trim_choose(const Trim *trim, gboolean with_kernel_bodies);

/* Keeps the declarations of a name after all. FALSE if none was left out as unused. */
gboolean trim_restore(Trim *trim, const char *name);

/* Leaves out the declaration that covers a line, used or not. FALSE if there is none, or it is
 * `solve`, or the last kernel of a file without `solve`. Unless `is_unsupported` it must also be
 * host code whose absence the compiler would notice, so that no real mistake is hidden. */
gboolean trim_drop(Trim *trim, guint line, gboolean is_unsupported);

/* Whether trim_drop has left out a declaration of this name. */
gboolean trim_dropped(const Trim *trim, const char *name);
