/* The kernels beside the class's own that grading has to know: each lab's starter and provided
 * solution, and the work of earlier terms. */
#pragma once

#include "grader/class/marking/batch.h"

typedef struct KnownKernels KnownKernels;

/* Finds those of the labs that the batch has kernels for, and adds them to it. Without
 * `for_comparing`, only the starters that a mark depends on are wanted. A folder of an earlier term
 * that cannot be read is named in `remarks`. The arguments must outlive the result. */
KnownKernels *known_kernels_add(const Plan *plan, Spool *spool, Batch *batch,
                                gboolean for_comparing, GPtrArray *remarks);
void known_kernels_free(KnownKernels *known);

/* The starter that students were given for a lab with partial credit; otherwise NULL. */
const KernelFile *known_starter(const KnownKernels *known, const char *lab);

/* For a run's `known`, once the batch has run. The caller owns the result. */
cJSON *known_kernels_json(const KnownKernels *known);
