/* Diagrams of matrix products: a tile's walk along K, and a tensor core's fragments. */
#include "course/diagram/sketch.h"

/* ---- "tiles" ---- */

typedef struct {
    int n, tile, tiles;
    int owned; /* the block computes the tile of C in this row and column of tiles */
    int phase; /* the tiles along K that are in shared memory; -1 before the first */
} TileWalk;

/* `matrix` is 0 for A, 1 for B and 2 for C. */
static void draw_element(Sketch *sketch, const TileWalk *walk, int matrix, int row, int column)
{
    const int y = row / walk->tile, x = column / walk->tile, along_k = matrix ? y : x;
    const gboolean needed = (matrix == 1 || y == walk->owned) && (matrix == 0 || x == walk->owned);
    if (!needed)
        sketch_put(sketch, INK_FAINT, ".");
    else if (matrix == 2)
        sketch_put(sketch, SKETCH_MAIN, "C");
    else if (along_k == walk->phase)
        sketch_put(sketch, SKETCH_SECOND, "#");
    else
        sketch_put(sketch, INK_PLAIN, "%c", along_k < walk->phase ? '-' : "ab"[matrix]);
}

/* One line of the three matrices: their row `row`, or a border if that is negative. */
static void draw_matrix_line(Sketch *sketch, const TileWalk *walk, int row)
{
    static const char *const signs[] = { " x ", " = ", "\n" };
    for (int matrix = 0; matrix < 3; matrix++) {
        for (int column = 0; column <= walk->n; column++) {
            const gboolean edge = column % walk->tile == 0 || column == walk->n;
            sketch_put(sketch, INK_FAINT, "%c", (row < 0 ? "-+" : " |")[edge]);
            if (column < walk->n && row < 0)
                sketch_put(sketch, INK_FAINT, "-");
            else if (column < walk->n)
                draw_element(sketch, walk, matrix, row, column);
        }
        sketch_put(sketch, INK_BOLD, "%s",
                   row == walk->n / 2 || matrix == 2 ? signs[matrix] : "   ");
    }
}

static void draw_matrices(Sketch *sketch, const TileWalk *walk)
{
    sketch_put(sketch, INK_BOLD, "%*s%*s%*s\n", walk->n + 1, "A", 2 * walk->n + 4, "B",
               2 * walk->n + 4, "C");
    for (int row = 0; row < walk->n; row++) {
        if (row % walk->tile == 0)
            draw_matrix_line(sketch, walk, -1);
        draw_matrix_line(sketch, walk, row);
    }
    draw_matrix_line(sketch, walk, -1);
    if (walk->phase >= 0)
        sketch_put(sketch, INK_FAINT,
                   "# in shared memory now    - done with    a, b still to come");
}

void sketch_tiles(Sketch *sketch, const Field *data)
{
    TileWalk walk = { .n = sketch_count(data, "n", 0, 2, 10), .phase = -1 };
    walk.tile = sketch_count(data, "tile", 0, 1, walk.n);
    if (field_failed(data))
        return;
    walk.tiles = (walk.n + walk.tile - 1) / walk.tile;
    walk.owned = walk.n >= 2 * walk.tile;
    sketch_frame(sketch,
                 "One block computes the %d x %d tile marked `C`. For that it needs the rows of A "
                 "marked `a` and the columns of B marked `b`.",
                 walk.tile, walk.tile);
    draw_matrices(sketch, &walk);
    for (walk.phase = 0; walk.phase < walk.tiles; walk.phase++) {
        const int first = walk.phase * walk.tile, end = MIN(first + walk.tile, walk.n);
        sketch_frame(sketch,
                     "Phase %d loads a tile of A and a tile of B, for k = %d to %d. Each loaded "
                     "value is used by %d thread%s, and each element of the `C` tile now has %d of "
                     "its %d products.",
                     walk.phase, first, end - 1, walk.tile, plural(walk.tile), end, walk.n);
        draw_matrices(sketch, &walk);
    }
}

/* ---- "fragment": which lane holds which element in mma.m16n8k16, on 16-bit inputs ---- */

enum { FRAGMENT_ROWS = 16, FRAGMENT_LABEL = 8, EVERY_LANE = -1 };

typedef enum { OPERAND_A, OPERAND_B, OPERAND_C } Operand;

static const char *const operand_names[] = { "a", "b", "c", NULL };

/* Lanes work in groups of four. A group shares a row of A or C, or a column of B, and each of its
 * lanes holds pairs of neighbouring elements there. */
static int lane_of(Operand operand, int row, int column)
{
    const int group = operand == OPERAND_B ? column : row % 8;
    const int along = operand == OPERAND_B ? row : column;
    return 4 * group + along % 8 / 2;
}

/* Which of its lane's values the element is. */
static int value_of(Operand operand, int row, int column)
{
    return (operand == OPERAND_B ? row : column) % 2 + 2 * (row / 8) + 4 * (column / 8);
}

static void draw_fragment(Sketch *sketch, Operand operand, int columns, int lane)
{
    sketch_label(sketch, FRAGMENT_LABEL, "column");
    for (int column = 0; column < columns; column++)
        sketch_put(sketch, INK_BOLD, "%s%3d", column == 8 ? " " : "", column);
    for (int row = 0; row < FRAGMENT_ROWS; row++) {
        sketch_label(sketch, FRAGMENT_LABEL - 1, "row %d", row);
        sketch_put(sketch, INK_FAINT, "|");
        for (int column = 0; column < columns; column++) {
            const int holder = lane_of(operand, row, column);
            sketch_put(sketch, INK_PLAIN, "%s", column == 8 ? " " : "");
            if (lane == EVERY_LANE)
                sketch_put(sketch, holder ? INK_PLAIN : SKETCH_MAIN, "%3d", holder);
            else if (holder == lane)
                sketch_put(sketch, SKETCH_MAIN, " %s%d", operand_names[operand],
                           value_of(operand, row, column));
            else
                sketch_put(sketch, INK_FAINT, "  .");
        }
    }
}

void sketch_fragment(Sketch *sketch, const Field *data)
{
    static const int example_lanes[] = { 0, 6 };
    const Field field = field_member(data, "operand");
    field_required(&field);
    const Operand operand = (Operand)member_choice(data, "operand", operand_names, 0);
    if (field_failed(data))
        return;
    const char *name = operand_names[operand];
    const int columns = operand == OPERAND_A ? 16 : 8, each = FRAGMENT_ROWS * columns / 32;
    sketch_frame(sketch,
                 "The %d x %d matrix %c of `mma.m16n8k16`. Each number is the lane that holds that "
                 "element in its registers.",
                 FRAGMENT_ROWS, columns, g_ascii_toupper(*name));
    draw_fragment(sketch, operand, columns, EVERY_LANE);
    for (gsize i = 0; i < G_N_ELEMENTS(example_lanes); i++) {
        const int lane = example_lanes[i];
        sketch_frame(sketch,
                     "Lane %d's fragment: %d values, `%s0` to `%s%d`. Its first %s is `lane / 4` = "
                     "%d, and its first %s is `2 * (lane %% 4)` = %d.",
                     lane, each, name, name, each - 1, operand == OPERAND_B ? "column" : "row",
                     lane / 4, operand == OPERAND_B ? "row" : "column", 2 * (lane % 4));
        draw_fragment(sketch, operand, columns, lane);
    }
}
