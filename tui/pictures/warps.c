/* The warp view: a block's warps by lanes, stepping through a real kernel. */
#include "tui/pictures/pictures.h"

enum { PANE_SOURCE, PANE_LANES };
enum { SIDE_BY_SIDE_FROM = 150, LEAST_SOURCE_ROWS = 5 };
enum {
    DO_STEP,
    DO_BACK,
    DO_TRIP,
    DO_TRIP_BACK,
    DO_FIRST,
    DO_LAST,
    DO_BLOCK,
    DO_BLOCK_BACK,
    DO_MEMORY,
    DO_BARRIERS
};

typedef struct {
    View view;
    Recording *recording;
    GArray *moments;
    guint32 present[MAX_WARPS];
    int at;
    gboolean follow;
} WarpView;

static const Moment *moment_at(const WarpView *view, int index)
{
    return &g_array_index(view->moments, Moment, index);
}

/* The next moment on `line` after `from`, going in `direction`; -1 if there is none. */
static int find_line(const WarpView *view, guint line, int from, int direction)
{
    for (int i = from + direction; i >= 0 && i < (int)view->moments->len; i += direction)
        if (moment_at(view, i)->line == line)
            return i;
    return -1;
}

static gboolean line_repeats(const WarpView *view)
{
    const Moment *moment = moment_at(view, view->at);
    return moment->visit > 1 || find_line(view, moment->line, view->at, 1) >= 0;
}

static void go_to(WarpView *view, int index)
{
    if (index >= 0 && index < (int)view->moments->len)
        view->at = index;
    view->follow = TRUE;
}

static void show_recording(View *base, Recording *recording, guint line)
{
    WarpView *view = (WarpView *)base;
    g_clear_pointer(&view->recording, recording_unref);
    g_clear_pointer(&view->moments, g_array_unref);
    view->recording = recording_ref(recording);
    view->moments = moments_from_steps(recording->trace->steps);
    for (guint i = 0; i < recording->trace->steps->len; i++)
        view->present[recording_step(recording, i)->warp % MAX_WARPS] =
            recording_step(recording, i)->present;
    go_to(view, MAX(find_line(view, line, -1, 1), 0));
    recording_title(recording, base, "Warps");
}

static void warps_update(View *base, int action)
{
    WarpView *view = (WarpView *)base;
    const Trace *trace = view->recording->trace;
    const guint line = moment_at(view, view->at)->line;
    if (action == DO_MEMORY) {
        accesses_open(base, view->recording, line);
    } else if (action == DO_BARRIERS) {
        phases_open(base, view->recording, line);
    } else if (action == DO_BLOCK || action == DO_BLOCK_BACK) {
        const guint64 block = trace->shown_block + (action == DO_BLOCK ? 1 : trace->blocks - 1);
        recording_start(base, &view->recording->subject, block % trace->blocks, line,
                        show_recording);
    } else {
        const int targets[] = { view->at + 1,
                                view->at - 1,
                                find_line(view, line, view->at, 1),
                                find_line(view, line, view->at, -1),
                                0,
                                (int)view->moments->len - 1 };
        go_to(view, targets[action]);
    }
}

static gboolean warps_offers(const View *base, int action)
{
    const WarpView *view = (const WarpView *)base;
    const Trace *trace = view->recording->trace;
    if (action == DO_TRIP || action == DO_TRIP_BACK)
        return line_repeats(view);
    if (action == DO_BARRIERS)
        return trace->counters.barriers > 0;
    return (action != DO_BLOCK && action != DO_BLOCK_BACK) || trace->blocks > 1;
}

static void warps_click(View *base, int tag)
{
    WarpView *view = (WarpView *)base;
    const int ahead = find_line(view, (guint)tag, view->at, 1);
    go_to(view, ahead >= 0 ? ahead : find_line(view, (guint)tag, -1, 1));
}

static void add_totals(Page *page, const Trace *trace, guint number, gboolean repeats)
{
    const TraceLine *line = number < trace->n_lines ? &trace->lines[number] : NULL;
    if (!line || !line->visits)
        return;
    g_autoptr(Rich) text = rich_of(INK_FAINT, "Whole grid, this line: ");
    rich_addf(text, INK_PLAIN,
              "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " warps active, %" G_GUINT64_FORMAT
              " divergent",
              line->active_warps, trace->warps, line->divergent_warps);
    if (repeats)
        rich_addf(text, INK_PLAIN,
                  ". Iterations, at most: %" G_GUINT64_FORMAT " with every lane, %" G_GUINT64_FORMAT
                  " with only some.",
                  line->uniform_trips, line->divergent_trips);
    page_wrap(page, text);
}

static void lay_out_lanes(const WarpView *view, Page *page, int rows)
{
    const Trace *trace = view->recording->trace;
    const Moment *moment = moment_at(view, view->at);
    Rich *title = page_line(page);
    rich_addf(title, INK_ACCENT | INK_BOLD, "Line %u", moment->line);
    const gboolean repeats = line_repeats(view);
    if (repeats)
        rich_addf(title, INK_ACCENT | INK_BOLD, ", iteration %u", moment->visit);
    rich_addf(title, INK_FAINT,
              "   block %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT "   step %d of %u%s ",
              trace->shown_block, trace->blocks, view->at + 1, view->moments->len,
              trace->steps_cut ? " (cut short)" : "");
    rich_repeat(title, INK_FAINT, "─", page->width - rich_width(title));

    WarpLanes warps[MAX_WARPS];
    const guint count = MIN(trace->warps_per_block, MAX_WARPS);
    for (guint w = 0; w < count; w++)
        warps[w] = (WarpLanes){ moment->masks[w], view->present[w] };
    lanes_lay_out(page, warps, count, (int)count + 4 > rows);
    add_totals(page, trace, moment->line, repeats);
}

static void warps_layout(View *base, int width, int height)
{
    WarpView *view = (WarpView *)base;
    Pane *source = &base->panes[PANE_SOURCE], *lanes = &base->panes[PANE_LANES];
    const int lines = page_height(view->recording->source);
    const int wanted = height - 4 - (int)view->recording->trace->warps_per_block;
    const int rows = MIN(MAX(wanted, MAX(LEAST_SOURCE_ROWS, height / 3)), lines);
    const int column = width * 9 / 20;
    const gboolean wide = width >= SIDE_BY_SIDE_FROM;
    pane_begin(source, wide ? (Rect){ 0, 1, column, height - 1 } : (Rect){ 0, 0, width, rows });
    pane_begin(lanes, wide ? (Rect){ column + 2, 1, width - column - 2, height - 1 }
                           : (Rect){ 1, rows, width - 1, height - rows });
    lay_out_lanes(view, lanes->page, lanes->area.height);

    const int current = (int)moment_at(view, view->at)->line;
    for (int line = 1; line <= lines; line++) {
        recording_add_line(view->recording, source->page, (guint)line, line == current);
        page_mark(source->page, line - 1, INK_TAG(line));
    }
    if (view->follow)
        pane_reveal(source, current - 3, current + 1);
    view->follow = FALSE;
}

static void warps_clear(View *base)
{
    recording_unref(((WarpView *)base)->recording);
    g_array_unref(((WarpView *)base)->moments);
}

static const Binding warps_keys[] = {
    { "Down j Right l Space", DO_STEP, "the next line that runs", "step", "↑↓" },
    { "Up k Left h", DO_BACK, "the one before", NULL, NULL },
    { "t", DO_TRIP, "this line's next iteration", "iteration", "t/T" },
    { "T", DO_TRIP_BACK, "its iteration before", NULL, NULL },
    { "b", DO_BLOCK, "the next block", "block", "b/B" },
    { "B", DO_BLOCK_BACK, "the block before", NULL, NULL },
    { "m", DO_MEMORY, "this line's accesses: lanes onto sectors and banks", "memory", NULL },
    { "s", DO_BARRIERS, "the barrier timeline", "barriers", NULL },
    { "Home g", DO_FIRST, "the first step", NULL, NULL },
    { "End G", DO_LAST, "the last step", NULL, NULL },
};

static const ViewOps warps_ops = {
    .about = "■ is a lane that runs the line, and · one that sits it out. A warp with both is "
             "divergent, as is one that an `if` on the line splits. Warps are lined up here to "
             "compare them; a GPU runs them in any order.",
    VIEW_KEYS(warps_keys),
    .update = warps_update,
    .offers = warps_offers,
    .click = warps_click,
    .layout = warps_layout,
    .clear = warps_clear,
};

void warps_open(View *owner, Recording *recording, guint line)
{
    View *view = view_open(owner->app, &warps_ops, sizeof(WarpView), "");
    view->focus = PANE_LANES;
    show_recording(view, recording, line);
}
