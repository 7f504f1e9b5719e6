/* Which side may call or touch what. NVRTC compiles the host's code as device code, so it lets a
 * kernel call a host function or read a host variable, and lets `solve` call a __device__ function.
 * nvcc refuses these. We find them by following the calls in the -G build, where every instruction
 * says which side's code it came from (see rewrite.h). */
#pragma once

#include "toolchain/compile.h"

/* Adds an error to a successful -G compile for each such use, and sets its outcome. `is_kept` is
 * from trim_choose. */
void sides_check(const Unit *unit, const bool *is_kept, CompileResult *result);
