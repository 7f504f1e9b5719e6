/* One compile of a file, started early and waited for when it is first needed. */
#pragma once

#include "simt/simt.h"
#include "toolchain/compile.h"

/* Start it as { 0 }. */
typedef struct {
    CompileJob *job;
    CompileResult *result;
    SimtProgram *program; /* NULL unless the compile gave PTX that we can read */
    GError *load_error;   /* why we cannot */
} Build;

void build_start(Build *build, const CudaSource *source, const CompileOptions *options);
void build_clear(Build *build);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

/* Waits, the first time. FALSE if there is no result: our own failure, or a cancelled compile. */
gboolean build_finish(Build *build, GError **error);

/* For SimtOptions.registers_of, with a finished build that ran ptxas as its data. */
uint32_t build_registers(const SimtFunction *kernel, void *build);

/* Adds the errors that stopped a finished build; none if nothing did. */
void build_add_errors(const Build *build, GPtrArray *findings);

/* Sets CHECK_ERROR_CANCELLED and returns TRUE if the flag, which may be NULL, is set. */
gboolean was_cancelled(const gint *cancel, GError **error);
