/* The shape of a launch, and where a warp lies in it. */
#pragma once

#include <glib.h>

enum { MAX_WARP_SIZE = 64 };

typedef struct {
    guint32 x, y, z; /* each at least 1 */
} Extent;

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
