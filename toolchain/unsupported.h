/* Tells a learner's mistakes from warptutor's limits: would nvcc have given this error too? In
 * doubt the code counts as unsupported, since that is reviewed and a compile error is a zero. */
#pragma once

#include "toolchain/compile.h"

/* The name that a message says is not declared, or NULL. The caller owns it. */
char *unsupported_missing_name(const char *message);

/* The first error on `line` that is not the learner's, and why; or NULL. The caller owns it. */
char *unsupported_explain(const GPtrArray *diagnostics, guint line, const Unit *unit);
