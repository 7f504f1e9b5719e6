/* The puzzle screen. It is a lab screen (lab.h) that shows the task, the source and a picture of
 * the run all at once, and whose arrow keys move through that picture. */
#include "tui/screens/lab.h"
#include "tui/screens/question.h"

/* ---- Keys ---- */

enum {
    DO_NEXT_THREAD = LAB_ACTIONS,
    DO_PREVIOUS_THREAD,
    DO_NEXT_STAGE,
    DO_PREVIOUS_STAGE,
    DO_CELL_RIGHT,
    DO_CELL_LEFT,
    DO_CELL_DOWN,
    DO_CELL_UP,
    DO_DESELECT,
};

static gboolean has_selection(const LabScreen *screen)
{
    return screen->scene && (screen->focus.has_thread || screen->focus.array != SCENE_NONE);
}

static void show_selection(LabScreen *screen)
{
    screen->tab = LAB_RESULT;
    screen->follow_selection = TRUE;
}

static void puzzle_update(View *view, int action)
{
    LabScreen *screen = (LabScreen *)view;
    SceneFocus *focus = &screen->focus;
    if (action < LAB_ACTIONS) {
        const LabTab tab = screen->tab;
        lab_update(view, action);
        if (action == LAB_HINT) /* which is shown without taking the room of the other panes */
            screen->tab = tab;
        return;
    }
    if (action == DO_NEXT_THREAD || action == DO_PREVIOUS_THREAD)
        focus_step_thread(screen->scene, focus, action == DO_NEXT_THREAD ? 1 : -1);
    else if (action == DO_NEXT_STAGE || action == DO_PREVIOUS_STAGE)
        focus_step_stage(screen->scene, focus, action == DO_NEXT_STAGE ? 1 : -1);
    else if (action == DO_DESELECT)
        *focus = (SceneFocus){ focus->stage, focus->thread, .array = SCENE_NONE };
    else
        focus_move_cell(screen->scene, focus, (action == DO_CELL_RIGHT) - (action == DO_CELL_LEFT),
                        (action == DO_CELL_DOWN) - (action == DO_CELL_UP));
    show_selection(screen);
}

/* Until a cell is selected, Up and Down scroll the pane that is in focus. */
static gboolean puzzle_offers(const View *view, int action)
{
    const LabScreen *screen = (const LabScreen *)view;
    if (action < LAB_ACTIONS)
        return lab_offers(view, action);
    if (!screen->scene)
        return FALSE;
    if (action == DO_NEXT_STAGE || action == DO_PREVIOUS_STAGE)
        return screen->scene->stages->len > 1;
    if (action == DO_CELL_DOWN || action == DO_CELL_UP)
        return screen->tab == LAB_RESULT && screen->focus.array != SCENE_NONE;
    return action != DO_DESELECT || has_selection(screen);
}

static void puzzle_click(View *view, int tag)
{
    LabScreen *screen = (LabScreen *)view;
    const guint thread = (guint)(tag - SCENE_TAG_THREAD), cell = (guint)(tag - SCENE_TAG_CELL);
    if (tag < SCENE_TAG_THREAD) {
        lab_click(view, tag);
        return;
    }
    if (!screen->scene)
        return;
    if (tag < SCENE_TAG_CELL)
        focus_select_thread(screen->scene, &screen->focus, thread);
    else
        focus_select_cell(screen->scene, &screen->focus, cell / SCENE_MAX_CELLS,
                          cell % SCENE_MAX_CELLS);
    screen->tab = LAB_RESULT;
}

static const Binding puzzle_keys[] = {
    { "Enter ^N", LAB_GO_ON, "go on with the course", "go on", NULL },
    { "e", LAB_EDIT, "edit the file in $VISUAL or $EDITOR; it runs when you save", "edit", NULL },
    { "h ^T", LAB_HINT, "a hint, then a stronger one", NULL, NULL },
    { "a", LAB_PREDICT, "answer the predictions", NULL, NULL },
    { "t", DO_NEXT_THREAD, "follow the next thread: what it reads and writes", "thread", NULL },
    { "T", DO_PREVIOUS_THREAD, "the thread before", NULL, NULL },
    { "b", DO_NEXT_STAGE, "the next step, from one barrier to the next", "step", NULL },
    { "B", DO_PREVIOUS_STAGE, "the step before", NULL, NULL },
    { "Right", DO_CELL_RIGHT, "select a cell, or the one to its right", "cell", NULL },
    { "Left", DO_CELL_LEFT, "the cell to the left", NULL, NULL },
    { "Down j", DO_CELL_DOWN, "the cell below", NULL, NULL },
    { "Up k", DO_CELL_UP, "the cell above", NULL, NULL },
    { "Esc", DO_DESELECT, "show all the threads again", "all", NULL },
    { "d", LAB_DEBUG, "step through it in the debugger, line by line", "debug", NULL },
    { "Tab", LAB_NEXT_TAB, "give more room to the task, the source or the result", "switch", NULL },
    { "Shift-Tab", LAB_PREVIOUS_TAB, "the other way round", NULL, NULL },
    { "s ^O", LAB_PROVIDED, "the provided kernel", "solution", NULL },
    { "R", LAB_RESET, "go back to the starter, keeping a backup", "reset", NULL },
    { "r ^R F5", LAB_RUN, "run it again", "run", NULL },
    { "L ^L", LAB_LESSON, "the lesson", "lesson", NULL },
    { "1", LAB_SHOW_TASK, "the task", NULL, NULL },
    { "2", LAB_SHOW_SOURCE, "the source", NULL, NULL },
    { "3", LAB_SHOW_RESULT, "the result", NULL, NULL },
    { "Down j", LAB_DOWN, "the next line", NULL, NULL },
    { "Up k", LAB_UP, "the line above", NULL, NULL },
};

/* ---- The task and the result ---- */

/* The lesson comes first, so that a pane with too few rows can scroll it away and keep the task. */
static void write_task(const LabScreen *screen, Page *page, int *lesson_rows)
{
    const Question *question = screen->predictions->question;
    page_markdown(page, screen->lesson ? screen->lesson : "");
    *lesson_rows = page_height(page);
    g_autoptr(Document) document = document_new();
    document_markdown(document_item(document, INK_ACCENT | INK_BOLD, "Task: "),
                      question_prompt(question));
    document_code(document, "cuda", question_code(question));
    for (guint i = 0; i < screen->hints; i++)
        question_text_hint(document, i, question_hint_count(question), question_hint(question, i));
    page_add(page, document);
}

static void write_pass(Document *document, const LabScreen *screen)
{
    Document *line = document_add(document, BLOCK_TEXT);
    document_span(line, INK_GOOD | INK_BOLD | INK_REVERSE | INK_UNBROKEN, " ✓ Solved ");
    if (screen->n_labs)
        document_span(line, INK_GOOD | INK_BOLD, " %u of %u puzzle%s.", screen->n_labs_passed,
                      screen->n_labs, screen->n_labs == 1 ? "" : "s");
    document_span(line, INK_PLAIN, " ");
    if (!screen->item->assessed)
        document_markdown(line, question_solution(screen->predictions->question));
}

/* Whether the picture shows what the verdict is about. */
static gboolean is_explained(const LabScreen *screen)
{
    return screen->scene && screen->report &&
           (screen->scene->verdict == screen->report->verdict || report_is_right(screen->report));
}

/* Above the picture: the selection if there is one, and otherwise how the run went. The report's
 * own messages may be about another case than the picture's, so they are the last resort. */
static void write_lead(Document *document, const LabScreen *screen, const ReportView *view)
{
    const Report *report = screen->report;
    const gboolean is_starter = report->origin == ORIGIN_STARTER;
    if (has_selection(screen)) {
        scene_write_caption(document, screen->scene, &screen->focus);
        return;
    }
    if (report->verdict == VERDICT_PASS) {
        write_pass(document, screen);
    } else if (!is_explained(screen)) {
        report_write_outcome(document, report, view);
    } else if (report->verdict == VERDICT_GOAL_MISSED && report->findings->len) {
        Finding missed = *(const Finding *)report->findings->pdata[0];
        missed.advice = is_starter ? NULL : missed.advice;
        report_write_finding(document, &missed, view);
    } else if (!is_starter || report->verdict != VERDICT_WRONG_RESULT) {
        scene_write_caption(document, screen->scene, &screen->focus);
    }
}

/* Below the picture. The starter gets no advice, which would give the puzzle away. */
static void write_remarks(Document *document, const LabScreen *screen, const ReportView *view)
{
    const Report *report = screen->report;
    const Finding *first = report->findings->len ? report->findings->pdata[0] : NULL;
    if (report->verdict == VERDICT_PASS) {
        report_write_findings(document, report, view);
        return;
    }
    if (report->verdict == VERDICT_GOAL_MISSED) {
        lab_write_goals(document, screen);
    } else if (first && first->advice && report->origin != ORIGIN_STARTER) {
        g_autofree char *advice = report_name_lines(view, first->advice);
        document_span(document_item(document, INK_ACCENT | INK_BOLD, "Try: "), INK_PLAIN, "%s",
                      advice);
    }
    report_write_output(document, report->output, view);
}

static void write_result(const LabScreen *screen, SceneDetail detail, Page *page)
{
    enum { CAPTION_ROWS = 2 }; /* so that the picture stays still as the selection moves */
    const Report *report = screen->report;
    const ReportView view = lab_report_view(screen);
    g_autoptr(Document) lead = document_new(), rest = document_new();
    if (screen->unreadable)
        document_text(lead, INK_BAD, "%s", screen->unreadable->message);
    else if (!report || (!screen->is_drawn && screen->view.job))
        document_text(lead, INK_FAINT, screen->view.job ? "Running…" : "Press r to run it.");
    else
        write_lead(lead, screen, &view);
    page_add(page, lead);
    while (has_selection(screen) && page_height(page) < CAPTION_ROWS)
        page_line(page);
    if (!screen->scene)
        return;
    scene_write(rest, screen->scene, &screen->focus, detail, page->width);
    if (is_explained(screen))
        write_remarks(rest, screen, &view);
    page_add(page, rest);
}

/* ---- Fitting them on the screen ---- */

enum { WIDE_FROM = 150, SOURCE_WIDTH = 82, RESULT_WIDTH = 80, GUTTER = 1, TOP_ROW = 1 };
enum { LEAST_ROWS = 3, USEFUL_ROWS = 5 };

/* Gives a pane more of the `room` that is left, until it has `wanted` rows. */
static void grant(Pane *pane, int wanted, int *room)
{
    const int more =
        CLAMP(MIN(wanted, page_height(pane->page)) - pane->area.height, 0, MAX(*room, 0));
    pane->area.height += more;
    *room -= more;
}

/* Stacks the first `count` panes, with a rule above each but the first. Each gets a few rows. The
 * one in focus then gets all that it needs, and the others follow. The lesson comes last, unless
 * the task is in focus. */
static void share_rows(LabScreen *screen, int count, int room, int lesson_rows)
{
    Pane *panes = screen->view.panes;
    const int task_rows = page_height(panes[LAB_TASK].page) - lesson_rows;
    room -= count - 1;
    for (int i = 0; i < count; i++) {
        panes[i].area.height = 0;
        grant(&panes[i],
              MIN(i == LAB_TASK ? MIN(task_rows, LEAST_ROWS) : LEAST_ROWS, room / (count - i)),
              &room);
    }
    if (screen->hints)
        grant(&panes[LAB_TASK], MIN(task_rows, USEFUL_ROWS), &room);
    if ((int)screen->tab < count)
        grant(&panes[screen->tab], G_MAXINT, &room);
    grant(&panes[LAB_SOURCE], USEFUL_ROWS, &room);
    if (count > LAB_RESULT)
        grant(&panes[LAB_RESULT], G_MAXINT, &room);
    grant(&panes[LAB_TASK], task_rows, &room);
    grant(&panes[LAB_SOURCE], G_MAXINT, &room);
    if (room >= lesson_rows)
        grant(&panes[LAB_TASK], G_MAXINT, &room);
    panes[count - 1].area.height += MAX(room, 0);
    for (int i = 1; i < count; i++)
        panes[i].area.y = panes[i - 1].area.y + panes[i - 1].area.height + 1;
}

/* The row of the selected cell, or else of the first that the selected thread touches; or -1. */
static int find_selection(const LabScreen *screen, const Page *page)
{
    const SceneFocus *focus = &screen->focus;
    for (int row = 0; row < page_height(page); row++) {
        const Rich *line = page_at(page, row);
        for (const Cell *cell = rich_cells(line); cell < rich_cells(line) + rich_width(line);
             cell++)
            if (focus->array == SCENE_NONE
                    ? TAG_OF(cell->ink) >= SCENE_TAG_CELL && cell->ink & INK_REVERSE
                    : TAG_OF(cell->ink) == scene_cell_tag((guint)focus->array, focus->cell))
                return row;
    }
    return -1;
}

static void scroll_panes(LabScreen *screen, int lesson_rows)
{
    Pane *task = &screen->view.panes[LAB_TASK], *result = &screen->view.panes[LAB_RESULT];
    if (screen->tab != LAB_TASK)
        task->top = screen->hints ? page_height(task->page) : lesson_rows;
    else if (screen->follow_hint)
        task->top = page_height(task->page);
    else if (screen->laid_out_tab != LAB_TASK)
        task->top = 0;
    if (screen->follow_selection) {
        const int row = find_selection(screen, result->page);
        result->top = 0;
        pane_reveal(result, MAX(row, 0), row + 2);
    }
    screen->follow_hint = screen->follow_selection = FALSE;
    screen->laid_out_tab = screen->tab;
}

static void puzzle_layout(View *view, int width, int height)
{
    LabScreen *screen = (LabScreen *)view;
    Pane *panes = view->panes;
    screen->wide = width >= WIDE_FROM;
    view->focus = (int)screen->tab;
    const int left = screen->wide ? MIN(SOURCE_WIDTH, width - RESULT_WIDTH) : width;
    const int x = screen->wide ? left + GUTTER : 1, rows = height - TOP_ROW - screen->wide;
    const int y = TOP_ROW + screen->wide;
    int lesson_rows = 0;
    write_task(screen, pane_begin(&panes[LAB_TASK], (Rect){ 1, y, left - 1, rows }), &lesson_rows);
    const int rows_before = panes[LAB_SOURCE].area.height;
    lab_place_listing(screen, (Rect){ 0, y, left, rows });
    /* While another pane is in focus, a picture that does not fit leaves the threads out. */
    for (SceneDetail detail = SCENE_IN_FULL; detail <= SCENE_VALUES_ONLY; detail++) {
        Pane *result = &panes[LAB_RESULT];
        write_result(screen, detail, pane_begin(result, (Rect){ x, y, width - x, rows }));
        share_rows(screen, screen->wide ? LAB_RESULT : LAB_TABS, rows, lesson_rows);
        if (screen->tab == LAB_RESULT || page_height(result->page) <= result->area.height)
            break;
    }
    screen->follow |= panes[LAB_SOURCE].area.height != rows_before;
    lab_follow_cursor(screen);
    scroll_panes(screen, lesson_rows);
}

static void puzzle_draw(const View *view, Canvas canvas)
{
    const LabScreen *screen = (const LabScreen *)view;
    lab_draw_next_step(screen, canvas);
    for (LabTab tab = screen->wide ? LAB_TASK : LAB_SOURCE; tab < LAB_TABS; tab++) {
        const Rect area = view->panes[tab].area;
        const int x = tab == LAB_RESULT && screen->wide ? area.x - GUTTER : 0;
        canvas_rule(canvas_part(canvas, (Rect){ x, area.y - 1, area.x + area.width - x, 1 }), 0,
                    NULL);
        lab_draw_tab(screen, canvas, x + 1, area.y - 1, tab);
    }
    lab_draw_status(screen, canvas, view->panes[LAB_RESULT].area.y - 1);
    lab_draw_cursor(screen, canvas);
}

const ViewOps puzzle_ops = {
    .about =
        "The picture shows one small run. Under each array are the threads that read and write "
        "its cells. Your kernel is checked on other sizes too, and if it fails only on one of "
        "those, that one is drawn.",
    VIEW_KEYS(puzzle_keys),
    .update = puzzle_update,
    .offers = puzzle_offers,
    .caption = lab_caption,
    .click = puzzle_click,
    .refresh = lab_refresh,
    .layout = puzzle_layout,
    .draw = puzzle_draw,
    .clear = lab_clear,
};
