#include "answers/divergence.h"

#include "base/error.h"

/* Threads times operations: about a second's work. */
static const double max_steps = 0x1p28;

/* Counts `copies` warps in which `active` of `lanes` threads take the branch. */
static void add_warps(Divergence *result, guint active, guint lanes, guint64 copies)
{
    result->active_threads += copies * active;
    result->active_warps += active ? copies : 0;
    result->divergent_warps += active && active < lanes ? copies : 0;
}

static void add_totals(Divergence *result, const LaunchShape *shape)
{
    result->blocks = (guint64)extent_volume(shape->grid);
    result->threads = result->blocks * (guint64)extent_volume(shape->block);
    result->warps = launch_warps(shape);
    if (result->active_warps)
        result->efficiency =
            (double)result->active_threads / ((double)result->active_warps * shape->warp_size);
}

/* Counts `copies` blocks whose threads are active below `inside` in each dimension. */
static void add_blocks(Divergence *result, const LaunchShape *shape, Extent inside, guint64 copies)
{
    guint active = 0, lanes = 0;
    for (guint z = 0; z < shape->block.z; z++)
        for (guint y = 0; y < shape->block.y; y++)
            for (guint x = 0; x < shape->block.x; x++) {
                active += x < inside.x && y < inside.y && z < inside.z;
                if (++lanes == shape->warp_size) {
                    add_warps(result, active, lanes, copies);
                    active = lanes = 0;
                }
            }
    add_warps(result, active, lanes, copies);
}

/* Along one axis: the whole blocks, or the one that hangs over the edge. Gives their number. */
static guint64 axis_blocks(guint32 size, guint32 block, gboolean edge, guint32 *inside)
{
    *inside = edge ? size % block : block;
    return edge ? *inside != 0 : size / block;
}

static guint32 blocks_to_cover(guint32 size, guint32 block)
{
    return size && block ? (size - 1) / block + 1 : 0;
}

gboolean divergence_boundary(Extent size, Extent block, guint warp_size, LaunchShape *shape,
                             Divergence *result, GError **error)
{
    const Extent grid = { blocks_to_cover(size.x, block.x), blocks_to_cover(size.y, block.y),
                          blocks_to_cover(size.z, block.z) };
    *shape = (LaunchShape){ grid, block, warp_size };
    if (!launch_shape_check(shape, error))
        return FALSE;

    *result = (Divergence){ 0 };
    for (guint edges = 0; edges < 8; edges++) {
        Extent inside;
        const guint64 copies = axis_blocks(size.x, block.x, edges & 1, &inside.x) *
                               axis_blocks(size.y, block.y, edges & 2, &inside.y) *
                               axis_blocks(size.z, block.z, edges & 4, &inside.z);
        if (copies)
            add_blocks(result, shape, inside, copies);
    }
    add_totals(result, shape);
    return TRUE;
}

gboolean divergence_mask(const LaunchShape *shape, const CExpr *condition, guint64 warp,
                         guint64 *mask, GError **error)
{
    gint64 values[MAX_WARP_SIZE];
    if (!cexpr_eval_warp(condition, shape, warp, values, error))
        return FALSE;
    *mask = 0;
    for (guint lane = launch_warp_lanes(shape, warp); lane-- > 0;)
        *mask = *mask << 1 | (values[lane] != 0);
    return TRUE;
}

gboolean divergence_branch(const LaunchShape *shape, const CExpr *condition, Divergence *result,
                           GError **error)
{
    const gboolean each_block = cexpr_depends_on_block(condition);
    const guint64 copies = each_block ? 1 : (guint64)extent_volume(shape->grid);
    const guint64 warps = launch_warps(shape) / copies;
    const double lanes = (double)warps * shape->warp_size;
    const double most = MIN(DIVERGENCE_MAX_THREADS, max_steps / cexpr_operations(condition));
    if (lanes > most)
        return input_error(error,
                           "this condition differs from block to block, so it is tried on every "
                           "thread, and the limit is %.0f threads; use a smaller grid, or "
                           "`boundary` for a guard at the edge of the data",
                           most);

    *result = (Divergence){ 0 };
    for (guint64 warp = 0; warp < warps; warp++) {
        guint64 mask = 0;
        if (!divergence_mask(shape, condition, warp, &mask, error))
            return FALSE;
        add_warps(result, __builtin_popcountll(mask), launch_warp_lanes(shape, warp), copies);
    }
    add_totals(result, shape);
    return TRUE;
}

gboolean divergence_loop(const LaunchShape *shape, const CExpr *trips, guint64 warp,
                         LoopTrips *result, GError **error)
{
    gint64 values[MAX_WARP_SIZE];
    if (!cexpr_eval_warp(trips, shape, warp, values, error))
        return FALSE;
    gint64 fewest = G_MAXINT64, most = 0;
    double total = 0;
    for (guint lane = launch_warp_lanes(shape, warp); lane-- > 0;) {
        const gint64 count = MAX(values[lane], 0);
        fewest = MIN(fewest, count);
        most = MAX(most, count);
        total += (double)count;
    }
    *result =
        (LoopTrips){ fewest, most - fewest, most ? total / ((double)most * shape->warp_size) : 0 };
    return TRUE;
}

BarrierWait barrier_solve(const double *times, guint count)
{
    BarrierWait result = { 0 };
    for (guint i = 0; i < count; i++)
        result.last = MAX(result.last, times[i]);
    for (guint i = 0; i < count; i++) {
        result.busy += times[i];
        result.waiting += result.last - times[i];
    }
    if (result.last > 0)
        result.share = result.waiting / (result.last * count);
    return result;
}
