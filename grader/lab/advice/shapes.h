/* Finds the kernels that are right for a problem other than the lab's: with the arguments in
 * another order, or only on square or divisible sizes. Each is established by running it so. */
#pragma once

#include "grader/lab/advice/experiment.h"

typedef struct {
    char *sentence;       /* what was established; NULL if nothing was */
    bool is_reordered;    /* the code is right as it is, for other arguments */
    bool needs_multiples; /* it fails on `ragged`, and is right on the next divisible shape */
    Shape ragged, rounded_up;
} ShapeLimit;

/* The caller frees the sentence. */
ShapeLimit shapes_find_limit(Experiments *experiments);
