/* Fits the debugger on the screen: where it is, what is wrong, the source, and beside or below that
 * the memory and the variables. */
#include "tui/debugger/debugger.h"

#include "grader/lab/report/report.h"
#include "toolchain/gather.h"

#include <inttypes.h>

enum { WIDE_FROM = 110, ALL_PANES_FROM = 36, GUTTER = 1, LEAST_VARIABLE_ROWS = 8 };

char *debugger_name_thread(const Debugger *debugger, RunPlace place)
{
    const LogbookLaunch *launch = logbook_launch(debugger->logbook);
    return simt_describe_thread(launch->grid, launch->block, place.block,
                                place.warp * WARP_SIZE + place.lane);
}

char *debugger_name_lines(const Debugger *debugger, const char *message)
{
    return gather_name_lines(debugger->files, message);
}

/* ---- The banner ---- */

static void add_why(Page *page, const Debugger *debugger, const Why *why)
{
    gboolean is_wrong = FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < why->facts->len; i++)
        is_wrong |= why_fact(why, i)->is_cause;
    for (guint i = 0; i < why->facts->len; i++)
        if (why_fact(why, i)->is_cause == is_wrong)
            g_string_append_printf(text, " %s", why_fact(why, i)->text);
    g_string_prepend(text, why->outcome ? why->outcome : "");
    g_autofree char *named = debugger_name_lines(debugger, g_strchug(text->str));
    page_item(page, is_wrong ? INK_BAD | INK_BOLD : INK_ACCENT, is_wrong ? "✗ " : "› ", INK_PLAIN,
              "%s", named);
}

static void add_finding(Page *page, const Debugger *debugger, const Finding *finding)
{
    const gboolean is_error = finding->severity == SEVERITY_ERROR;
    g_autofree char *message = debugger_name_lines(debugger, finding->message);
    g_autofree char *marker = g_strdup_printf("%s %s: ", is_error ? "✗" : "!",
                                              is_error ? verdict_words(finding->kind) : "warning");
    page_item(page, (is_error ? INK_BAD : INK_WARN) | INK_BOLD, marker, INK_PLAIN, "%s", message);
}

static void add_access(Rich *line, const Debugger *debugger, const char *title, RunPlace place)
{
    const gboolean is_here = travel_is_at(debugger, place);
    g_autofree char *who = debugger_name_thread(debugger, place);
    g_autofree char *words = g_strdup_printf("%s: %s, line %u", title, who, place.line);
    g_autofree char *named = debugger_name_lines(debugger, words);
    rich_addf(line, (is_here ? INK_ACCENT | INK_BOLD : INK_PLAIN) | INK_UNBROKEN, "%s %s",
              is_here ? "▸" : "·", named);
    rich_add(line, INK_PLAIN, "  ");
}

static void lay_out_banner(Debugger *debugger, int width, int most_rows)
{
    page_free(debugger->banner);
    Page *page = debugger->banner = page_new(width - 2);
    if (debugger->is_bare)
        return;
    if (debugger->debuggee->subject.note)
        page_item(page, INK_WARN | INK_BOLD, "! ", INK_WARN, "%s",
                  debugger->debuggee->subject.note);
    if (debugger_why(debugger))
        add_why(page, debugger, debugger_why(debugger));
    else if (debugger_finding(debugger))
        add_finding(page, debugger, debugger_finding(debugger));
    if (page_height(page) > most_rows) {
        g_ptr_array_set_size(page->lines, most_rows);
        rich_fit(page_at(page, most_rows - 1), page->width - (int)strlen(" y: more"));
        rich_add(page_at(page, most_rows - 1), INK_ACCENT, " y: more");
    }
    if (!debugger->rival.line || debugger_why(debugger) ||
        debugger->rival.launch != debugger->logbook->request.launch)
        return;
    g_autoptr(Rich) both = rich_new();
    add_access(both, debugger, "first", debugger->rival);
    add_access(both, debugger, "second",
               g_array_index(debugger->debuggee->places, RunPlace, debugger->finding));
    page_wrap(page, both);
}

/* ---- The source ---- */

static const Breakpoint *breakpoint_on(const Debugger *debugger, uint32_t line)
{
    for (guint i = 0; i < debugger->breakpoints->len; i++)
        if (g_array_index(debugger->breakpoints, Breakpoint, i).line == line)
            return &g_array_index(debugger->breakpoints, Breakpoint, i);
    return NULL;
}

static void add_source_line(Page *page, const Debugger *debugger, uint32_t number)
{
    const gboolean is_now = number == debugger_step(debugger)->line;
    const Finding *finding = debugger_finding(debugger);
    const Breakpoint *breakpoint = breakpoint_on(debugger, number);
    guint own_number = number;
    gather_place(debugger->files, &own_number);
    Rich *line = page_line(page);
    rich_add(line, INK_BAD | INK_BOLD, breakpoint ? "●" : " ");
    rich_addf(line,
              is_now                          ? INK_ACCENT | INK_BOLD | INK_REVERSE
              : (int)number == debugger->line ? INK_ACCENT | INK_BOLD
                                              : INK_FAINT,
              "%s%3u",
              is_now                          ? "▶"
              : (int)number == debugger->line ? "›"
                                              : " ",
              own_number);
    if (finding && (finding->line == number || finding->other_line == number))
        rich_add(line, INK_BAD | INK_BOLD, "✗");
    else
        rich_add(line, INK_FAINT, "│");
    g_autoptr(Rich) code = g_array_copy(page_at(debugger->source, (int)number - 1));
    rich_mark(code, 0, is_now ? INK_BOLD : 0);
    if (breakpoint && breakpoint->condition)
        rich_addf(code, INK_BAD, "   ● if %s", inquiry_text(breakpoint->condition));
    if (is_now || breakpoint) {
        const int top = page_height(page) - 1;
        g_autoptr(Rich) lead = g_ptr_array_steal_index(page->lines, (guint)top),
                        rest = rich_of(INK_FAINT, "     ┊");
        page_fold(page, lead, rest, code);
        page_mark(page, top, INK_TAG(DEBUG_TAG_LINE + number));
        return;
    }
    rich_append(line, code);
    rich_fit(line, page->width);
    rich_mark(line, 0, INK_TAG(DEBUG_TAG_LINE + number));
}

static void lay_out_source(Debugger *debugger, Rect area)
{
    Pane *pane = &debugger->view.panes[DEBUG_SOURCE];
    Page *page = pane_begin(pane, area);
    const int count = page_height(debugger->source), context = MIN(area.height / 3, 6);
    int first = 0, last = 0;
    debugger->line = CLAMP(debugger->line, 1, count);
    for (int number = 1; number <= count; number++) {
        first = number == debugger->line ? page_height(page) : first;
        add_source_line(page, debugger, (uint32_t)number);
        last = number == debugger->line ? page_height(page) - 1 : last;
    }
    if (debugger->follows)
        pane_reveal(pane, first - context, last + context);
}

/* ---- Fitting them together ---- */

/* Takes as much of the bottom of `area` as the variables need, or all if `fills`. Returns the row
 * of their title. */
static int lay_out_variables(Debugger *debugger, Rect area, gboolean fills)
{
    Pane *pane = &debugger->view.panes[DEBUG_VARIABLES];
    const int row = variables_lay_out(debugger, pane_begin(pane, area));
    debugger->variable_rows =
        MAX(debugger->variable_rows, MAX(page_height(pane->page), LEAST_VARIABLE_ROWS));
    const int spare = fills ? 0 : MAX(area.height - debugger->variable_rows, 0);
    pane->area.y += spare;
    pane->area.height -= spare;
    if (debugger->follows) {
        pane->top = 0;
        pane_reveal(pane, row, row + MIN(area.height / 3, 2));
    }
    variables_pin_ruler(pane->page, pane_top(pane));
    return pane->area.y - 1;
}

static void lay_out_memory(Debugger *debugger, Rect area)
{
    Pane *pane = &debugger->view.panes[DEBUG_MEMORY];
    const int row = memory_lay_out(debugger, pane_begin(pane, area), area.height);
    if (debugger->follows)
        pane_reveal(pane, row, row + 5);
}

/* The rows from `top` to before `end`, less one for a title. */
static Rect titled(int x, int width, int top, int end)
{
    return (Rect){ x, top + 1, width, MAX(end - top - 1, 1) };
}

void debugger_layout(View *view, int width, int height)
{
    Debugger *debugger = (Debugger *)view;
    for (int i = 0; i < DEBUG_PANES; i++)
        pane_clear(&view->panes[i]);
    if (!debugger->logbook)
        return;
    logbook_seek(debugger->logbook, debugger->step);
    debugger->shows_memory =
        view->focus == DEBUG_SOURCE ? debugger->shows_memory : view->focus == DEBUG_MEMORY;
    lay_out_banner(debugger, width, MAX(height / 10, 2));
    const int top = 1 + page_height(debugger->banner), room = height - top;
    if (width >= WIDE_FROM) {
        const int half = width / 2;
        const int split =
            lay_out_variables(debugger, titled(0, width, top + room / 2, height), FALSE);
        lay_out_source(debugger, titled(0, half, top, split));
        lay_out_memory(debugger, titled(half + GUTTER, width - half - GUTTER, top, split));
    } else if (height >= ALL_PANES_FROM) {
        const int first = top + room * 3 / 10, second = top + room * 13 / 20;
        lay_out_source(debugger, titled(0, width, top, first));
        lay_out_variables(debugger, titled(0, width, first, second), TRUE);
        lay_out_memory(debugger, titled(1, width - 1, second, height));
    } else {
        const int split = top + room * 2 / 5;
        lay_out_source(debugger, titled(0, width, top, split));
        if (debugger->shows_memory)
            lay_out_memory(debugger, titled(1, width - 1, split, height));
        else
            lay_out_variables(debugger, titled(0, width, split, height), TRUE);
    }
    debugger->follows = FALSE;
}

/* ---- Drawing ---- */

static void add_field(Rich *line, const char *name, const char *value, uint64_t count)
{
    rich_addf(line, INK_FAINT, " %s ", name);
    rich_add(line, INK_BOLD, value);
    if (count)
        rich_addf(line, INK_FAINT, " of %" PRIu64, count);
    rich_add(line, INK_PLAIN, " ");
}

static void draw_whereabouts(const Debugger *debugger, Canvas canvas)
{
    const Logbook *logbook = debugger->logbook;
    const LogbookLaunch *launch = logbook_launch(logbook);
    const LogbookStep *step = debugger_step(debugger);
    g_autofree char *block = simt_describe_position(launch->grid, logbook->request.block);
    g_autofree char *thread =
        simt_describe_position(launch->block, step->warp * WARP_SIZE + debugger->lane);
    g_autofree char *number = g_strdup_printf("%u", logbook->request.launch + 1);
    g_autofree char *warp = g_strdup_printf("%u", step->warp);
    g_autofree char *count = g_strdup_printf("%u", step->number + 1);
    g_autoptr(Rich) line = rich_new();
    rich_addf(line, INK_BOLD, " %s ", launch->kernel->source_name);
    if (logbook->launches->len > 1)
        add_field(line, "launch", number, logbook->launches->len);
    add_field(line, "block", block, dim3_volume(launch->grid));
    add_field(line, "warp", warp, (dim3_volume(launch->block) + WARP_SIZE - 1) / WARP_SIZE);
    add_field(line, "thread", thread, 0);
    add_field(line, "step", count,
              logbook_step(logbook, steps_to_end(logbook, debugger->step, 1))->number + 1);
    if (step->phase)
        rich_addf(line, INK_FAINT, " after %u barrier%s ", step->phase,
                  step->phase == 1 ? "" : "s");
    if (logbook->is_cut)
        rich_add(line, INK_WARN, " only the start is kept ");
    canvas_rich(canvas, 0, 0, line);
}

static int draw_tab(const Debugger *debugger, Canvas canvas, int x, int y, DebugPane pane)
{
    static const char *const names[] = { "Source", "Variables", "Memory" };
    const Ink ink =
        (int)pane == debugger->view.focus ? INK_ACCENT | INK_BOLD | INK_REVERSE : INK_PLAIN;
    return canvas_text(canvas, x, y, ink | INK_TAG(DEBUG_TAG_PANE + pane), " %d %s ", pane + 1,
                       names[pane]);
}

static void draw_conditions(const Debugger *debugger, Canvas row, int x)
{
    for (guint i = 0; i < debugger->breakpoints->len; i++) {
        const Breakpoint *breakpoint = &g_array_index(debugger->breakpoints, Breakpoint, i);
        if (!breakpoint->line)
            x = canvas_text(row, x, 0, INK_BAD, " ● when %s ", inquiry_text(breakpoint->condition));
    }
}

/* A pane that there is no room for has its tab beside that of the one in its place. */
static void draw_title(const Debugger *debugger, Canvas canvas, DebugPane pane)
{
    const Pane *panes = debugger->view.panes;
    const Rect area = panes[pane].area;
    const int left = area.x > 1 ? area.x - GUTTER : 0;
    const Canvas row =
        canvas_part(canvas, (Rect){ left, area.y - 1, area.x + area.width - left, 1 });
    const gboolean shares =
        pane != DEBUG_SOURCE && !(panes[DEBUG_VARIABLES].page && panes[DEBUG_MEMORY].page);
    canvas_rule(row, 0, NULL);
    int x = draw_tab(debugger, row, 1, 0, shares ? DEBUG_VARIABLES : pane);
    if (shares)
        x = draw_tab(debugger, row, x, 0, DEBUG_MEMORY);
    if (pane == DEBUG_SOURCE)
        draw_conditions(debugger, row, x + 1);
    else if (pane == DEBUG_MEMORY && debugger->mode != CELLS_VALUES)
        canvas_text(row, x + 1, 0, INK_ACCENT, " who last %s each cell ",
                    debugger->mode == CELLS_WRITERS ? "wrote" : "read");
    else if (pane == DEBUG_VARIABLES)
        canvas_text(row, x + 1, 0, INK_FAINT,
                    " as this line starts; * marks what has just changed ");
}

void debugger_draw(const View *view, Canvas canvas)
{
    const Debugger *debugger = (const Debugger *)view;
    if (!debugger->logbook) {
        canvas_text(canvas, 1, 1, INK_FAINT,
                    view->job ? "Running the block…"
                              : "Nothing has run. Press r to run the block.");
        return;
    }
    draw_whereabouts(debugger, canvas);
    for (int y = 0; y < page_height(debugger->banner); y++)
        canvas_rich(canvas, 1, 1 + y, page_at(debugger->banner, y));
    for (DebugPane pane = 0; pane < DEBUG_PANES; pane++)
        if (view->panes[pane].page)
            draw_title(debugger, canvas, pane);
}
