/* What each of the debugger's keys does. */
#include "tui/debugger/debugger.h"

#include "base/error.h"
#include "base/list.h"
#include "toolchain/gather.h"
#include "tui/screens/screens.h"

#include <string.h>

/* Up to DO_LAST_PAIR the actions come in pairs: forwards, and then backwards. */
enum {
    DO_LINE = 0,
    DO_OVER = 2,
    DO_TRIP = 4,
    DO_BARRIER = 6,
    DO_END = 8,
    DO_CONTINUE = 10,
    DO_WARP = 12,
    DO_BLOCK = 14,
    DO_LANE = 16,
    DO_WRITE = 18,
    DO_READ = 20,
    DO_ARRAY = 22,
    DO_CELL = 24,
    DO_CELL_ROW = 26,
    DO_CELL_PAGE = 28,
    DO_CURSOR = 30,
    DO_CURSOR_PAGE = 32,
    DO_PANE = 34,
    DO_FINDING = 36,
    DO_LAST_PAIR = DO_FINDING,
    DO_SOURCE = DO_LAST_PAIR + 2,
    DO_VARIABLES,
    DO_MEMORY,
    DO_TO_CURSOR,
    DO_BREAK,
    DO_CONDITION,
    DO_WATCH,
    DO_GO_TO,
    DO_LAUNCH,
    DO_RIVAL,
    DO_WHY,
    DO_OWNERS,
    DO_CAST,
    DO_BANNER,
    DO_BEGIN,
};

enum { BACK = 1, PAGE = 10, MOST_LAUNCHES = 200 };

static uint32_t count_warps(const Debugger *debugger)
{
    return (uint32_t)((dim3_volume(logbook_launch(debugger->logbook)->block) + WARP_SIZE - 1) /
                      WARP_SIZE);
}

static uint64_t count_blocks(const Debugger *debugger)
{
    return dim3_volume(logbook_launch(debugger->logbook)->grid);
}

static uint64_t go_round(uint64_t index, int direction, uint64_t count)
{
    return (index + (direction > 0 ? 1 : count - 1)) % count;
}

/* ---- Moving in time ---- */

static void step(Debugger *debugger, int action, int direction)
{
    static const struct {
        uint32_t (*find)(const Logbook *logbook, uint32_t from, int direction);
        const char *forwards, *backwards;
    } ways[] = {
        { steps_by_line, "This is the warp's last step.", "This is the warp's first step." },
        { steps_over_calls, "This is the warp's last line.", "This is the warp's first line." },
        { steps_by_trip, "The warp does not come to this line again.",
          "This is the warp's first visit to this line." },
        { steps_by_barrier, "The warp passes no more barriers.", "This is the warp's first step." },
        { steps_to_end, "", "" },
    };
    const uint32_t to = ways[action / 2].find(debugger->logbook, debugger->step, direction);
    job_cancel(&debugger->view);
    if (to != NO_STEP)
        travel_to_step(debugger, to);
    else if (direction > 0 && debugger->logbook->is_cut)
        app_notice(debugger->view.app, INK_WARN, "The block goes on, but no more of it is kept.");
    else
        app_notice(debugger->view.app, INK_FAINT, "%s",
                   direction > 0 ? ways[action / 2].forwards : ways[action / 2].backwards);
}

static void run_to_cursor(Debugger *debugger)
{
    g_autoptr(GArray) breakpoints = breakpoints_new();
    g_array_append_vals(breakpoints, &(Breakpoint){ (uint32_t)debugger->line, NULL }, 1);
    if (launch_has_line(logbook_launch(debugger->logbook), (uint32_t)debugger->line))
        travel_to_breakpoint(debugger, breakpoints, 1);
    else
        app_notice(debugger->view.app, INK_WARN, "The kernel has no code on that line.");
}

static const char *extent_searched(const Logbook *logbook, const Array *array)
{
    const gboolean is_blocks_own = array->space == SPACE_SHARED || array->is_read_only;
    if (logbook->is_cut || (logbook->are_others_cut && !is_blocks_own))
        return "the part of the launch that is kept";
    return is_blocks_own ? "this block" : "this launch";
}

static void go_to_access(Debugger *debugger, bool writes, int direction)
{
    const CellGrid grid = memory_grid(debugger, memory_selected(debugger));
    const uint64_t cell = debugger->cell.offset / grid.cell->size;
    const RunPlace place = steps_to_access(&grid, cell, debugger->step, direction, writes);
    g_autofree char *name = grid_name_cell(&grid, (int64_t)cell);
    if (place.line)
        travel_to_place(debugger, place);
    else
        app_notice(debugger->view.app, INK_FAINT, "Nothing %s %s %s in %s.",
                   writes ? "writes" : "reads", name, direction > 0 ? "later" : "earlier",
                   extent_searched(debugger->logbook, &grid.kept->array));
}

static void go_to_rival(Debugger *debugger)
{
    const FindingFacts *facts = &debugger_finding(debugger)->facts;
    const RunPlace later = g_array_index(debugger->debuggee->places, RunPlace, debugger->finding);
    const gboolean is_at_rival =
        travel_is_at(debugger, debugger->rival) && debugger->lane == debugger->rival.lane;
    debugger->cell = (CellAddress){ facts->address, (uint64_t)facts->offset };
    travel_to_place(debugger, is_at_rival ? later : debugger->rival);
}

/* ---- Breakpoints and watches ---- */

static gboolean remove_breakpoints(Debugger *debugger, uint32_t line)
{
    const guint before = debugger->breakpoints->len;
    for (guint i = before; i-- > 0;)
        if (g_array_index(debugger->breakpoints, Breakpoint, i).line == line)
            g_array_remove_index(debugger->breakpoints, i);
    return debugger->breakpoints->len < before;
}

static void toggle_breakpoint(Debugger *debugger)
{
    const Breakpoint breakpoint = { (uint32_t)debugger->line, NULL };
    if (remove_breakpoints(debugger, breakpoint.line))
        return;
    if (launch_has_line(logbook_launch(debugger->logbook), breakpoint.line))
        g_array_append_val(debugger->breakpoints, breakpoint);
    else
        app_notice(debugger->view.app, INK_WARN, "The kernel has no code on that line.");
}

static Inquiry *read_inquiry(const Debugger *debugger, const char *typed, GError **error)
{
    g_autoptr(Inquiry) inquiry = inquiry_parse(typed, error);
    return inquiry && inquiry_check(inquiry, debugger->logbook, error) ? g_steal_pointer(&inquiry)
                                                                       : NULL;
}

static gboolean is_blank(const char *typed)
{
    return typed[strspn(typed, " ")] == '\0';
}

/* condition: (line ':')? expression */
static gboolean condition_entered(View *view, const char *typed, GError **error)
{
    Debugger *debugger = (Debugger *)view;
    if (is_blank(typed)) {
        g_array_set_size(debugger->breakpoints, 0);
        return TRUE;
    }
    char *end = NULL;
    const guint64 line = g_ascii_strtoull(typed, &end, 10);
    const gboolean has_line = end != typed && (*end == ':' || is_blank(end));
    if (has_line &&
        (line > G_MAXINT || !launch_has_line(logbook_launch(debugger->logbook), (uint32_t)line)))
        return input_error(error, "the kernel has no code on line %" G_GUINT64_FORMAT, line);
    const char *text = has_line ? end + (*end == ':') : typed;
    const Breakpoint breakpoint = { has_line ? (uint32_t)line : 0,
                                    is_blank(text) ? NULL : read_inquiry(debugger, text, error) };
    if (!is_blank(text) && !breakpoint.condition)
        return FALSE;
    remove_breakpoints(debugger, breakpoint.line);
    g_array_append_val(debugger->breakpoints, breakpoint);
    travel_to_breakpoint(debugger, debugger->breakpoints, 1);
    return TRUE;
}

static gboolean watch_entered(View *view, const char *typed, GError **error)
{
    Debugger *debugger = (Debugger *)view;
    if (is_blank(typed)) {
        g_ptr_array_set_size(debugger->watches, 0);
        return TRUE;
    }
    Inquiry *watch = read_inquiry(debugger, typed, error);
    if (!watch)
        return FALSE;
    g_ptr_array_add(debugger->watches, watch);
    debugger->shows_memory = FALSE;
    debugger->follows = TRUE;
    view->focus = view->focus == DEBUG_MEMORY ? DEBUG_VARIABLES : view->focus;
    return TRUE;
}

/* ---- Moving among threads and cells ---- */

/* position: x (',' y (',' z)?)?, or one linear number. */
static gboolean read_position(const char *text, Dim3 size, const char *noun, uint64_t *index,
                              GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 4);
    const guint count = g_strv_length(words);
    const uint64_t limits[] = { count == 1 ? dim3_volume(size) : size.x, size.y, size.z };
    guint64 at[3] = { 0 };
    for (guint i = 0; i < MAX(count, 1); i++)
        if (count == 0 || count > 3 ||
            !g_ascii_string_to_unsigned(g_strstrip(words[i]), 10, 0, limits[i] - 1, &at[i], NULL)) {
            g_autofree char *last = simt_describe_position(size, dim3_volume(size) - 1);
            return input_error(error, "the %ss go from 0 to %s", noun, last);
        }
    *index = at[0] + size.x * (at[1] + (uint64_t)size.y * at[2]);
    return TRUE;
}

static gboolean select_cell(Debugger *debugger, const char *typed, GError **error)
{
    g_autofree char *name = g_strstrip(g_strndup(typed, strcspn(typed, "[")));
    const LogbookArray *kept = grid_find(debugger->logbook, name);
    if (!kept)
        return input_error(error, "there is no array called %s", name);
    const CellGrid grid = memory_grid(debugger, kept);
    uint64_t index = 0;
    guint count = 0;
    for (const char *open = typed; (open = strchr(open, '[')); count++) {
        char *end = NULL;
        const guint64 number = g_ascii_strtoull(++open, &end, 10);
        if (end == open || *end != ']' || count > (grid.columns > 0) ||
            number >= (count ? grid.columns : grid.count))
            return input_error(error, "%s has no such element", name);
        index = index * grid.columns + number * (grid.element->size / grid.cell->size);
    }
    if (index >= grid.count)
        return input_error(error, "%s has no such element", name);
    debugger->cell = (CellAddress){ kept->array.base, index * grid.cell->size };
    debugger->view.focus = DEBUG_MEMORY;
    debugger->follows = TRUE;
    return TRUE;
}

/* target: ("block" position)? ("thread" position | "warp" number)? | array ('[' number ']')* */
static gboolean target_entered(View *view, const char *typed, GError **error)
{
    Debugger *debugger = (Debugger *)view;
    g_autoptr(GRegex) pattern =
        g_regex_new("^ *(?:b(?:lock)? *\\(?([0-9][0-9, ]*)\\)? *)?(?:([tw])(?:hread|arp)? "
                    "*\\(?([0-9][0-9, ]*)\\)? *)?$",
                    0, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(pattern, typed, 0);
    if (is_blank(typed))
        return TRUE;
    if (g_strv_length(parts) < 3)
        return select_cell(debugger, typed, error);
    const LogbookLaunch *launch = logbook_launch(debugger->logbook);
    const char kind = g_strv_length(parts) > 3 ? *parts[2] : '\0';
    uint64_t block = debugger->logbook->request.block, warp = debugger_step(debugger)->warp,
             thread = 0;
    if ((*parts[1] && !read_position(parts[1], launch->grid, "block", &block, error)) ||
        (kind == 'w' &&
         !read_position(parts[3], (Dim3){ count_warps(debugger), 1, 1 }, "warp", &warp, error)) ||
        (kind == 't' && !read_position(parts[3], launch->block, "thread", &thread, error)))
        return FALSE;
    debugger->lane = kind == 't' ? thread % WARP_SIZE : debugger->lane;
    travel_sideways(debugger, debugger->logbook->request.launch, block,
                    (uint32_t)(kind == 't' ? thread / WARP_SIZE : warp));
    return TRUE;
}

static void launch_chosen(View *view, guint choice)
{
    travel_to_place((Debugger *)view, (RunPlace){ .launch = choice, .step = NO_STEP });
}

static void offer_launches(Debugger *debugger)
{
    const GArray *launches = debugger->debuggee->launches;
    g_autoptr(GPtrArray) choices = list_new();
    for (guint i = 0; i < MIN(launches->len, MOST_LAUNCHES); i++) {
        const LogbookLaunch *launch = &g_array_index(launches, LogbookLaunch, i);
        list_add(choices, "%u  %s: %" G_GUINT64_FORMAT " x %" G_GUINT64_FORMAT " threads", i + 1,
                 launch->kernel ? launch->kernel->source_name : "not run",
                 dim3_volume(launch->grid), dim3_volume(launch->block));
    }
    const guint count = choices->len;
    g_ptr_array_add(choices, NULL);
    View *menu = menu_open(&debugger->view, "Launches", NULL, (const char *const *)choices->pdata,
                           launch_chosen);
    menu_select(menu, MIN(debugger->logbook->request.launch, count - 1));
}

static void move_cell(Debugger *debugger, int64_t cells)
{
    const CellGrid grid = memory_grid(debugger, memory_selected(debugger));
    const int64_t index = (int64_t)(debugger->cell.offset / grid.cell->size) + cells;
    if (index >= 0 && (uint64_t)index < grid.count)
        debugger->cell.offset = (uint64_t)index * grid.cell->size;
}

static void move_array(Debugger *debugger, int direction)
{
    GPtrArray *arrays = debugger->logbook->arrays;
    guint index = 0;
    g_ptr_array_find(arrays, memory_selected(debugger), &index);
    const LogbookArray *next =
        arrays->pdata[debugger->view.focus == DEBUG_MEMORY ? go_round(index, direction, arrays->len)
                                                           : index];
    if (next->array.base != debugger->cell.base)
        debugger->cell = (CellAddress){ next->array.base, 0 };
    debugger->view.focus = DEBUG_MEMORY;
}

static void move_lane(Debugger *debugger, int direction)
{
    do
        debugger->lane = (uint32_t)go_round(debugger->lane, direction, WARP_SIZE);
    while (!(debugger_step(debugger)->live >> debugger->lane & 1));
}

static void move(Debugger *debugger, int action, int direction)
{
    const LogbookRequest *request = &debugger->logbook->request;
    const uint32_t warp = debugger_step(debugger)->warp;
    debugger->follows = TRUE;
    if (action <= DO_END)
        step(debugger, action, direction);
    else if (action == DO_CONTINUE)
        travel_to_breakpoint(debugger, debugger->breakpoints, direction);
    else if (action == DO_WARP)
        travel_sideways(debugger, request->launch, request->block,
                        (uint32_t)go_round(warp, direction, count_warps(debugger)));
    else if (action == DO_BLOCK)
        travel_sideways(debugger, request->launch,
                        go_round(request->block, direction, count_blocks(debugger)), warp);
    else if (action == DO_LANE)
        move_lane(debugger, direction);
    else if (action == DO_WRITE || action == DO_READ)
        go_to_access(debugger, action == DO_WRITE, direction);
    else if (action == DO_ARRAY)
        move_array(debugger, direction);
    else if (action <= DO_CELL_PAGE)
        move_cell(debugger,
                  direction * (action == DO_CELL ? 1
                                                 : (int64_t)debugger->cells_across *
                                                       (action == DO_CELL_ROW ? 1 : PAGE)));
    else if (action <= DO_CURSOR_PAGE)
        debugger->line += direction * (action == DO_CURSOR ? 1 : PAGE);
    else if (action == DO_PANE)
        debugger->view.focus =
            (int)go_round((uint64_t)debugger->view.focus, direction, DEBUG_PANES);
    else
        travel_to_finding(debugger,
                          (guint)go_round((uint64_t)MAX(debugger->finding, direction > 0 ? -1 : 0),
                                          direction, debugger->debuggee->findings->len));
}

/* ---- The view ---- */

static void begin(Debugger *debugger)
{
    const Debuggee *debuggee = debugger->debuggee;
    const Why *why = debuggee->why;
    const WhyFact *fact = why ? why_main_fact(why) : NULL;
    if (why)
        debugger->cell = fact && fact->base ? (CellAddress){ fact->base, fact->offset }
                                            : (CellAddress){ why->base, why->offset };
    if (debuggee->first_finding >= 0)
        travel_to_finding(debugger, (guint)debuggee->first_finding);
    else
        travel_to_place(debugger, debuggee->start);
}

static void ask(Debugger *debugger, int action)
{
    View *view = &debugger->view;
    if (action == DO_CONDITION)
        prompt_open(
            view, "Stop when",
            "A condition in C, such as `i == 70` or `sum > 9 && threadIdx.x < 4`, stops where it "
            "becomes true in some lane. `23: half == 1` stops only on line 23. Nothing at all "
            "removes every breakpoint.",
            NULL, condition_entered);
    else if (action == DO_WATCH)
        prompt_open(
            view, "Watch",
            "An expression in C to show for every lane, such as `tile[ty][k]` or `row * N + col`. "
            "Nothing at all removes every watch.",
            NULL, watch_entered);
    else
        prompt_open(view, "Go to",
                    "`thread 70`, `warp 2`, `block 1,0 thread 3,5`, or a cell such as `C[2][5]`.",
                    NULL, target_entered);
}

static gboolean has_banner(const Debugger *debugger)
{
    return debugger_why(debugger) || debugger_finding(debugger);
}

static void debugger_update(View *view, int action)
{
    Debugger *debugger = (Debugger *)view;
    if (action < DO_SOURCE)
        move(debugger, action & ~BACK, action & BACK ? -1 : 1);
    else if (action <= DO_MEMORY)
        view->focus = action - DO_SOURCE;
    else if (action == DO_TO_CURSOR)
        run_to_cursor(debugger);
    else if (action == DO_BREAK)
        toggle_breakpoint(debugger);
    else if (action <= DO_GO_TO)
        ask(debugger, action);
    else if (action == DO_LAUNCH)
        offer_launches(debugger);
    else if (action == DO_RIVAL)
        go_to_rival(debugger);
    else if (action == DO_WHY)
        (view->focus == DEBUG_MEMORY || !has_banner(debugger) ? explain_cell
                                                              : explain_open)(debugger);
    else if (action == DO_OWNERS)
        debugger->mode = (debugger->mode + 1) % CELLS_MODES;
    else if (action == DO_CAST)
        memory_cast(debugger);
    else if (action == DO_BANNER)
        debugger->is_bare = !debugger->is_bare;
    else
        begin(debugger);
    debugger->follows |= action >= DO_SOURCE && action <= DO_MEMORY;
    debugger->shows_memory |= action == DO_OWNERS;
}

static gboolean debugger_offers(const View *view, int action)
{
    const Debugger *debugger = (const Debugger *)view;
    if (!debugger->logbook)
        return action == DO_BEGIN;
    const gboolean has_cells = memory_selected(debugger) != NULL;
    switch (action < DO_SOURCE ? action & ~BACK : action) {
    case DO_CONTINUE:
        return debugger->breakpoints->len > 0;
    case DO_WARP:
        return count_warps(debugger) > 1;
    case DO_BLOCK:
        return count_blocks(debugger) > 1;
    case DO_LANE:
        return view->focus == DEBUG_VARIABLES;
    case DO_CELL:
    case DO_CELL_ROW:
    case DO_CELL_PAGE:
    case DO_CAST:
        return view->focus == DEBUG_MEMORY && has_cells;
    case DO_WRITE:
    case DO_READ:
    case DO_ARRAY:
    case DO_OWNERS:
        return has_cells;
    case DO_CURSOR:
    case DO_CURSOR_PAGE:
    case DO_TO_CURSOR:
        return view->focus == DEBUG_SOURCE;
    case DO_FINDING:
        return debugger->debuggee->findings->len > 0;
    case DO_LAUNCH:
        return debugger->debuggee->launches->len > 1;
    case DO_RIVAL:
        return debugger->rival.line != 0;
    case DO_BANNER:
        return has_banner(debugger);
    default:
        return TRUE;
    }
}

/* The footer offers what suits the pane that has the keys. */
static const char *debugger_caption(const View *view, int action)
{
    static const struct {
        int action;
        DebugPane pane;
        const char *caption;
    } rows[] = {
        { DO_TRIP, DEBUG_SOURCE, "iteration" }, { DO_BARRIER, DEBUG_SOURCE, "barrier" },
        { DO_BREAK, DEBUG_SOURCE, "break" },    { DO_CONDITION, DEBUG_SOURCE, "when" },
        { DO_WATCH, DEBUG_VARIABLES, "watch" }, { DO_WRITE, DEBUG_MEMORY, "to its write" },
        { DO_ARRAY, DEBUG_MEMORY, "array" },    { DO_OWNERS, DEBUG_MEMORY, "who" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rows[i].action == action && (int)rows[i].pane == view->focus)
            return rows[i].caption;
    if (action == DO_FINDING && ((const Debugger *)view)->debuggee->findings->len > 1)
        return "finding";
    return NULL;
}

static void debugger_click(View *view, int tag)
{
    Debugger *debugger = (Debugger *)view;
    if (!debugger->logbook)
        return;
    if (tag >= DEBUG_TAG_LINE) {
        debugger->line = tag - DEBUG_TAG_LINE;
        view->focus = DEBUG_SOURCE;
    } else if (tag >= DEBUG_TAG_CELL) {
        if ((guint)(tag - DEBUG_TAG_CELL) < debugger->shown_cells->len)
            debugger->cell =
                g_array_index(debugger->shown_cells, CellAddress, tag - DEBUG_TAG_CELL);
        view->focus = DEBUG_MEMORY;
    } else if (tag >= DEBUG_TAG_LANE) {
        if (debugger_step(debugger)->live >> (tag - DEBUG_TAG_LANE) & 1)
            debugger->lane = (uint32_t)(tag - DEBUG_TAG_LANE);
        view->focus = DEBUG_VARIABLES;
    } else {
        view->focus = tag - DEBUG_TAG_PANE;
    }
}

static void debugger_clear(View *view)
{
    Debugger *debugger = (Debugger *)view;
    logbook_free(debugger->logbook);
    why_free(debugger->why);
    page_free(debugger->source);
    page_free(debugger->banner);
    g_array_unref(debugger->files);
    g_array_unref(debugger->casts);
    g_array_unref(debugger->breakpoints);
    g_array_unref(debugger->shown_cells);
    g_ptr_array_unref(debugger->watches);
    debuggee_unref(debugger->debuggee);
}

/* Of two bindings of one key, the first that is offered has it. */
static const Binding debugger_keys[] = {
    { "x", DO_RIVAL, "the race's other access", "other access", NULL },
    { "y", DO_WHY, "why: what is wrong, or in the memory pane, how the cell came to be", "why",
      NULL },
    { "Right", DO_LANE, "the next lane", "lane", "←→" },
    { "Left", DO_LANE + BACK, "the lane before", NULL, NULL },
    { "Right l", DO_CELL, "the next cell", "cell", "←→" },
    { "Left h", DO_CELL + BACK, "the cell before", NULL, NULL },
    { "Down j", DO_CELL_ROW, "the cell below", NULL, NULL },
    { "Up k", DO_CELL_ROW + BACK, "the cell above", NULL, NULL },
    { "PgDn", DO_CELL_PAGE, "ten rows down", NULL, NULL },
    { "PgUp", DO_CELL_PAGE + BACK, "ten rows up", NULL, NULL },
    { "n Right l", DO_LINE, "step to the warp's next line", "step", NULL },
    { "p N Left h", DO_LINE + BACK, "step back", "step back", NULL },
    { ".", DO_OVER, "the next line, passing over calls", NULL, NULL },
    { ",", DO_OVER + BACK, "the line before, likewise", NULL, NULL },
    { "i", DO_TRIP, "the next iteration: this line's next visit", NULL, NULL },
    { "I", DO_TRIP + BACK, "the iteration before", NULL, NULL },
    { "b", DO_BARRIER, "just past the next barrier", NULL, NULL },
    { "B", DO_BARRIER + BACK, "just past the barrier before", NULL, NULL },
    { "End G", DO_END, "the warp's last step", NULL, NULL },
    { "Home", DO_END + BACK, "its first step", NULL, NULL },
    { "c", DO_CONTINUE, "continue to the next breakpoint", "continue", NULL },
    { "C", DO_CONTINUE + BACK, "continue backwards", NULL, NULL },
    { "Tab", DO_PANE, "the next pane: source, variables, memory", "pane", NULL },
    { "Shift-Tab", DO_PANE + BACK, "the pane before", NULL, NULL },
    { "Enter", DO_TO_CURSOR, "run to the cursor's line", NULL, NULL },
    { "s Enter", DO_WRITE, "run to the selected cell's next write", NULL, NULL },
    { "S", DO_WRITE + BACK, "back to its last write", NULL, NULL },
    { "u", DO_READ, "run to its next use, or read", NULL, NULL },
    { "U", DO_READ + BACK, "back to its last read", NULL, NULL },
    { "a", DO_ARRAY, "the next array", NULL, NULL },
    { "A", DO_ARRAY + BACK, "the array before", NULL, NULL },
    { "o", DO_OWNERS, "cells show values, who wrote them, or who read them", NULL, NULL },
    { "t", DO_CAST, "see the array as another type", "type", NULL },
    { "v", DO_WATCH, "watch an expression", NULL, NULL },
    { "w", DO_WARP, "the same point in the next warp", "warp", NULL },
    { "W", DO_WARP + BACK, "in the warp before", NULL, NULL },
    { "]", DO_BLOCK, "the same point in the next block", "block", NULL },
    { "[", DO_BLOCK + BACK, "in the block before", NULL, NULL },
    { "Space", DO_BREAK, "set or remove a breakpoint on the cursor's line", NULL, NULL },
    { "/", DO_CONDITION, "stop on a condition", NULL, NULL },
    { "g", DO_GO_TO, "go to a thread, a block or a cell", "go to", NULL },
    { "L", DO_LAUNCH, "another launch", "launch", NULL },
    { "f", DO_FINDING, "the next finding", NULL, NULL },
    { "F", DO_FINDING + BACK, "the finding before", NULL, NULL },
    { "r", DO_BEGIN, "return to where the debugger opened", NULL, NULL },
    { "z", DO_BANNER, "hide or show the message at the top", NULL, NULL },
    { "1", DO_SOURCE, "the source", NULL, NULL },
    { "2", DO_VARIABLES, "the variables, where Left and Right choose a lane", NULL, NULL },
    { "3", DO_MEMORY, "the memory, where the arrows choose a cell", NULL, NULL },
    { "Down j", DO_CURSOR, "move the cursor down", NULL, NULL },
    { "Up k", DO_CURSOR + BACK, "move it up", NULL, NULL },
    { "PgDn", DO_CURSOR_PAGE, "ten lines down", NULL, NULL },
    { "PgUp", DO_CURSOR_PAGE + BACK, "ten lines up", NULL, NULL },
};

static const ViewOps debugger_ops = {
    .about =
        "The marked line is about to run, and all values are as it starts. The interpreter runs "
        "each warp up to a barrier in turn, so memory also holds what the warps before this one "
        "have done. A capital letter goes backwards.",
    VIEW_KEYS(debugger_keys),
    .update = debugger_update,
    .offers = debugger_offers,
    .caption = debugger_caption,
    .click = debugger_click,
    .layout = debugger_layout,
    .draw = debugger_draw,
    .clear = debugger_clear,
};

void debugger_open(App *app, Debuggee *debuggee)
{
    const DebugSubject *subject = &debuggee->subject;
    Debugger *debugger = view_open(app, &debugger_ops, sizeof *debugger, NULL);
    view_set_title(&debugger->view, "Debugger%s%s", subject->about ? " › " : "",
                   subject->about ? subject->about : "");
    debugger->debuggee = debuggee_ref(debuggee);
    debugger->source = page_of_cuda(*subject->source ? subject->source : "\n");
    debugger->files = gather_files(subject->source);
    debugger->breakpoints = breakpoints_new();
    debugger->watches = g_ptr_array_new_with_free_func((GDestroyNotify)inquiry_free);
    debugger->shown_cells = g_array_new(FALSE, FALSE, sizeof(CellAddress));
    debugger->casts = g_array_new(FALSE, FALSE, sizeof(ArrayCast));
    debugger->finding = -1;
    begin(debugger);
}
