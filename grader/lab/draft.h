/* A launcher for a file that has only kernels. */
#pragma once

#include "grader/cuda/source.h"
#include "grader/lab/lab.h"

/* A `solve` to paste, which launches the likeliest kernel with one thread per output. The caller
 * frees it. */
char *draft_launcher(const Lab *lab, const CudaSource *source);
