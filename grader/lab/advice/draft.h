/* A launcher for a file that has only kernels. */
#pragma once

#include "grader/lab/build.h"
#include "grader/lab/spec/lab.h"

/* A `solve` to paste, which launches the likeliest kernel with one thread per output. `build` is
 * the file's under -G, made with `options`. The caller frees the result. */
char *draft_launcher(const Lab *lab, const Build *build, const CompileOptions *options);
