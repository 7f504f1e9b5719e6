/* Diagrams of parallel patterns: a tile's halo, and the trees of a sum and of a scan. */
#include "course/diagram/sketch.h"

#include <math.h>

/* ---- "halo" ---- */

enum { HALO_LABEL = 8, HALO_CELL = 3 };

typedef struct {
    int n, radius;
    int first, end; /* the outputs that the frame is about */
} Halo;

static void draw_halo_input(Sketch *sketch, const Halo *halo, int i)
{
    const gboolean exists = i >= 0 && i < halo->n;
    if (i < halo->first - halo->radius || i >= halo->end + halo->radius)
        sketch_put(sketch, INK_FAINT, "%*s", HALO_CELL, exists ? "." : "");
    else if (i >= halo->first && i < halo->end)
        sketch_put(sketch, SKETCH_MAIN, "%*s", HALO_CELL, "#");
    else
        sketch_put(sketch, exists ? SKETCH_SECOND : SKETCH_FAULT, "%*s", HALO_CELL,
                   exists ? "h" : "g");
}

/* The column in which element `i` is drawn. */
static int halo_column(const Halo *halo, int i)
{
    return HALO_LABEL + HALO_CELL * (i + halo->radius + 1) - 1;
}

static void draw_halo(Sketch *sketch, const Halo *halo)
{
    sketch_label(sketch, HALO_LABEL + HALO_CELL * halo->radius, "index");
    for (int i = 0; i < halo->n; i++)
        sketch_put(sketch, INK_PLAIN, "%*d", HALO_CELL, i);
    sketch_label(sketch, HALO_LABEL, "input");
    for (int i = -halo->radius; i < halo->n + halo->radius; i++)
        draw_halo_input(sketch, halo, i);
    sketch_label(sketch, halo_column(halo, halo->first - halo->radius), "%s", "");
    sketch_put(sketch, INK_PLAIN, "\\");
    sketch_fill(sketch, INK_PLAIN, '_', halo_column(halo, halo->end + halo->radius - 1));
    sketch_put(sketch, INK_PLAIN, "/");
    sketch_label(sketch, HALO_LABEL + HALO_CELL * halo->radius, "output");
    for (int i = 0; i < halo->n; i++) {
        const gboolean owned = i >= halo->first && i < halo->end;
        sketch_put(sketch, owned ? SKETCH_MAIN : INK_FAINT, "%*s", HALO_CELL, owned ? "#" : ".");
    }
    sketch_put(sketch, INK_FAINT,
               "\n\n# its own    h halo: a neighbour's    g ghost: outside the array");
}

void sketch_halo(Sketch *sketch, const Field *data)
{
    Halo halo = { .n = sketch_count(data, "n", 0, 2, 19) };
    const int tile = sketch_count(data, "tile", 0, 1, halo.n);
    halo.radius = sketch_count(data, "radius", 0, 1, 4);
    if (field_failed(data))
        return;
    halo.first = halo.n / 2;
    halo.end = halo.first + 1;
    sketch_frame(sketch,
                 "With a radius of %d, one output needs %d inputs: its own, and %d on each side.",
                 halo.radius, 2 * halo.radius + 1, halo.radius);
    draw_halo(sketch, &halo);
    for (halo.first = 0; halo.first < halo.n; halo.first += tile) {
        halo.end = MIN(halo.first + tile, halo.n);
        const int own = halo.end - halo.first;
        const int others = MIN(halo.radius, halo.first) + MIN(halo.radius, halo.n - halo.end);
        const int ghosts = 2 * halo.radius - others;
        g_autofree char *outside =
            g_strdup_printf(" It also needs a value for %d ghost cell%s, which no load can give.",
                            ghosts, plural(ghosts));
        sketch_frame(sketch,
                     "Block %d computes outputs %d to %d. It loads %d inputs: %d of its own, and "
                     "%d halo cell%s.%s",
                     halo.first / tile, halo.first, halo.end - 1, own + others, own, others,
                     plural(others), ghosts ? outside : "");
        draw_halo(sketch, &halo);
    }
}

/* ---- "tree" ---- */

enum { MOST_VALUES = 16, MOST_ROUNDS = 7, TREE_LABEL = 8 };

typedef enum { TREE_SUM, TREE_INTERLEAVED_SUM, TREE_KOGGE_STONE, TREE_BRENT_KUNG } TreeMethod;

/* In one round, every element in `adds` adds the one that is `offset` places from it. */
typedef struct {
    int offset;
    guint adds; /* a bit for each element */
} Round;

typedef struct {
    int count, n_rounds, cell;
    Round rounds[MOST_ROUNDS];
    int values[MOST_ROUNDS + 1][MOST_VALUES]; /* before each round, and after the last */
} Tree;

/* Plays a round in which the elements `first`, `first + step`, ... before `end` add. */
static void play_round(Tree *tree, int offset, int first, int step, int end)
{
    Round round = { .offset = offset };
    for (int i = first; i < end && i + offset < tree->count; i += step)
        round.adds |= 1U << i;
    if (!round.adds)
        return;
    const int *before = tree->values[tree->n_rounds];
    tree->rounds[tree->n_rounds++] = round;
    for (int i = 0; i < tree->count; i++)
        tree->values[tree->n_rounds][i] =
            before[i] + (round.adds >> i & 1 ? before[i + offset] : 0);
}

static void play(Tree *tree, TreeMethod method)
{
    const int count = tree->count;
    for (int stride = 1; stride < count; stride *= 2)
        if (method == TREE_INTERLEAVED_SUM)
            play_round(tree, stride, 0, 2 * stride, count);
        else if (method == TREE_KOGGE_STONE)
            play_round(tree, -stride, stride, 1, count);
        else if (method == TREE_BRENT_KUNG)
            play_round(tree, -stride, 2 * stride - 1, 2 * stride, count);
    for (int stride = MOST_VALUES / 2; stride > 0; stride /= 2)
        if (method == TREE_SUM)
            play_round(tree, stride, 0, 1, stride);
        else if (method == TREE_BRENT_KUNG)
            play_round(tree, -stride, 3 * stride - 1, 2 * stride, count);
}

static void draw_indices(Sketch *sketch, const Tree *tree)
{
    sketch_label(sketch, TREE_LABEL, "index");
    for (int i = 0; i < tree->count; i++)
        sketch_put(sketch, INK_FAINT, "%*d", tree->cell, i);
}

/* The values after `rounds` rounds, with those that the last of them changed standing out. */
static void draw_values(Sketch *sketch, const Tree *tree, int rounds, gboolean changes_only)
{
    const guint changed = rounds ? tree->rounds[rounds - 1].adds : 0;
    for (int i = 0; i < tree->count; i++)
        if (changed >> i & 1)
            sketch_put(sketch, SKETCH_MAIN, "%*d", tree->cell, tree->values[rounds][i]);
        else if (changes_only)
            sketch_put(sketch, INK_FAINT, "%*s", tree->cell, ".");
        else
            sketch_put(sketch, INK_PLAIN, "%*d", tree->cell, tree->values[rounds][i]);
}

/* An arrow for each addition, from the value that is read to the one that grows. Arrows that would
 * touch go on separate lines. */
static void draw_arrows(Sketch *sketch, const Tree *tree, Round round)
{
    while (round.adds) {
        sketch_label(sketch, TREE_LABEL, "%s", "");
        for (int i = 0; i < tree->count; i++) {
            const int left = TREE_LABEL + tree->cell * (MIN(i, i + round.offset) + 1) - 1;
            const int right = left + tree->cell * ABS(round.offset);
            if (!(round.adds >> i & 1) || left < sketch->column)
                continue;
            round.adds &= ~(1U << i);
            sketch_fill(sketch, INK_PLAIN, ' ', left);
            sketch_put(sketch, SKETCH_SECOND, "%s", round.offset > 0 ? "+<" : "o");
            sketch_fill(sketch, SKETCH_SECOND, '-', round.offset > 0 ? right : right - 1);
            sketch_put(sketch, SKETCH_SECOND, "%s", round.offset > 0 ? "o" : ">+");
        }
    }
}

static void draw_round(Sketch *sketch, const Tree *tree, int index)
{
    const Round round = tree->rounds[index];
    const int adds = __builtin_popcount(round.adds), stride = ABS(round.offset);
    const int i = __builtin_ctz(round.adds), *before = tree->values[index];
    sketch_frame(sketch,
                 "Stride %d: %d addition%s. Each `+` adds the value at the `o`, %d place%s to its "
                 "%s. Element %d becomes %d + %d = %d.",
                 stride, adds, adds == 1 ? "" : "s at once", stride, plural(stride),
                 round.offset > 0 ? "right" : "left", i, before[i], before[i + round.offset],
                 tree->values[index + 1][i]);
    draw_indices(sketch, tree);
    sketch_label(sketch, TREE_LABEL, "before");
    for (int k = 0; k < tree->count; k++)
        sketch_put(sketch, INK_PLAIN, "%*d", tree->cell, before[k]);
    draw_arrows(sketch, tree, round);
    sketch_label(sketch, TREE_LABEL, "after");
    draw_values(sketch, tree, index + 1, FALSE);
}

static void draw_summary(Sketch *sketch, const Tree *tree, gboolean is_scan)
{
    int additions = 0;
    for (int r = 0; r < tree->n_rounds; r++)
        additions += __builtin_popcount(tree->rounds[r].adds);
    sketch_frame(sketch,
                 "In all, %d step%s and %d addition%s. %s A dot marks a value that its step leaves "
                 "as it was.",
                 tree->n_rounds, plural(tree->n_rounds), additions, plural(additions),
                 is_scan
                     ? "Each element now holds the sum of the inputs up to and including its own."
                     : "Element 0 now holds the sum.");
    draw_indices(sketch, tree);
    sketch_label(sketch, TREE_LABEL, "input");
    draw_values(sketch, tree, 0, FALSE);
    for (int r = 1; r <= tree->n_rounds; r++) {
        sketch_label(sketch, TREE_LABEL, "step %d", r);
        draw_values(sketch, tree, r, TRUE);
    }
    if (!is_scan)
        return;
    sketch_label(sketch, TREE_LABEL, "result");
    for (int i = 0; i < tree->count; i++)
        sketch_put(sketch, INK_BOLD, "%*d", tree->cell, tree->values[tree->n_rounds][i]);
}

void sketch_tree(Sketch *sketch, const Field *data)
{
    static const char *const methods[] = { "sum", "interleaved-sum", "kogge-stone", "brent-kung",
                                           NULL };
    const Field name = field_member(data, "method"), list = field_member(data, "values");
    field_required(&name);
    const TreeMethod method = (TreeMethod)member_choice(data, "method", methods, 0);
    Tree tree = { .count = (int)field_array(&list, 2, MOST_VALUES), .cell = 4 };
    FIELD_EACH (entry, &list) {
        const double value = field_as_number(&entry, -9999, 9999);
        if (value != floor(value))
            field_fail(&entry, "must be a whole number");
        tree.values[0][entry.index] = (int)value;
    }
    if (field_failed(data))
        return;
    play(&tree, method);
    for (int r = 0; r <= tree.n_rounds; r++)
        for (int i = 0; i < tree.count; i++)
            tree.cell = MAX(tree.cell, sketch_digits(tree.values[r][i]) + 1);
    for (int r = 0; r < tree.n_rounds; r++)
        draw_round(sketch, &tree, r);
    draw_summary(sketch, &tree, method >= TREE_KOGGE_STONE);
}
