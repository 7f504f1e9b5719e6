/* A launcher for a file that has only kernels. */
#pragma once

#include "grader/lab/spec/lab.h"
#include "toolchain/source.h"

/* A `solve` to paste, which launches the likeliest kernel with one thread per output. The caller
 * frees it. */
char *draft_launcher(const Lab *lab, const CudaSource *source);
