/* Looks for what goes wrong only at a lab's GPU shapes, which are far too large to run whole.
 *
 * The launcher runs as usual, over sparse memory (simt/sample.h), so every launch meets the card's
 * limits. Of each launch, the last block, the first and a few others are run. That finds indices
 * that overflow and arrays that are too small, and some of the values stored are compared with the
 * reference. If those blocks suggest that the grid does not cover the arrays, all of it is run.
 *
 * Nothing is reported unless it is certain. Whatever a block that was not run may have written is
 * unknown, and a block or a launcher whose course depends on such a value is given up. */
#pragma once

#include "grader/lab/problem/problem.h"

typedef struct {
    SimtProgram *program;
    const SimtFunction *solve;
} Solver;

typedef struct {
    const Lab *lab;
    Shape shape;
    Solver optimised;
    Solver debug;        /* the -G build, which must show a kernel's fault too */
    SimtOptions options; /* as for a run of a small shape */
    uint64_t seed;       /* of the inputs, and of the choice of blocks */
    const uint64_t
        *suspect; /* a block to run first, and to its end, in any grid that has it; or NULL */
} RealSizeRequest;

typedef struct {
    Runtime *runtime;    /* has the plan of the launches */
    GPtrArray *findings; /* at most one, which does not name the shape */
    Shape shape;         /* where they were seen: the request's, or one with a shorter sum */
} RealSizeResult;

/* Fails only if the lab has no such shape. */
gboolean real_size_check(const RealSizeRequest *request, RealSizeResult *result, GError **error);
void real_size_result_clear(RealSizeResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RealSizeResult, real_size_result_clear)
