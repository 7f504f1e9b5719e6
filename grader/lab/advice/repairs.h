/* Tests a piece of advice by following it. Each function makes one small change to the PTX of the
 * -G build, which needs no compiler, and runs the result. */
#pragma once

#include "grader/lab/advice/experiment.h"

/* The line with a comparison that is off by one: with that mended, the code is right. Or 0. */
uint32_t repairs_find_comparison(Experiments *experiments);

/* Whether the code is right with the x and y of these special registers exchanged: "ctaid" for
 * blockIdx and gridDim, "tid" for threadIdx and blockDim. */
bool repairs_axes_are_exchanged(Experiments *experiments, const char *special);

/* Whether the code is right if a kernel is given two of its arguments in each other's places. If
 * so, `names` gets the names of those parameters. */
bool repairs_find_exchanged(Experiments *experiments, const SimtFunction *kernel,
                            const char *names[2]);

/* A line before which a __syncthreads() removes a race within a block, or 0. `unchanged` is a run
 * of the -G build on the failing shape. `likely`, unless it is 0, is tried first. */
uint32_t repairs_find_barrier(Experiments *experiments, const Finding *race,
                              const ExperimentResult *unchanged, uint32_t likely);

/* Whether the result is right if shared memory starts as zeros. */
bool repairs_zeros_help(Experiments *experiments);

/* Whether the code is right if each wait for asynchronous copies waits for them all. */
bool repairs_full_wait_helps(Experiments *experiments);
