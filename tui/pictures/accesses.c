/* The memory view on a real kernel: each access of each warp of a block. */
#include "tui/pictures/lanes.h"
#include "tui/pictures/pictures.h"

enum {
    DO_NEXT,
    DO_PREVIOUS,
    DO_NEXT_LINE,
    DO_PREVIOUS_LINE,
    DO_NEXT_WARP,
    DO_PREVIOUS_WARP,
    DO_WORST
};

typedef struct {
    View view;
    Recording *recording;
    GPtrArray *accesses; /* of TraceStep, by warp and then in order */
    int at;
} AccessView;

static const TraceStep *access_at(const AccessView *view, int index)
{
    return view->accesses->pdata[index];
}

static int count_accesses(const AccessView *view)
{
    return (int)view->accesses->len;
}

/* How many more passes or sectors the access takes than its bytes need. */
static int waste_of(const TraceStep *step)
{
    const guint bytes = (guint)__builtin_popcount(step->mask) * step->size;
    const guint unit = step->kind == SIMT_EVENT_SHARED ? 128 : 32;
    return (int)step->cost - (int)((bytes + unit - 1) / unit);
}

/* The most wasteful access on `line`, or in the whole kernel if that line has none. */
static int find_worst(const AccessView *view, guint line)
{
    int worst = 0;
    for (int i = 1; i < count_accesses(view); i++) {
        const TraceStep *step = access_at(view, i), *best = access_at(view, worst);
        const int nearer = (step->line == line) - (best->line == line);
        if (nearer > 0 || (nearer == 0 && waste_of(step) > waste_of(best)))
            worst = i;
    }
    return worst;
}

/* The nearest access on another line, or on this line in another warp. The search wraps. */
static int find_other(const AccessView *view, gboolean warp, int direction)
{
    const TraceStep *now = access_at(view, view->at);
    const int count = count_accesses(view);
    for (int i = 1; i < count; i++) {
        const int index = (view->at + direction * i + count) % count;
        const TraceStep *step = access_at(view, index);
        const gboolean alike = step->line == now->line && step->visit == now->visit &&
                               step->array == now->array && step->is_store == now->is_store;
        if (warp ? step->warp != now->warp && alike
                 : step->warp == now->warp && step->line != now->line)
            return index;
    }
    return view->at;
}

static void accesses_update(View *base, int action)
{
    AccessView *view = (AccessView *)base;
    const int direction = action % 2 ? -1 : 1;
    if (action == DO_WORST)
        view->at = find_worst(view, 0);
    else if (action == DO_NEXT || action == DO_PREVIOUS)
        view->at = CLAMP(view->at + direction, 0, count_accesses(view) - 1);
    else
        view->at = find_other(view, action >= DO_NEXT_WARP, direction);
}

static void accesses_layout(View *base, int width, int height)
{
    const AccessView *view = (AccessView *)base;
    const TraceStep *step = access_at(view, view->at);
    const gboolean shared = step->kind == SIMT_EVENT_SHARED;
    Page *page = pane_begin(&base->panes[0], (Rect){ 1, 0, width - 1, height });
    const int around = height > 30 ? 4 : 1;
    for (int line = (int)step->line - around; line <= (int)step->line + around; line++)
        if (line >= 1 && line <= page_height(view->recording->source))
            recording_add_line(view->recording, page, (guint)line, line == (int)step->line);
    page_gap(page);
    Rich *title = page_line(page);
    rich_addf(title, INK_ACCENT | INK_BOLD, "Warp %u %s %s", step->warp,
              step->is_store ? "writes" : "reads", step->array ? step->array : "memory");
    rich_addf(title, INK_FAINT, "   %s, %u bytes a lane   iteration %u   access %d of %d",
              shared ? "shared" : "global", step->size, step->visit, view->at + 1,
              count_accesses(view));

    LaneAccess access = { .mask = step->mask, .bytes = CLAMP(step->size, 1, 16) };
    for (int lane = 0; lane < LANES; lane++)
        access.address[lane] = step->offsets[lane];
    (shared ? access_map_banks : access_map_sectors)(page, &access);
}

static void accesses_clear(View *base)
{
    recording_unref(((AccessView *)base)->recording);
    g_ptr_array_unref(((AccessView *)base)->accesses);
}

static const Binding accesses_keys[] = {
    { "Right l", DO_NEXT, "the next access", "access", "←→" },
    { "Left h", DO_PREVIOUS, "the one before", NULL, NULL },
    { "n Tab", DO_NEXT_LINE, "the next line with an access", "line", "n/N" },
    { "N Shift-Tab", DO_PREVIOUS_LINE, "the line before", NULL, NULL },
    { "w", DO_NEXT_WARP, "the same access in the next warp", "warp", "w/W" },
    { "W", DO_PREVIOUS_WARP, "in the warp before", NULL, NULL },
    { "!", DO_WORST, "the most wasteful access", "worst", NULL },
};

static const ViewOps accesses_ops = {
    .about = "Numbers in the picture are lanes. This is the kernel as written, compiled without "
             "optimisation, on a small shape.",
    VIEW_KEYS(accesses_keys),
    .update = accesses_update,
    .layout = accesses_layout,
    .clear = accesses_clear,
};

static int compare_warps(gconstpointer a, gconstpointer b)
{
    return (int)(*(const TraceStep *const *)a)->warp - (int)(*(const TraceStep *const *)b)->warp;
}

void accesses_open(View *owner, Recording *recording, guint line)
{
    g_autoptr(GPtrArray) accesses = g_ptr_array_new();
    for (guint i = 0; i < recording->trace->steps->len; i++) {
        const TraceStep *step = recording_step(recording, i);
        if ((step->kind == SIMT_EVENT_GLOBAL || step->kind == SIMT_EVENT_SHARED) && step->mask)
            g_ptr_array_add(accesses, (gpointer)step);
    }
    if (!accesses->len) {
        app_notice(owner->app, INK_WARN, "This block touches neither global nor shared memory.");
        return;
    }
    g_ptr_array_sort(accesses, compare_warps);
    AccessView *view = view_open(owner->app, &accesses_ops, sizeof *view, "");
    recording_title(recording, &view->view, "Memory");
    view->recording = recording_ref(recording);
    view->accesses = g_steal_pointer(&accesses);
    view->at = find_worst(view, line);
}
