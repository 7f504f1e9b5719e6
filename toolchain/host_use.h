/* Everything is compiled as device code here, so a kernel can call a function that lacks
 * __device__. nvcc refuses that, and the learner should hear of it. */
#pragma once

#include "toolchain/outline.h"

/* Adds a warning for the first such call of each function. */
void host_use_warn(const Outline *outline, GPtrArray *diagnostics);
