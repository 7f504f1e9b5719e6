/* The dialog that gives a finding in full, or says why an element holds what it does. Each fact
 * that happened somewhere can be chosen, and the debugger then goes there. */
#include "tui/debugger/debugger.h"

enum { EXPLAIN_WIDTH = 92 };
enum { DO_GO, DO_NEXT, DO_PREVIOUS, DO_CLOSE };

typedef struct {
    View view;
    Debugger *debugger;
    int selected; /* a fact that has a place, or -1 */
    gboolean follows;
} ExplainDialog;

static int find_fact(const Why *why, int from, int direction)
{
    const int count = why ? (int)why->facts->len : 0;
    for (int step = 1; step <= count; step++) {
        const int index = (from + direction * step + count) % count;
        if (why_fact(why, (guint)index)->place.line)
            return index;
    }
    return -1;
}

static void explain_update(View *view, int action)
{
    ExplainDialog *dialog = (ExplainDialog *)view;
    Debugger *debugger = dialog->debugger;
    const Why *why = debugger_why(debugger);
    dialog->follows = TRUE;
    if (action == DO_NEXT || action == DO_PREVIOUS) {
        dialog->selected = find_fact(why, dialog->selected, action == DO_NEXT ? 1 : -1);
        return;
    }
    view_close(view);
    if (action == DO_CLOSE)
        return;
    const WhyFact *fact = why_fact(why, (guint)dialog->selected);
    if (fact->base)
        debugger->cell = (CellAddress){ fact->base, fact->offset };
    travel_to_place(debugger, fact->place);
}

static gboolean explain_offers(const View *view, int action)
{
    const ExplainDialog *dialog = (const ExplainDialog *)view;
    if (action == DO_NEXT || action == DO_PREVIOUS)
        return dialog->selected >= 0 &&
               find_fact(debugger_why(dialog->debugger), dialog->selected, 1) != dialog->selected;
    return action == DO_CLOSE || dialog->selected >= 0;
}

static void explain_click(View *view, int tag)
{
    ((ExplainDialog *)view)->selected = tag - 1;
    explain_update(view, DO_GO);
}

/* Returns the row of the selected fact. */
static int add_why(const ExplainDialog *dialog, Page *page, const Why *why)
{
    int row = 0;
    if (why->outcome)
        page_text(page, INK_BOLD, "%s", why->outcome);
    page_gap(page);
    for (guint i = 0; i < why->facts->len; i++) {
        const WhyFact *fact = why_fact(why, i);
        const gboolean is_selected = (int)i == dialog->selected;
        const int top = page_height(page);
        g_autofree char *text = debugger_name_lines(dialog->debugger, fact->text);
        page_item(page, INK_ACCENT | INK_BOLD,
                  is_selected        ? "▸ "
                  : fact->place.line ? "· "
                                     : "  ",
                  is_selected ? INK_ACCENT | INK_BOLD : INK_PLAIN, "%s", text);
        page_mark(page, top, fact->place.line ? INK_TAG(i + 1) : 0);
        row = is_selected ? top : row;
    }
    page_gap(page);
    g_auto(GStrv) lines = g_strsplit(why->table ? why->table : "", "\n", -1);
    for (char **line = lines; *line && line[1]; line++)
        rich_addf(page_line(page), INK_CODE, "  %s", *line);
    return row;
}

static void add_finding(const Debugger *debugger, Page *page, const Finding *finding)
{
    g_autofree char *message = debugger_name_lines(debugger, finding->message);
    g_autofree char *advice =
        finding->advice ? debugger_name_lines(debugger, finding->advice) : NULL;
    page_text(page, INK_PLAIN, "%s", message);
    if (!advice)
        return;
    page_gap(page);
    page_item(page, INK_ACCENT | INK_BOLD, "Try: ", INK_PLAIN, "%s", advice);
}

static void explain_layout(View *view, int width, int height)
{
    ExplainDialog *dialog = (ExplainDialog *)view;
    const Why *why = debugger_why(dialog->debugger);
    Page *page = dialog_begin(view, MIN(width, EXPLAIN_WIDTH));
    int row = 0;
    if (why)
        row = add_why(dialog, page, why);
    else if (debugger_finding(dialog->debugger))
        add_finding(dialog->debugger, page, debugger_finding(dialog->debugger));
    dialog_place(view, width, height);
    if (dialog->follows)
        pane_reveal(&view->panes[0], row, row + 1);
    dialog->follows = FALSE;
}

static const Binding explain_keys[] = {
    { "Down j Tab", DO_NEXT, "the next fact that happened somewhere", "choose", "↑↓" },
    { "Up k Shift-Tab", DO_PREVIOUS, "the one before", NULL, NULL },
    { "Enter", DO_GO, "go to where it happened", "see it happen", NULL },
    { "y Enter", DO_CLOSE, "close", NULL, NULL },
};

static const ViewOps explain_ops = {
    VIEW_KEYS(explain_keys),  .is_dialog = TRUE,      .update = explain_update,
    .offers = explain_offers, .click = explain_click, .layout = explain_layout,
    .draw = dialog_draw,
};

void explain_open(Debugger *debugger)
{
    job_cancel(&debugger->view); /* which could otherwise change what the dialog shows */
    const Why *why = debugger_why(debugger);
    const WhyFact *main_fact = why ? why_main_fact(why) : NULL;
    ExplainDialog *dialog =
        view_open(debugger->view.app, &explain_ops, sizeof *dialog, "What went wrong");
    if (why)
        view_set_title(&dialog->view, "How %s came to be", why->element);
    dialog->debugger = debugger;
    dialog->selected = main_fact ? (int)(main_fact - why_fact(why, 0)) : -1;
}

typedef struct {
    Debuggee *debuggee;
    CellAddress cell;
    Why *why;
} ExplainTask;

static gboolean explain_work(Job *job, gpointer data, GError **error)
{
    ExplainTask *task = data;
    task->why = debuggee_explain(task->debuggee, task->cell.base, task->cell.offset,
                                 job_cancel_flag(job), error);
    return task->why != NULL;
}

static void explain_done(View *view, gpointer data, const GError *error)
{
    Debugger *debugger = (Debugger *)view;
    if (error) {
        app_fail(view->app, error);
        return;
    }
    why_free(debugger->why);
    debugger->why = g_steal_pointer(&((ExplainTask *)data)->why);
    if (app_top(view->app) == view)
        explain_open(debugger);
}

static void explain_task_free(gpointer data)
{
    ExplainTask *task = data;
    why_free(task->why);
    debuggee_unref(task->debuggee);
    g_free(task);
}

void explain_cell(Debugger *debugger)
{
    static const JobOps ops = { explain_work, explain_done, explain_task_free };
    const LogbookArray *kept = memory_selected(debugger);
    if (!kept || kept->array.space == SPACE_SHARED || kept->array.is_read_only) {
        app_notice(debugger->view.app, INK_WARN,
                   "Select an element of an output to follow it back. For any other cell, S goes "
                   "back to its last write.");
        return;
    }
    ExplainTask *task = g_new(ExplainTask, 1);
    *task = (ExplainTask){ debuggee_ref(debugger->debuggee), debugger->cell, NULL };
    job_start(&debugger->view, &ops, task, "Following the value back");
}
