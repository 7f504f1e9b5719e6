/* The roofline, log against log, with a tiled GEMM to move along it and the learner's kernels. */
#include "answers/roofline.h"
#include "answers/device.h"
#include "expr/number.h"
#include "grader/study/runs.h"
#include "tui/pictures/explorer.h"
#include "tui/pictures/pictures.h"
#include "tui/widgets/plot.h"
#include "workspace/labfiles.h"

#include <math.h>

enum { KNOB_TILE, KNOB_TYPE, KNOB_DEVICE, KNOBS };
enum { DO_LARGER = EXPLORER_ACTIONS, DO_SMALLER, DO_TYPE, DO_DEVICE };
enum { FP32, FP16, BF16, OWN_DEVICE = -1, LARGEST_TILE = 1024 };

static const double TERA = 1e12;
static const int tiles[] = { 1,  2,   4,   8,   16,  24,  32,  48,  64,  80,
                             96, 128, 160, 192, 256, 320, 384, 512, 768, LARGEST_TILE };
static const char *const type_names[] = { "fp32, 4 bytes", "fp16 on matrix cores, 2 bytes",
                                          "bf16 on matrix cores, 2 bytes" };

typedef struct {
    char *label;
    double intensity;
    double flop_rate; /* as measured on a GPU; or NaN */
    gboolean is_learners;
    double predicted_rate; /* on PROFILE_DEVICE; or NaN */
} Point;

typedef struct {
    Explorer explorer;
    char own_name[32];
    Device own;                  /* the exercise's, when it names none */
    int first_tile, first_width; /* the tile is oblong until the slider moves */
    GArray *points;
} RooflineView;

static int knob_value(const RooflineView *view, int knob)
{
    return view->explorer.knobs[knob].value;
}

static const Device *shown_device(const RooflineView *view)
{
    const int index = knob_value(view, KNOB_DEVICE);
    return index == OWN_DEVICE ? &view->own : device_at((guint)index);
}

static double shown_peak(const RooflineView *view)
{
    const Device *device = shown_device(view);
    const double peaks[] = { device->fp32_flops, device->fp16_flops, device->bf16_flops };
    return peaks[knob_value(view, KNOB_TYPE)];
}

static GemmTiling shown_tile(const RooflineView *view)
{
    const double rows = knob_value(view, KNOB_TILE);
    const double columns = rows == view->first_tile ? view->first_width : rows;
    return (GemmTiling){ rows, columns, 1,
                         rows, columns, knob_value(view, KNOB_TYPE) == FP32 ? 4 : 2 };
}

static Roofline roof_at(const RooflineView *view, double intensity)
{
    return roofline_solve(shown_peak(view), shown_device(view)->bandwidth, intensity, 1);
}

static void roofline_update(View *view, int action)
{
    Explorer *explorer = (Explorer *)view;
    if (action < EXPLORER_ACTIONS) {
        explorer_update(view, action);
        return;
    }
    explorer->selected = action == DO_TYPE     ? KNOB_TYPE
                         : action == DO_DEVICE ? KNOB_DEVICE
                                               : KNOB_TILE;
    Knob *knob = &explorer->knobs[explorer->selected];
    if (explorer->selected != KNOB_TILE && knob->value == knob->high)
        knob->value = knob->low;
    else
        knob_step(knob, action == DO_SMALLER ? -1 : 1);
}

static void explain(const RooflineView *view, Page *page)
{
    const Roofline roof = roof_at(view, roofline_gemm(shown_tile(view)).intensity);
    g_autofree char *peak = number_format_si(shown_peak(view), "FLOP/s");
    g_autofree char *bandwidth = number_format_si(shown_device(view)->bandwidth, "B/s");
    g_autofree char *rate = number_format_si(roof.attainable_flops, "FLOP/s");
    page_item(page, INK_ACCENT, "▲ ", INK_PLAIN, "Ridge: %s / %s = %.4g FLOP/B.", peak, bandwidth,
              roof.ridge);
    page_item(page, INK_WARN | INK_BOLD, "◆ ", INK_BOLD,
              "%.4g FLOP/B is %s-bound: at most %s, %.3g%% of the peak.", roof.intensity,
              roofline_bound_name(&roof), rate, 100 * roof.attainable_flops / shown_peak(view));
}

/* A kernel's real speed if it is known, or else its predicted speed while the device shown is the
 * one that it was predicted for. NaN puts a point on the roof. */
static double rate_of(const RooflineView *view, const Point *point)
{
    const gboolean is_predicted = g_strcmp0(shown_device(view)->id, PROFILE_DEVICE) == 0;
    return isnan(point->flop_rate) && is_predicted ? point->predicted_rate : point->flop_rate;
}

static void list_points(const RooflineView *view, Page *page)
{
    page_gap(page);
    for (guint i = 0; i < view->points->len; i++) {
        const Point *point = &g_array_index(view->points, Point, i);
        const double flop_rate = rate_of(view, point);
        g_autofree char *rate = isnan(flop_rate) ? NULL : number_format_si(flop_rate, "FLOP/s");
        const char *source = isnan(point->flop_rate) ? ", predicted " : ", on your GPU ";
        page_item(page, point->is_learners ? INK_GOOD : INK_PLAIN, point->is_learners ? "● " : "○ ",
                  INK_PLAIN, "%s: %.4g FLOP/B%s%s", point->label, point->intensity,
                  rate ? source : "", rate ? rate : "");
    }
}

static void roofline_layout(View *base, int width, int height)
{
    RooflineView *view = (RooflineView *)base;
    Knob *knobs = view->explorer.knobs;
    const GemmTiling tile = shown_tile(view);
    knob_describe(&knobs[KNOB_TILE], "%g x %g%s", tile.bm, tile.bn,
                  tile.bm * tile.bn == 1 ? " (naive)" : "");
    knob_describe(&knobs[KNOB_TYPE], "%s", type_names[knob_value(view, KNOB_TYPE)]);
    knob_describe(&knobs[KNOB_DEVICE], "%s", shown_device(view)->name);
    Page *page = explorer_begin(&view->explorer, width, height, TRUE);
    if (height > 30)
        page_gap(page);
    if (shown_peak(view) > 0)
        explain(view, page);
    else
        page_text(page, INK_WARN, "This device has no peak for that data type.");
    explorer_place_plot(&view->explorer, width, height);
    if (view->explorer.plot.x > 1)
        list_points(view, page);
}

static void draw_point(const RooflineView *view, const Plot *plot, const Point *point,
                       gboolean labelled)
{
    const double known = rate_of(view, point);
    const double rate = isnan(known) ? roof_at(view, point->intensity).attainable_flops : known;
    plot_mark(plot, point->intensity, rate / TERA, point->is_learners ? INK_GOOD : INK_PLAIN,
              point->is_learners ? "●" : "○", labelled ? point->label : NULL);
}

static void roofline_draw(const View *base, Canvas canvas)
{
    const RooflineView *view = (const RooflineView *)base;
    if (shown_peak(view) <= 0 || !view->explorer.plot.width)
        return;
    const Roofline roof = roof_at(view, roofline_gemm(shown_tile(view)).intensity);
    const double peak = shown_peak(view) / TERA,
                 floor_rate = roof_at(view, 0.1).attainable_flops / TERA;
    const Plot plot =
        plot_begin(canvas_part(canvas, view->explorer.plot),
                   (Axis){ 0.1, MAX(1000, 2 * roof.ridge), 0, "against intensity, FLOP/B" },
                   (Axis){ floor_rate, MAX(2.5 * peak, 10 * floor_rate), 0, "TFLOP/s" });
    plot_line(&plot, plot.x.low, floor_rate, roof.ridge, peak, INK_ACCENT);
    plot_line(&plot, roof.ridge, peak, plot.x.high, peak, INK_ACCENT);
    plot_drop(&plot, roof.ridge, peak);

    /* Every mark first, so that no label covers one. */
    g_autofree char *tile = g_strdup_printf("tile %d", knob_value(view, KNOB_TILE));
    g_autofree char *ridge = g_strdup_printf("ridge %.3g", roof.ridge);
    for (int labelled = 0; labelled < 2; labelled++) {
        plot_mark(&plot, roof.ridge, peak, INK_ACCENT, "▲", labelled ? ridge : NULL);
        for (guint i = 0; i < view->points->len; i++)
            draw_point(view, &plot, &g_array_index(view->points, Point, i), labelled);
        plot_mark(&plot, roof.intensity, roof.attainable_flops / TERA, INK_WARN | INK_BOLD, "◆",
                  labelled ? tile : NULL);
    }
}

static void roofline_clear(View *view)
{
    GArray *points = ((RooflineView *)view)->points;
    for (guint i = 0; i < points->len; i++)
        g_free(g_array_index(points, Point, i).label);
    g_array_unref(points);
}

static void add_point(RooflineView *view, const char *label, Point point)
{
    if (!(point.intensity > 0) || !label)
        return;
    point.label = g_strdup(label);
    g_array_append_val(view->points, point);
}

static void add_run(RooflineView *view, const char *lab_id, const char *variant)
{
    g_autofree char *id = runs_file_id(lab_id, variant);
    const cJSON *run = runs_last(view->explorer.view.app->study, id, NULL);
    add_point(view, id,
              (Point){ NULL, run_intensity(run), run_flop_rate(run), TRUE,
                       run_predicted_flop_rate(run) });
}

static void gather_points(RooflineView *view, const cJSON *settings)
{
    const Study *study = view->explorer.view.app->study;
    const cJSON *point = NULL;
    cJSON_ArrayForEach (point, json_member(settings, "points"))
        add_point(view, json_string(point, "label"),
                  (Point){ NULL, setting_number(point, "intensity", 0, 0, 1e9), NAN, FALSE, NAN });
    for (const char *const *id = study_course(study)->item_ids; *id; id++) {
        if (!runs_last(study, *id, NULL))
            continue;
        add_run(view, *id, NULL);
        g_auto(GStrv) variants = labfile_variants(study_workspace(study), *id);
        for (char **variant = variants; *variant; variant++)
            add_run(view, *id, *variant);
    }
}

static const Binding roofline_keys[] = {
    EXPLORER_KEYS,
    { "t", DO_LARGER, "a larger tile", "tile", "t/T" },
    { "T", DO_SMALLER, "a smaller tile", NULL, NULL },
    { "y", DO_TYPE, "the next data type", "type", NULL },
    { "d", DO_DEVICE, "the next device", "device", NULL },
};

static const ViewOps roofline_ops = {
    .about =
        "Left of the ridge ▲, memory sets the limit; right of it, arithmetic does. ◆ is a GEMM "
        "with that tile. ● are your own kernels, at their measured intensity and at their speed: "
        "on a real GPU if they have run on one, or as predicted while the H100 is shown. With any "
        "other device they lie on the roof. Caches can lift a kernel above the slope.",
    VIEW_KEYS(roofline_keys),
    .update = roofline_update,
    .click = explorer_click,
    .layout = roofline_layout,
    .draw = roofline_draw,
    .clear = roofline_clear,
};

void roofline_open(App *app, const cJSON *settings)
{
    RooflineView *view = view_open(app, &roofline_ops, sizeof *view, "Roofline");
    const double peak = setting_number(settings, "peak_flops", 0, 0, 1e18);
    const gboolean narrow = setting_number(settings, "bytes", 4, 1, 16) < 4;
    const char *name = json_string(settings, "name");
    g_strlcpy(view->own_name, name ? name : "this question's", sizeof view->own_name);
    view->own = (Device){ .name = view->own_name,
                          .fp32_flops = narrow ? 0 : peak,
                          .bf16_flops = narrow ? peak : 0,
                          .bandwidth = setting_number(settings, "bandwidth", 1e12, 1e6, 1e18) };
    const double tile = setting_number(settings, "tile", 16, 1, LARGEST_TILE);
    view->first_tile = (int)setting_number(settings, "bm", tile, 1, LARGEST_TILE);
    view->first_width = (int)setting_number(settings, "bn", tile, 1, LARGEST_TILE);

    Knob *knobs = view->explorer.knobs;
    view->explorer.n_knobs = KNOBS;
    knobs[KNOB_TILE] = (Knob){ "Tile", view->first_tile, 1, LARGEST_TILE, .stops = tiles };
    knobs[KNOB_TYPE] = (Knob){ "Data type", narrow ? BF16 : FP32, FP32, BF16, .step = 1 };
    knobs[KNOB_DEVICE] = (Knob){ "Device", peak > 0 ? OWN_DEVICE : setting_device(settings, "g"),
                                 peak > 0 ? OWN_DEVICE : 0, (int)device_count() - 1, .step = 1 };
    if (shown_peak(view) <= 0)
        knobs[KNOB_TYPE].value = FP16;
    view->points = g_array_new(FALSE, FALSE, sizeof(Point));
    gather_points(view, settings);
}
