/* answers/ works out the right answers to paper-and-pencil questions about GPUs. Each model has
 * a header of its own: occupancy.h, divergence.h, barrier.h, access.h (coalescing and bank
 * conflicts) and roofline.h, over the table of GPUs in device.h. `warptutor solve` calls them
 * directly. Exercises call them through the functions here, so that no answer is stored as a
 * number. */
#pragma once

#include "expr/function.h"

/* For expr_compile. Most of them return a record; docs/expressions.md lists the fields. */
extern const Function solver_functions[];
