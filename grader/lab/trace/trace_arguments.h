/* A kernel's arguments, from the words of a command line. */
#pragma once

#include "simt/simt.h"

/* Adds the buffers that `words` ask for to `run`. Returns an array that owns each parameter's
 * bytes, as simt_run_launch takes them. The kernel must have been compiled with -G. */
GPtrArray *trace_arguments_make(SimtRun *run, const SimtFunction *kernel, const char *const *words,
                                uint64_t max_bytes, GError **error);
