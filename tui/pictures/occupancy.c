/* The occupancy explorer: a bar for each limit, and the curve against block size. */
#include "answers/occupancy.h"
#include "tui/pictures/explorer.h"
#include "tui/pictures/pictures.h"
#include "tui/widgets/plot.h"

enum { KNOB_THREADS, KNOB_REGISTERS, KNOB_SHARED, KNOB_DEVICE, KNOB_MODEL, KNOBS };
enum { OWN_DEVICE = -1, MOST_THREADS = 1024, MOST_REGISTERS = 255, KIB = 1024, BAR_WIDTH = 24 };

typedef struct {
    Explorer explorer;
    SmLimits own; /* the exercise's, when it names no device */
} OccupancyView;

static const SmLimits *shown_sm(const OccupancyView *view)
{
    const int index = view->explorer.knobs[KNOB_DEVICE].value;
    return index == OWN_DEVICE ? &view->own : &device_at((guint)index)->sm;
}

static OccupancyModel shown_model(const OccupancyView *view)
{
    return shown_sm(view)->register_unit ? (OccupancyModel)view->explorer.knobs[KNOB_MODEL].value
                                         : OCCUPANCY_TEXTBOOK;
}

static Occupancy solve(const OccupancyView *view, int threads)
{
    const Knob *knobs = view->explorer.knobs;
    const BlockNeeds needs = { (guint)threads, (guint)knobs[KNOB_REGISTERS].value,
                               (guint)knobs[KNOB_SHARED].value };
    return occupancy_solve(shown_sm(view), needs, shown_model(view));
}

static void describe_knobs(OccupancyView *view)
{
    Knob *knobs = view->explorer.knobs;
    const int device = knobs[KNOB_DEVICE].value;
    knob_describe(&knobs[KNOB_THREADS], "%d per block", knobs[KNOB_THREADS].value);
    knob_describe(&knobs[KNOB_REGISTERS],
                  knobs[KNOB_REGISTERS].value ? "%d per thread" : "left out",
                  knobs[KNOB_REGISTERS].value);
    knob_describe(&knobs[KNOB_SHARED], "%.4g KiB per block",
                  (double)knobs[KNOB_SHARED].value / KIB);
    knob_describe(&knobs[KNOB_DEVICE], "%s",
                  device == OWN_DEVICE ? "this question's" : device_at((guint)device)->name);
    knob_describe(&knobs[KNOB_MODEL], "%s",
                  shown_model(view) == OCCUPANCY_TEXTBOOK ? "textbook: plain division"
                                                          : "hardware: rounds as the chip");
}

static void add_limit(Page *page, const OccupancyView *view, const Occupancy *result, Limit limit)
{
    static const char *const labels[] = { "thread slots", "block slots", "registers",
                                          "shared memory" };
    const SmLimits *sm = shown_sm(view);
    const guint allowed = result->blocks_by[limit];
    const gboolean limits = (result->limiters >> limit & 1) != 0;
    guint longest = MAX(sm->blocks, 1);
    for (int i = 0; i < LIMIT_COUNT && !sm->blocks; i++)
        longest = result->blocks_by[i] == OCCUPANCY_UNLIMITED ? longest
                                                              : MAX(longest, result->blocks_by[i]);

    const Ink ink = limits ? INK_WARN | INK_BOLD : INK_PLAIN;
    Rich *line = page_line(page);
    rich_addf(line, ink, " %-14s", labels[limit]);
    if (allowed == OCCUPANCY_UNLIMITED) {
        rich_add(line, INK_FAINT, "no limit");
        return;
    }
    const int length = (int)MIN((guint64)(allowed * BAR_WIDTH + longest - 1) / longest, BAR_WIDTH);
    rich_repeat(line, limits ? INK_WARN : INK_FAINT, "■", length);
    rich_repeat(line, INK_PLAIN, " ", BAR_WIDTH - length);
    rich_addf(line, ink, "  allow%s %u block%s%s", limit == LIMIT_SHARED ? "s" : "", allowed,
              allowed == 1 ? "" : "s", limits ? "  ◀ the limit" : "");
}

static void occupancy_layout(View *base, int width, int height)
{
    OccupancyView *view = (OccupancyView *)base;
    describe_knobs(view);
    Page *page = explorer_begin(&view->explorer, width, height, TRUE);
    const Occupancy result = solve(view, view->explorer.knobs[KNOB_THREADS].value);
    page_gap(page);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        add_limit(page, view, &result, (Limit)limit);
    if (height > 30)
        page_gap(page);
    if (!result.blocks)
        page_item(page, INK_BAD | INK_BOLD, "✗ ", INK_BAD | INK_BOLD,
                  "Not even one such block fits: the launch fails.");
    else if (!shown_sm(view)->threads)
        page_item(page, INK_WARN, "◆ ", INK_BOLD,
                  "This device states no thread limit, so it has no occupancy.");
    else
        page_item(page, INK_WARN | INK_BOLD, "◆ ", INK_BOLD,
                  "%u block%s of %u warp%s: %u of %u warps, %.4g%% occupancy.", result.blocks,
                  result.blocks == 1 ? "" : "s", result.warps_per_block,
                  result.warps_per_block == 1 ? "" : "s", result.warps,
                  shown_sm(view)->threads / shown_sm(view)->warp_size, 100 * result.occupancy);
    explorer_place_plot(&view->explorer, width, height);
}

static void occupancy_draw(const View *base, Canvas canvas)
{
    const OccupancyView *view = (const OccupancyView *)base;
    const int warp = (int)shown_sm(view)->warp_size,
              threads = view->explorer.knobs[KNOB_THREADS].value;
    if (!view->explorer.plot.width || !shown_sm(view)->threads)
        return;
    const Plot plot =
        plot_begin(canvas_part(canvas, view->explorer.plot),
                   (Axis){ 0, MOST_THREADS, 128, "against threads per block" },
                   (Axis){ 0, 100, view->explorer.plot.height < 16 ? 50 : 25, "Occupancy, %" });
    double before = 100 * solve(view, warp).occupancy;
    for (int size = 2 * warp; size <= MOST_THREADS; size += warp) {
        const double here = 100 * solve(view, size).occupancy;
        plot_line(&plot, size - warp, before, size, here, INK_ACCENT);
        before = here;
    }
    const double chosen = 100 * solve(view, threads).occupancy;
    plot_drop(&plot, threads, chosen);
    plot_mark(&plot, threads, chosen, INK_WARN | INK_BOLD, "◆", NULL);
}

static const Binding occupancy_keys[] = { EXPLORER_KEYS };

static const ViewOps occupancy_ops = {
    .about = "Each bar is how many blocks one resource of the SM would allow by itself. The "
             "shortest wins. The curve keeps registers and shared memory as they are set.",
    VIEW_KEYS(occupancy_keys),
    .update = explorer_update,
    .click = explorer_click,
    .layout = occupancy_layout,
    .draw = occupancy_draw,
};

static int whole(const cJSON *settings, const char *key, int fallback, int high)
{
    return (int)setting_number(settings, key, fallback, 0, high);
}

void occupancy_open(App *app, const cJSON *settings)
{
    enum { MOST_SHARED = 228 * KIB, ANY = 1 << 24 };
    OccupancyView *view = view_open(app, &occupancy_ops, sizeof *view, "Occupancy");
    const gboolean own = json_member(settings, "sm_threads") || json_member(settings, "sm_smem");
    view->own = occupancy_custom_sm(
        (guint)whole(settings, "sm_threads", 0, ANY), (guint)whole(settings, "sm_blocks", 0, ANY),
        (guint)whole(settings, "sm_regs", 0, ANY), (guint)whole(settings, "sm_smem", 0, ANY));
    const char *model = json_string(settings, "model");
    const gboolean textbook = model ? g_str_equal(model, "textbook") : own;

    Knob *knobs = view->explorer.knobs;
    view->explorer.n_knobs = KNOBS;
    knobs[KNOB_THREADS] = (Knob){ "Threads", MAX(whole(settings, "threads", 256, ANY), 1), 32,
                                  MOST_THREADS, .step = 32 };
    knobs[KNOB_REGISTERS] =
        (Knob){ "Registers", whole(settings, "regs", settings ? 0 : 40, MOST_REGISTERS), 0,
                MOST_REGISTERS, .step = 1 };
    knobs[KNOB_SHARED] =
        (Knob){ "Shared", whole(settings, "smem", settings ? 0 : 8 * KIB, MOST_SHARED), 0,
                MOST_SHARED, .step = KIB };
    knobs[KNOB_DEVICE] = (Knob){ "Device", own ? OWN_DEVICE : setting_device(settings, "a100"),
                                 own ? OWN_DEVICE : 0, (int)device_count() - 1, .step = 1 };
    knobs[KNOB_MODEL] = (Knob){ "Model", textbook ? OCCUPANCY_TEXTBOOK : OCCUPANCY_HARDWARE,
                                OCCUPANCY_TEXTBOOK, OCCUPANCY_HARDWARE, .step = 1 };
}
