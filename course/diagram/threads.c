/* Diagrams of threads: a grid's blocks, and the lanes of its warps at a branch. */
#include "answers/divergence.h"
#include "course/diagram/sketch.h"

/* ---- "grid": one thread for each element of an array ---- */

enum { GRID_LABEL = 12, MOST_THREADS_IN_FULL = 48, LARGEST_BLOCK_IN_FULL = 16 };

typedef enum { ROW_BORDER, ROW_BLOCK, ROW_THREAD, ROW_INDEX, ROW_GUARD } GridRow;

typedef struct {
    int n, block, blocks;
    gboolean in_full; /* otherwise only the blocks and threads at the ends are drawn */
    int example;      /* the global index that a caption works out */
} Grid;

static gboolean shows_block(const Grid *grid, int block)
{
    return grid->in_full || block < 2 || block == grid->blocks - 1;
}

static gboolean shows_thread(const Grid *grid, int index)
{
    const int thread = index % grid->block;
    return grid->in_full || thread == 0 || thread == grid->block - 1 || index == grid->n - 1 ||
           index == grid->n;
}

/* The columns of the thread with this global index. A run of hidden threads shares one "..". */
static int thread_width(const Grid *grid, int index)
{
    if (shows_thread(grid, index))
        return MAX(sketch_digits(index), 2) + 1;
    return shows_thread(grid, index - 1) ? 3 : 0;
}

/* The columns between a block's borders. */
static int block_width(const Grid *grid, int block)
{
    int width = 1;
    for (int thread = 0; thread < grid->block; thread++)
        width += thread_width(grid, block * grid->block + thread);
    return shows_block(grid, block) ? width : 4;
}

/* The blocks that are not shown share one box. */
static int next_block(const Grid *grid, int block)
{
    return shows_block(grid, block) ? block + 1 : grid->blocks - 1;
}

static void draw_thread(Sketch *sketch, const Grid *grid, int index, GridRow row, GridRow last)
{
    const int width = thread_width(grid, index);
    Ink ink = last == ROW_INDEX && index == grid->example ? SKETCH_MAIN : INK_PLAIN;
    if (last == ROW_GUARD && index >= grid->n)
        ink = SKETCH_FAULT;
    if (!shows_thread(grid, index))
        sketch_put(sketch, INK_FAINT, "%s", width ? " .." : "");
    else if (row == ROW_GUARD)
        sketch_put(sketch, index < grid->n ? SKETCH_MAIN : ink, "%*s", width,
                   index < grid->n ? "#" : "x");
    else
        sketch_put(sketch, ink, "%*d", width, row == ROW_THREAD ? index % grid->block : index);
}

static void draw_grid_row(Sketch *sketch, const Grid *grid, const int band[2], GridRow row,
                          GridRow last)
{
    static const char *const labels[] = { "", "blockIdx.x", "threadIdx.x", "i", "i < n" };
    const char *edge = row == ROW_BORDER ? "+" : "|";
    sketch_label(sketch, GRID_LABEL, "%s", labels[row]);
    sketch_put(sketch, INK_FAINT, "%s", edge);
    for (int block = band[0]; block < band[1]; block = next_block(grid, block)) {
        const int width = block_width(grid, block), end = sketch->column + width;
        if (row != ROW_BORDER && !shows_block(grid, block))
            sketch_put(sketch, INK_FAINT, " ..");
        else if (row == ROW_BLOCK)
            sketch_put(sketch, INK_BOLD, "%*d", (width + sketch_digits(block) + 1) / 2, block);
        for (int i = 0; row > ROW_BLOCK && shows_block(grid, block) && i < grid->block; i++)
            draw_thread(sketch, grid, block * grid->block + i, row, last);
        sketch_fill(sketch, INK_FAINT, row == ROW_BORDER ? '-' : ' ', end);
        sketch_put(sketch, INK_FAINT, "%s", edge);
    }
}

/* Draws the rows up to `last`, in as many bands of blocks as the width needs. */
static void draw_grid(Sketch *sketch, const Grid *grid, GridRow last)
{
    for (int band[2] = { 0, 0 }; band[0] < grid->blocks; band[0] = band[1]) {
        for (int width = GRID_LABEL + 1; band[1] < grid->blocks;
             band[1] = next_block(grid, band[1])) {
            width += block_width(grid, band[1]) + 1;
            if (width > DIAGRAM_WIDTH && band[1] > band[0])
                break;
        }
        for (GridRow row = ROW_BORDER; row <= last; row++)
            draw_grid_row(sketch, grid, band, row, last);
        draw_grid_row(sketch, grid, band, ROW_BORDER, last);
    }
}

void sketch_grid(Sketch *sketch, const Field *data)
{
    Grid grid = { .n = sketch_count(data, "n", 0, 1, 100000000) };
    grid.block = sketch_count(data, "block", 0, 1, 1024);
    if (field_failed(data))
        return;
    grid.blocks = (grid.n + grid.block - 1) / grid.block;
    const int threads = grid.blocks * grid.block, spare = threads - grid.n;
    grid.in_full = threads <= MOST_THREADS_IN_FULL && grid.block <= LARGEST_BLOCK_IN_FULL;
    grid.example = MIN(grid.blocks, 2) * grid.block - 1;

    sketch_frame(sketch,
                 "To give each of n = %d element%s a thread, we launch %d block%s of %d. Every "
                 "block numbers its own threads from 0.",
                 grid.n, plural(grid.n), grid.blocks, plural(grid.blocks), grid.block);
    draw_grid(sketch, &grid, ROW_THREAD);
    sketch_frame(sketch,
                 "Each thread finds its element: `i = blockIdx.x * blockDim.x + threadIdx.x`. For "
                 "thread %d of block %d, that is %d * %d + %d = %d.",
                 grid.block - 1, grid.example / grid.block, grid.example / grid.block, grid.block,
                 grid.block - 1, grid.example);
    draw_grid(sketch, &grid, ROW_INDEX);
    if (spare)
        sketch_frame(sketch,
                     "There are %d threads and %d element%s. The test `i < n` lets the threads "
                     "marked `#` work, and stops the %d spare thread%s, marked `x`.",
                     threads, grid.n, plural(grid.n), spare, plural(spare));
    else
        sketch_frame(sketch, "There are as many threads as elements, so every thread passes the "
                             "test `i < n` and works (`#`). None is spare.");
    draw_grid(sketch, &grid, ROW_GUARD);
}

/* ---- "lanes": the two sides of an if ---- */

enum { LANES = 32, MOST_WARPS = 8, LANES_LABEL = 8, LANE_GROUP = 8 };

typedef enum { AT_TEST, AT_IF, AT_ELSE, AT_END } BranchStage;

/* `present` has a bit for each lane that the warp has, and `taken` for each that passes the test.
 */
static void draw_warp(Sketch *sketch, guint64 present, guint64 taken, BranchStage stage)
{
    const guint64 active = stage == AT_END ? present : stage == AT_ELSE ? present & ~taken : taken;
    for (int lane = 0; lane < LANES; lane++) {
        const gboolean on = (active >> lane & 1) != 0;
        const char *glyphs = !(present >> lane & 1) ? "  " : stage == AT_TEST ? "fT" : ".#";
        const Ink ink = stage == AT_ELSE ? SKETCH_SECOND : SKETCH_MAIN;
        sketch_put(sketch, on ? ink : INK_FAINT, "%c%s", glyphs[on],
                   (lane + 1) % LANE_GROUP ? "" : " ");
    }
    const int count = __builtin_popcountll(active), rest = __builtin_popcountll(present) - count;
    if (stage == AT_TEST)
        sketch_put(sketch, INK_PLAIN, " %d true, %d false", count, rest);
    else if (stage == AT_END && taken && taken != present)
        sketch_put(sketch, SKETCH_FAULT, " ran both sides: diverged");
    else if (stage == AT_END)
        sketch_put(sketch, INK_PLAIN, " ran one side");
    else if (count)
        sketch_put(sketch, INK_PLAIN, " %d working, %d waiting", count, rest);
    else
        sketch_put(sketch, INK_PLAIN, " skips this side");
}

static void draw_warps(Sketch *sketch, const LaunchShape *shape, const guint64 *taken,
                       BranchStage stage)
{
    sketch_label(sketch, LANES_LABEL, "lane");
    for (int lane = 0; lane < LANES; lane += LANE_GROUP)
        sketch_put(sketch, INK_PLAIN, "%-*d", LANE_GROUP + 1, lane);
    for (guint warp = 0; warp < launch_warps(shape); warp++) {
        sketch_label(sketch, LANES_LABEL, "warp %u", warp);
        draw_warp(sketch, (G_GUINT64_CONSTANT(1) << launch_warp_lanes(shape, warp)) - 1,
                  taken[warp], stage);
    }
}

void sketch_lanes(Sketch *sketch, const Field *data)
{
    const Field field = field_member(data, "cond");
    const char *text = field_as_text(&field);
    const guint32 threads = (guint32)sketch_count(data, "threads", LANES, 1, LANES * MOST_WARPS);
    const LaunchShape shape = { { 1, 1, 1 }, { threads, 1, 1 }, LANES };
    g_autoptr(GError) error = NULL;
    g_autoptr(CExpr) condition = cexpr_compile(text, &error);
    Divergence total = { 0 };
    guint64 taken[MOST_WARPS] = { 0 };
    if (condition && divergence_branch(&shape, condition, &total, &error))
        for (guint warp = 0; warp < total.warps && !error; warp++)
            divergence_mask(&shape, condition, warp, &taken[warp], &error);
    field_blame(&field, error);
    if (field_failed(data))
        return;

    sketch_frame(sketch, "Every thread tests `%s`. `T` is true, and `f` is false.", text);
    draw_warps(sketch, &shape, taken, AT_TEST);
    sketch_frame(sketch, "The `if` side. The true lanes work (`#`) and the others wait (`.`). A "
                         "warp with no true lane skips it.");
    draw_warps(sketch, &shape, taken, AT_IF);
    sketch_frame(sketch, "The `else` side. Now the false lanes work (`#`) and the true ones wait "
                         "(`.`). A warp with no false lane skips it.");
    draw_warps(sketch, &shape, taken, AT_ELSE);
    sketch_frame(sketch,
                 "After the branch, all lanes work together again. %u of %u warp%s had to run "
                 "both sides.",
                 (guint)total.divergent_warps, (guint)total.warps, plural((gint64)total.warps));
    draw_warps(sketch, &shape, taken, AT_END);
}
