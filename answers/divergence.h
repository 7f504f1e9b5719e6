/* Which warps of a launch run a statement, and which of them diverge on it.
 * A warp is active when any of its threads takes the branch, and divergent when some do and some
 * do not. Lanes that a block's last warp lacks are no threads, and so cause no divergence. */
#pragma once

#include "expr/cexpr.h"

#include <glib.h>

typedef struct {
    guint64 blocks, threads, warps;
    guint64 active_warps, divergent_warps, active_threads;
    double efficiency; /* active threads over the lanes of the active warps; 0 for none */
} Divergence;

/* For the guard `x < size.x && y < size.y && z < size.z` under the smallest grid that covers
 * `size`. The time taken does not depend on `size`. `shape` gets that launch. */
gboolean divergence_boundary(Extent size, Extent block, guint warp_size, LaunchShape *shape,
                             Divergence *result, GError **error);

/* For `if (condition)`. One that depends on the block is refused past DIVERGENCE_MAX_THREADS. */
enum { DIVERGENCE_MAX_THREADS = 1 << 24 };
gboolean divergence_branch(const LaunchShape *shape, const CExpr *condition, Divergence *result,
                           GError **error);

/* The lanes of one warp that take the branch, lane 0 in bit 0. */
gboolean divergence_mask(const LaunchShape *shape, const CExpr *condition, guint64 warp,
                         guint64 *mask, GError **error);

typedef struct {
    guint64 uniform, divergent; /* trips that all of the warp's threads make, and only some */
    double efficiency;
} LoopTrips;

/* For one warp in a loop whose threads each make `trips` trips (none if that is negative). */
gboolean divergence_loop(const LaunchShape *shape, const CExpr *trips, guint64 warp,
                         LoopTrips *result, GError **error);

/* The time that threads lose at a barrier. */
typedef struct {
    double last;          /* the latest arrival, when the barrier opens */
    double busy, waiting; /* summed over the threads */
    double share;         /* waiting over busy plus waiting, 0 to 1 */
} BarrierWait;

/* From each thread's arrival time, none of them negative. */
BarrierWait barrier_solve(const double *times, guint count);
