/* Reads what NVRTC and ptxas print. */
#pragma once

#include "toolchain/compile.h"

/* An empty list of CompileDiagnostic, and a way to add to it. The message is made printable. */
GPtrArray *diagnostics_new(void);
void diagnostics_add(GPtrArray *diagnostics, gboolean is_error, guint line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The errors, and the warnings about the learner's own lines. `ptx` places those of ptxas. */
GPtrArray *log_diagnostics(const char *log, const char *ptx);

/* KernelResources, from the lines of --ptxas-options=-v. */
GPtrArray *log_kernels(const char *log);

/* "NVRTC 13.0.88" from the banner of PTX, or NULL. */
char *log_compiler_name(const char *ptx);
