/* C's integer expressions, for conditions and indices, evaluated a warp at a time.
 *
 * Types and conversions are C's, with 32-bit int and 64-bit long, so `threadIdx.x - 1 < 0` is
 * never true. There are casts, min, max and abs. The names are:
 *   unsigned  threadIdx, blockIdx, blockDim, gridDim, each with .x .y .z
 *   int       warpSize; tid (the thread's number in its block), lane, warp (in its block);
 *             i and col (blockIdx.x * blockDim.x + threadIdx.x); row (the same in y) */
#pragma once

#include <glib.h>

enum { MAX_WARP_SIZE = 64 };

typedef struct {
    guint32 x, y, z; /* each at least 1 */
} Extent;

/* The launch that an expression is evaluated in. */
typedef struct {
    Extent grid, block;
    guint warp_size; /* 32 or 64 */
} LaunchShape;

/* As a double, since three extents can pass 2^64. */
double extent_volume(Extent extent);

/* Refuses what no GPU launches: a block over 1,024 threads, a grid over CUDA's limits. The
 * other functions here, and the solvers, need a shape that has passed. */
gboolean launch_shape_check(const LaunchShape *shape, GError **error);

guint launch_warps_per_block(const LaunchShape *shape);
guint64 launch_warps(const LaunchShape *shape);

/* How many threads the warp has; warps are numbered through the whole grid, block by block. */
guint launch_warp_lanes(const LaunchShape *shape, guint64 warp);

typedef struct CExpr CExpr;

/* The caller owns the result, which any number of threads may evaluate at once. */
CExpr *cexpr_compile(const char *text, GError **error);
void cexpr_free(CExpr *expr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CExpr, cexpr_free)

/* How many operands and operators it has: a measure of what evaluating it costs. */
guint cexpr_operations(const CExpr *expr);

/* Whether two blocks can get different values. */
gboolean cexpr_depends_on_block(const CExpr *expr);

/* Fills `values` for the warp's launch_warp_lanes() threads. Division by zero or a shift out of
 * range, in a lane that evaluates it, is an error; signed overflow wraps, as on the GPU. */
gboolean cexpr_eval_warp(const CExpr *expr, const LaunchShape *shape, guint64 warp,
                         gint64 values[MAX_WARP_SIZE], GError **error);
