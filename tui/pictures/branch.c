/* Which warps a condition or a boundary guard splits, as the solver works it out. */
#include "answers/divergence.h"
#include "tui/app/app.h"
#include "tui/pictures/explorer.h"
#include "tui/pictures/lanes.h"
#include "tui/pictures/pictures.h"

enum { KNOB_X, KNOB_Y };
enum { DO_EDIT = EXPLORER_ACTIONS, DO_KERNEL };
enum { MAP_COLUMNS = 32, MAP_ROWS = 24, LEAST_MAP_ROWS = 3, MAP_INDENT = 2 };

typedef struct {
    Explorer explorer;
    Subject kernel;
    LaunchShape shape;
    char *text;
    CExpr *condition;
    Divergence totals;
} BranchView;

static gboolean set_condition(View *base, const char *text, GError **error)
{
    BranchView *view = (BranchView *)base;
    Divergence totals;
    g_autoptr(CExpr) condition = cexpr_compile(text, error);
    if (!condition || !divergence_branch(&view->shape, condition, &totals, error))
        return FALSE;
    g_clear_pointer(&view->condition, cexpr_free);
    g_free(view->text);
    view->condition = g_steal_pointer(&condition);
    view->text = g_strdup(text);
    view->totals = totals;
    return TRUE;
}

static guint64 block_number(const BranchView *view, int x, int y)
{
    return (guint64)y * view->shape.grid.x + (guint64)x;
}

/* Returns how many warps a block has. */
static guint block_lanes(const BranchView *view, guint64 block, WarpLanes *warps)
{
    const guint count = launch_warps_per_block(&view->shape);
    for (guint w = 0; w < count; w++) {
        guint64 mask = 0;
        const guint64 warp = block * count + w;
        divergence_mask(&view->shape, view->condition, warp, &mask, NULL);
        warps[w] = (WarpLanes){ (guint32)mask,
                                (guint32)((1ULL << launch_warp_lanes(&view->shape, warp)) - 1) };
    }
    return count;
}

/* A block on the map shows how many of its warps diverge. */
static void add_block(const BranchView *view, Rich *line, int x, int y, gboolean selected)
{
    WarpLanes warps[MAX_WARPS];
    guint divergent = 0, active = 0;
    const guint count = block_lanes(view, block_number(view, x, y), warps);
    for (guint w = 0; w < count; w++) {
        active += warps[w].active != 0;
        divergent += warps[w].active && warps[w].active != warps[w].present;
    }
    const Ink marks = selected ? INK_REVERSE : 0;
    if (divergent)
        rich_addf(line, INK_WARN | INK_BOLD | marks, "%2u", divergent);
    else
        rich_add(line, (active ? INK_GOOD : INK_FAINT) | marks,
                 active == count ? " ■"
                 : active        ? " □"
                                 : " ·");
}

static void add_map(const BranchView *view, Page *page, int rows)
{
    const Knob *knobs = view->explorer.knobs;
    const int columns =
        MIN(MIN(MAP_COLUMNS, page->width / 2 - MAP_INDENT), (int)view->shape.grid.x);
    rows = CLAMP(rows, 1, (int)MIN(view->shape.grid.y, MAP_ROWS));
    const int left = CLAMP(knobs[KNOB_X].value - columns / 2, 0, (int)view->shape.grid.x - columns);
    const int top = CLAMP(knobs[KNOB_Y].value - rows / 2, 0, (int)view->shape.grid.y - rows);
    page_text(page, INK_FAINT,
              "Blocks: a number counts divergent warps; ■ all run, □ some are idle");
    for (int y = top; y < top + rows; y++) {
        Rich *line = page_line(page);
        rich_add(line, INK_FAINT, left || (y == top && top) ? "…" : " ");
        for (int x = left; x < left + columns; x++)
            add_block(view, line, x, y, x == knobs[KNOB_X].value && y == knobs[KNOB_Y].value);
        if (left + columns < (int)view->shape.grid.x ||
            (y == top + rows - 1 && y + 1 < (int)view->shape.grid.y))
            rich_add(line, INK_FAINT, " …");
    }
}

static void branch_layout(View *base, int width, int height)
{
    BranchView *view = (BranchView *)base;
    Knob *knobs = view->explorer.knobs;
    knob_describe(&knobs[KNOB_X], "%d (0 to %d)", knobs[KNOB_X].value, knobs[KNOB_X].high);
    knob_describe(&knobs[KNOB_Y], "%d (0 to %d)", knobs[KNOB_Y].value, knobs[KNOB_Y].high);
    Page *page = explorer_begin(&view->explorer, width, height, FALSE);
    page_item(page, INK_KEYWORD, "if ", INK_CODE | INK_BOLD, "(%s)", view->text);
    page_text(page, INK_BOLD,
              "Of %" G_GUINT64_FORMAT " warps, %" G_GUINT64_FORMAT
              " are active and %" G_GUINT64_FORMAT " divergent.",
              view->totals.warps, view->totals.active_warps, view->totals.divergent_warps);

    WarpLanes warps[MAX_WARPS];
    const guint count =
        block_lanes(view, block_number(view, knobs[KNOB_X].value, knobs[KNOB_Y].value), warps);
    const gboolean fold = page_height(page) + (int)(count + view->shape.grid.y) + 4 > height;
    g_autoptr(Page) lanes = page_new(page->width);
    lanes_lay_out(lanes, warps, count, fold);
    page_gap(page);
    add_map(view, page, MAX(height - page_height(page) - page_height(lanes) - 2, LEAST_MAP_ROWS));
    page_gap(page);
    page_append(page, lanes, 0);
}

static void branch_update(View *base, int action)
{
    BranchView *view = (BranchView *)base;
    const Knob *knobs = view->explorer.knobs;
    if (action == DO_EDIT)
        prompt_open(
            base, "Condition",
            "Any C condition on `threadIdx`, `blockIdx`, `tid`, `lane`, `i`, `row` or `col`.",
            view->text, set_condition);
    else if (action == DO_KERNEL)
        recording_start(base, &view->kernel,
                        block_number(view, knobs[KNOB_X].value, knobs[KNOB_Y].value), 0,
                        warps_open);
    else
        explorer_update(base, action);
}

static gboolean branch_offers(const View *base, int action)
{
    return action != DO_KERNEL || ((const BranchView *)base)->kernel.probe;
}

static void branch_clear(View *base)
{
    BranchView *view = (BranchView *)base;
    subject_clear(&view->kernel);
    g_clear_pointer(&view->condition, cexpr_free);
    g_free(view->text);
}

static const Binding branch_keys[] = {
    EXPLORER_KEYS,
    { "e", DO_EDIT, "try another condition", "condition", NULL },
    { "Enter r", DO_KERNEL, "step through the real kernel in this block", "real kernel", NULL },
};

static const ViewOps branch_ops = {
    .about =
        "The sliders choose a block. In its warps, ■ is a lane that takes the branch and · one "
        "that does not. Only a warp with both is divergent.",
    VIEW_KEYS(branch_keys),
    .update = branch_update,
    .offers = branch_offers,
    .click = explorer_click,
    .layout = branch_layout,
    .clear = branch_clear,
};

static gboolean read_extent(const cJSON *settings, const char *key, const char *fallback,
                            Extent *extent, GError **error)
{
    g_autofree char *text = setting_text(settings, key, fallback);
    Dim3 dim;
    if (!target_parse_dim3(text, &dim, error))
        return FALSE;
    *extent = (Extent){ dim.x, dim.y, dim.z };
    return TRUE;
}

static gboolean set_boundary(BranchView *view, const cJSON *settings, GError **error)
{
    Extent size;
    if (!read_extent(settings, "size", "", &size, error) ||
        !divergence_boundary(size, view->shape.block, LANES, &view->shape, &view->totals, error))
        return FALSE;
    view->text = size.y > 1 ? g_strdup_printf("col < %u && row < %u", size.x, size.y)
                            : g_strdup_printf("i < %u", size.x);
    view->condition = cexpr_compile(view->text, error);
    return view->condition != NULL;
}

static gboolean read_settings(BranchView *view, const cJSON *settings, GError **error)
{
    view->shape.warp_size = LANES;
    if (!read_extent(settings, "block", "128", &view->shape.block, error))
        return FALSE;
    if (json_member(settings, "size"))
        return set_boundary(view, settings, error);
    g_autofree char *condition = setting_text(settings, "cond", "i % 200 < 72");
    return read_extent(settings, "grid", "8", &view->shape.grid, error) &&
           launch_shape_check(&view->shape, error) &&
           set_condition(&view->explorer.view, condition, error);
}

void branch_open(App *app, const cJSON *settings, const Subject *kernel)
{
    BranchView *view = view_open(app, &branch_ops, sizeof *view, "Branch");
    g_autoptr(GError) error = NULL;
    if (!read_settings(view, settings, &error)) {
        app_fail(app, error);
        view_close(&view->explorer.view);
        return;
    }
    view->kernel = subject_copy(kernel);
    const int last_x = (int)view->shape.grid.x - 1, last_y = (int)view->shape.grid.y - 1;
    const gboolean at_edge = json_member(settings, "size") != NULL;
    view->explorer.n_knobs = last_y ? 2 : 1;
    view->explorer.knobs[KNOB_X] =
        (Knob){ "blockIdx.x", at_edge ? last_x : 0, 0, last_x, .step = 1 };
    view->explorer.knobs[KNOB_Y] =
        (Knob){ "blockIdx.y", at_edge ? last_y : 0, 0, last_y, .step = 1 };
}
