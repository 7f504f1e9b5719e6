/* Lines up the warps of a traced block, which really run one after another, so that they can be
 * shown taking each line, and each trip of a loop, together. */
#pragma once

#include "tui/pictures/lanes.h"

#include "grader/lab/trace/trace.h"

typedef struct {
    guint line, visit;
    guint32 masks[MAX_WARPS]; /* 0 for a warp that is elsewhere */
} Moment;

/* From an array of TraceStep. Each warp's lines keep their order. The caller owns the result. */
GArray *moments_from_steps(const GArray *steps);
