/* The sandbox that a compile worker enters before it reads a learner's code, and cannot leave. */
#pragma once

#include <glib.h>

/* Lets this process map `bytes` more than it has now, and run for `seconds` more of CPU time. */
void sandbox_limit(gsize bytes, guint seconds);

/* Leaves this process only its open descriptors, its memory and the clock. Every other system call
 * fails as if no file existed. */
gboolean sandbox_enter(GError **error);
