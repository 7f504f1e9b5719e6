/* The barrier timeline: on arrival times that the learner moves, or on a real kernel's warps. */
#include "answers/divergence.h"
#include "tui/pictures/lanes.h"
#include "tui/pictures/pictures.h"

#include <math.h>

enum { LABEL_WIDTH = 13, FIGURES_WIDTH = 24, LONGEST_BAR = 110 };
enum { DO_DOWN, DO_UP, DO_MORE, DO_LESS, DO_EVEN };

static const double TIME_STEP = 0.1;

typedef struct {
    View view;
    GArray *times; /* of double: `rows` for each barrier in turn */
    GArray *lines; /* of a real kernel: each barrier's; otherwise NULL */
    Recording *recording;
    int rows, row, barrier;
} Timeline;

static double *barrier_times(const Timeline *timeline, int barrier)
{
    return &g_array_index(timeline->times, double, barrier * timeline->rows);
}

static int count_barriers(const Timeline *timeline)
{
    return (int)timeline->times->len / timeline->rows;
}

/* Draws one bar for the rows from `row` to `end`, which arrive together. */
static void add_row(const Timeline *timeline, Page *page, int row, int end, double last)
{
    const double time = barrier_times(timeline, timeline->barrier)[row];
    const gboolean selected = !timeline->recording && row == timeline->row;
    const int length = CLAMP(page->width - LABEL_WIDTH - FIGURES_WIDTH, 4, LONGEST_BAR);
    const int busy = last > 0 ? (int)lround(length * time / last) : 0;
    Rich *line = page_line(page);
    rich_addf(line, selected ? INK_ACCENT | INK_BOLD : INK_PLAIN, "%s %s %d", selected ? "▸" : " ",
              timeline->recording ? "warp" : "thread", row);
    if (end > row)
        rich_addf(line, INK_PLAIN, "-%d", end);
    rich_fit(line, LABEL_WIDTH);
    rich_repeat(line, INK_GOOD, "■", busy);
    rich_repeat(line, INK_WARN, "·", length - busy);
    rich_add(line, INK_ACCENT | INK_BOLD, "┃");
    rich_addf(line, INK_PLAIN, " %6.5g ", time);
    if (time < last)
        rich_addf(line, INK_WARN, " waits %.4g", last - time);
    else
        rich_add(line, INK_BOLD, " last");
    rich_mark(line, 0, INK_TAG(row + 1));
}

static void add_kernel_totals(const Timeline *timeline, Page *page)
{
    double waiting = 0, all = 0;
    for (int barrier = 0; barrier < count_barriers(timeline); barrier++) {
        const BarrierWait wait =
            barrier_solve(barrier_times(timeline, barrier), (guint)timeline->rows);
        waiting += wait.waiting;
        all += wait.waiting + wait.busy;
    }
    page_text(page, INK_PLAIN, "Over all %d barriers of this block, warps wait %.3g%% of the time.",
              count_barriers(timeline), all > 0 ? 100 * waiting / all : 0);
}

static void timeline_layout(View *view, int width, int height)
{
    const Timeline *timeline = (Timeline *)view;
    const BarrierWait wait =
        barrier_solve(barrier_times(timeline, timeline->barrier), (guint)timeline->rows);
    const char *unit = timeline->recording ? "instructions" : "us";
    Page *page = pane_begin(&view->panes[0], (Rect){ 1, 1, width - 1, height - 1 });
    if (timeline->recording) {
        page_text(page, INK_ACCENT | INK_BOLD, "Barrier %d of %d", timeline->barrier + 1,
                  count_barriers(timeline));
        recording_add_line(timeline->recording, page,
                           g_array_index(timeline->lines, guint, timeline->barrier), TRUE);
        add_kernel_totals(timeline, page);
    }
    page_text(page, INK_BOLD,
              "It opens after %.4g %s. Waiting: %.4g of %.4g in all (%d x %.4g), or %.4g%%.",
              wait.last, unit, wait.waiting, timeline->rows * wait.last, timeline->rows, wait.last,
              100 * wait.share);
    page_text(page, INK_FAINT, "■ working   · waiting   ┃ the barrier opens");
    page_gap(page);
    const double *times = barrier_times(timeline, timeline->barrier);
    const gboolean fold = timeline->recording && page_height(page) + timeline->rows >= height;
    for (int row = 0, end = 0; row < timeline->rows; row = ++end) {
        while (fold && end + 1 < timeline->rows && times[end + 1] == times[row])
            end++;
        add_row(timeline, page, row, end, wait.last);
    }
}

static void arrivals_update(View *view, int action)
{
    Timeline *timeline = (Timeline *)view;
    double *times = barrier_times(timeline, 0), *time = &times[timeline->row];
    const double mean = barrier_solve(times, (guint)timeline->rows).busy / timeline->rows;
    if (action == DO_DOWN || action == DO_UP)
        timeline->row =
            (timeline->row + (action == DO_DOWN ? 1 : timeline->rows - 1)) % timeline->rows;
    else if (action != DO_EVEN)
        *time = MAX(round(*time / TIME_STEP) + (action == DO_MORE ? 1 : -1), 0) * TIME_STEP;
    for (int row = 0; row < timeline->rows; row++)
        times[row] = round((action == DO_EVEN ? mean : times[row]) * 1e6) / 1e6;
}

static void arrivals_click(View *view, int tag)
{
    ((Timeline *)view)->row = MIN(tag, ((Timeline *)view)->rows) - 1;
}

static void phases_update(View *view, int action)
{
    Timeline *timeline = (Timeline *)view;
    timeline->barrier =
        CLAMP(timeline->barrier + (action == DO_MORE ? 1 : -1), 0, count_barriers(timeline) - 1);
}

static void timeline_clear(View *view)
{
    Timeline *timeline = (Timeline *)view;
    g_array_unref(timeline->times);
    g_clear_pointer(&timeline->lines, g_array_unref);
    g_clear_pointer(&timeline->recording, recording_unref);
}

static const Binding arrivals_keys[] = {
    { "Down j", DO_DOWN, "the next thread", "thread", "↑↓" },
    { "Up k", DO_UP, "the one above", NULL, NULL },
    { "Right l +", DO_MORE, "it arrives later", "arrival", "←→" },
    { "Left h -", DO_LESS, "it arrives sooner", NULL, NULL },
    { "e", DO_EVEN, "share the same work out evenly", "even out", NULL },
};

static const ViewOps arrivals_ops = {
    .about = "A barrier opens when the last thread arrives, so only that one's time matters.",
    VIEW_KEYS(arrivals_keys),
    .update = arrivals_update,
    .click = arrivals_click,
    .layout = timeline_layout,
    .clear = timeline_clear,
};

static const Binding phases_keys[] = {
    { "Right l n", DO_MORE, "the next barrier", "barrier", "←→" },
    { "Left h N", DO_LESS, "the one before", NULL, NULL },
};

static const ViewOps phases_ops = {
    .about = "Time here is the instructions that each warp ran since the barrier before, compiled "
             "without optimisation. It leaves out waiting for memory.",
    VIEW_KEYS(phases_keys),
    .update = phases_update,
    .layout = timeline_layout,
    .clear = timeline_clear,
};

void arrivals_open(App *app, const cJSON *settings)
{
    static const double example[] = { 1.2, 2.5, 1.8, 3.4, 2.0, 1.5, 2.9, 2.2 };
    Timeline *timeline = view_open(app, &arrivals_ops, sizeof *timeline, "Barrier");
    timeline->times = g_array_new(FALSE, TRUE, sizeof(double));
    const cJSON *time = NULL;
    cJSON_ArrayForEach (time, json_member(settings, "times"))
        if (cJSON_IsNumber(time) && time->valuedouble >= 0)
            g_array_append_val(timeline->times, time->valuedouble);
    if (!timeline->times->len)
        g_array_append_vals(timeline->times, example, G_N_ELEMENTS(example));
    timeline->rows = (int)timeline->times->len;
}

void phases_open(View *owner, Recording *recording, guint line)
{
    Timeline *timeline = view_open(owner->app, &phases_ops, sizeof *timeline, "");
    recording_title(recording, &timeline->view, "Barriers");
    timeline->recording = recording_ref(recording);
    timeline->rows = (int)CLAMP(recording->trace->warps_per_block, 1, MAX_WARPS);
    timeline->times = g_array_new(FALSE, TRUE, sizeof(double));
    timeline->lines = g_array_new(FALSE, TRUE, sizeof(guint));

    guint64 clocks[MAX_WARPS] = { 0 };
    guint passed[MAX_WARPS] = { 0 };
    for (guint i = 0; i < recording->trace->steps->len; i++) {
        const TraceStep *step = recording_step(recording, i);
        if (step->kind != SIMT_EVENT_BARRIER || (int)step->warp >= timeline->rows)
            continue;
        const guint barrier = passed[step->warp]++;
        if (barrier == timeline->lines->len) {
            g_array_append_val(timeline->lines, step->line);
            g_array_set_size(timeline->times, timeline->lines->len * (guint)timeline->rows);
        }
        barrier_times(timeline, (int)barrier)[step->warp] =
            (double)(step->clock - clocks[step->warp]);
        clocks[step->warp] = step->clock;
    }
    for (int i = (int)timeline->lines->len - 1; i >= 0; i--)
        timeline->barrier =
            g_array_index(timeline->lines, guint, i) == line ? i : timeline->barrier;
    if (!timeline->lines->len) {
        app_notice(owner->app, INK_WARN, "This block meets no barrier.");
        view_close(&timeline->view);
    }
}
