/* The memory view on an index that the learner can change. */
#include "answers/access.h"
#include "tui/app/app.h"
#include "tui/pictures/explorer.h"
#include "tui/pictures/lanes.h"
#include "tui/pictures/pictures.h"

enum { KNOB_STRIDE, KNOB_OFFSET, KNOB_BYTES, KNOB_SPACE, KNOBS };
enum { DO_EDIT = EXPLORER_ACTIONS, DO_SPACE, DO_KERNEL };
enum { GLOBAL, SHARED, WIDEST_STRIDE = 64 };

static const int element_sizes[] = { 1, 2, 4, 8, 16 };

typedef struct {
    Explorer explorer;
    Subject kernel;
    Extent block;
    char *own_index;            /* a typed index, kept until a slider moves; or NULL */
    int own_stride, own_offset; /* where the sliders stood when it was typed */
} StrideView;

static char *shown_index(const StrideView *view)
{
    const int stride = view->explorer.knobs[KNOB_STRIDE].value,
              offset = view->explorer.knobs[KNOB_OFFSET].value;
    if (view->own_index && stride == view->own_stride && offset == view->own_offset)
        return g_strdup(view->own_index);
    return g_strdup_printf("%d * tid + %d", stride, offset);
}

static gboolean evaluate(const StrideView *view, const char *index, guint bytes,
                         AccessQuery *access, GError **error)
{
    g_autoptr(CExpr) expr = cexpr_compile(index, error);
    return expr && access_from_index(expr, bytes, view->block, access, error);
}

/* Also moves the sliders to the offset and the stride of the first two lanes. */
static gboolean set_index(View *base, const char *index, GError **error)
{
    StrideView *view = (StrideView *)base;
    AccessQuery access;
    if (!evaluate(view, index, 1, &access, error))
        return FALSE;
    g_free(view->own_index);
    view->own_index = g_strdup(index);
    view->own_stride = (int)MIN(access.address[1] - access.address[0], WIDEST_STRIDE);
    view->own_offset = (int)MIN(access.address[0], WIDEST_STRIDE);
    view->explorer.knobs[KNOB_STRIDE].value = view->own_stride;
    view->explorer.knobs[KNOB_OFFSET].value = view->own_offset;
    return TRUE;
}

static void stride_layout(View *base, int width, int height)
{
    StrideView *view = (StrideView *)base;
    Knob *knobs = view->explorer.knobs;
    const gboolean shared = knobs[KNOB_SPACE].value == SHARED;
    knob_describe(&knobs[KNOB_STRIDE], "%d", knobs[KNOB_STRIDE].value);
    knob_describe(&knobs[KNOB_OFFSET], "%d", knobs[KNOB_OFFSET].value);
    knob_describe(&knobs[KNOB_BYTES], "%d byte%s", knobs[KNOB_BYTES].value,
                  knobs[KNOB_BYTES].value == 1 ? "" : "s");
    knob_describe(&knobs[KNOB_SPACE], "%s", shared ? "shared: banks" : "global: sectors");
    Page *page = explorer_begin(&view->explorer, width, height, FALSE);
    g_autofree char *index = shown_index(view);
    page_gap(page);
    page_item(page, INK_PLAIN, "One warp reads ", INK_CODE | INK_BOLD, "array[%s]", index);

    g_autoptr(GError) error = NULL;
    AccessQuery warp;
    if (!evaluate(view, index, (guint)knobs[KNOB_BYTES].value, &warp, &error)) {
        page_text(page, INK_BAD, "%s", error->message);
        return;
    }
    LaneAccess access = { .mask = (guint32)((1ULL << warp.lanes) - 1), .bytes = warp.bytes };
    memcpy(access.address, warp.address, warp.lanes * sizeof *warp.address);
    (shared ? access_map_banks : access_map_sectors)(page, &access);
}

static void stride_update(View *base, int action)
{
    StrideView *view = (StrideView *)base;
    g_autofree char *index = shown_index(view);
    if (action == DO_EDIT)
        prompt_open(base, "Index", "Any C index in `tid`, the lane: `tid / 2`, `33 * (tid % 8)`.",
                    index, set_index);
    else if (action == DO_SPACE)
        view->explorer.knobs[KNOB_SPACE].value ^= 1;
    else if (action == DO_KERNEL)
        recording_start(base, &view->kernel, SUBJECT_OWN_BLOCK, 0, accesses_open);
    else
        explorer_update(base, action);
}

static gboolean stride_offers(const View *base, int action)
{
    return action != DO_KERNEL || ((const StrideView *)base)->kernel.probe;
}

static void stride_clear(View *base)
{
    subject_clear(&((StrideView *)base)->kernel);
    g_free(((StrideView *)base)->own_index);
}

static const Binding stride_keys[] = {
    EXPLORER_KEYS,
    { "e", DO_EDIT, "type any index", "index", NULL },
    { "m", DO_SPACE, "global memory's sectors, or shared memory's banks", "memory", NULL },
    { "Enter r", DO_KERNEL, "the real kernel's accesses", "kernel", NULL },
};

static const ViewOps stride_ops = {
    .about = "Numbers in the picture are lanes, and · is a word that no lane wants. The number "
             "before a sector is its first byte's offset.",
    VIEW_KEYS(stride_keys),
    .update = stride_update,
    .offers = stride_offers,
    .click = explorer_click,
    .layout = stride_layout,
    .clear = stride_clear,
};

void stride_open(App *app, const cJSON *settings, const Subject *kernel)
{
    StrideView *view = view_open(app, &stride_ops, sizeof *view, "Memory");
    g_autofree char *block = setting_text(settings, "block", "32"),
                    *index = setting_text(settings, "index", "2 * tid");
    Dim3 dim = { LANES, 1, 1 };
    target_parse_dim3(block, &dim, NULL);
    view->block = (Extent){ dim.x, dim.y, dim.z };
    view->kernel = subject_copy(kernel);

    Knob *knobs = view->explorer.knobs;
    view->explorer.n_knobs = KNOBS;
    knobs[KNOB_STRIDE] = (Knob){ "Stride", 1, 0, WIDEST_STRIDE, .step = 1 };
    knobs[KNOB_OFFSET] = (Knob){ "Offset", 0, 0, WIDEST_STRIDE, .step = 1 };
    knobs[KNOB_BYTES] = (Knob){ "Element", (int)setting_number(settings, "bytes", 4, 1, 16), 1, 16,
                                .stops = element_sizes };
    knobs[KNOB_SPACE] = (Knob){ "Memory", g_strcmp0(json_string(settings, "view"), "banks") == 0,
                                GLOBAL, SHARED, .step = 1 };
    g_autoptr(GError) error = NULL;
    if (!set_index(&view->explorer.view, index, &error))
        app_fail(app, error);
}
