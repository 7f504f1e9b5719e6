#include "expr/launch.h"

#include "answers/error.h"

enum { MAX_BLOCK_THREADS = 1024, MAX_GRID_YZ = 65535 };

/* Counts stay exact as doubles, and so in JSON. */
static const double max_threads = 0x1p53;

double extent_volume(Extent extent)
{
    return (double)extent.x * extent.y * extent.z;
}

gboolean launch_shape_check(const LaunchShape *shape, GError **error)
{
    const double block = extent_volume(shape->block), grid = extent_volume(shape->grid);
    if (shape->warp_size != 32 && shape->warp_size != MAX_WARP_SIZE)
        return answers_error(error, "a warp has 32 or 64 lanes, not %u", shape->warp_size);
    if (block == 0 || grid == 0)
        return answers_error(error, "every size of a grid or a block must be at least 1");
    if (block > MAX_BLOCK_THREADS)
        return answers_error(error, "a block may have 1,024 threads, and this one has %.0f", block);
    if (shape->grid.x > G_MAXINT32 || shape->grid.y > MAX_GRID_YZ || shape->grid.z > MAX_GRID_YZ)
        return answers_error(error, "a grid may have 2,147,483,647 blocks in x, and 65,535 in y "
                                    "and in z");
    if (grid * block > max_threads)
        return answers_error(error, "the launch has more than 2^53 threads");
    return TRUE;
}

guint launch_warps_per_block(const LaunchShape *shape)
{
    return ((guint)extent_volume(shape->block) + shape->warp_size - 1) / shape->warp_size;
}

guint64 launch_warps(const LaunchShape *shape)
{
    return (guint64)extent_volume(shape->grid) * launch_warps_per_block(shape);
}

guint launch_warp_lanes(const LaunchShape *shape, guint64 warp)
{
    const guint before = (guint)(warp % launch_warps_per_block(shape)) * shape->warp_size;
    return MIN(shape->warp_size, (guint)extent_volume(shape->block) - before);
}
