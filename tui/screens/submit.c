/* Packing the work to hand in. */
#include "grader/progress/submit.h"
#include "tui/app/dialog.h"
#include "tui/screens/screens.h"

enum { DO_PACK, DO_ASSIGNMENT, DO_STUDENT };

typedef struct {
    View view;
    const Assignment *assignment; /* NULL for the whole course */
    Submitted *contents;
    gboolean packed;
} SubmitScreen;

static void take_stock(SubmitScreen *screen, gboolean pack)
{
    App *app = screen->view.app;
    g_autoptr(GError) error = NULL;
    Submitted *contents = (pack ? submit_pack : submit_preview)(
        study_session(app->study), screen->assignment ? screen->assignment->id : NULL, NULL,
        &error);
    if (!contents) {
        app_fail(app, error);
        return;
    }
    g_clear_pointer(&screen->contents, submitted_free);
    screen->contents = contents;
    screen->packed = pack;
}

static void submit_refresh(View *view)
{
    if (!((SubmitScreen *)view)->packed)
        take_stock((SubmitScreen *)view, FALSE);
}

static void choose_assignment(View *view, guint choice)
{
    const Course *course = study_course(view->app->study);
    SubmitScreen *screen = (SubmitScreen *)view;
    screen->assignment = choice < course->n_assignments ? &course->assignments[choice] : NULL;
    screen->packed = FALSE;
}

static void ask_assignment(View *view)
{
    const Course *course = study_course(view->app->study);
    g_autofree const char **titles = g_new0(const char *, course->n_assignments + 2);
    for (guint i = 0; i < course->n_assignments; i++)
        titles[i] = course->assignments[i].title;
    titles[course->n_assignments] = "The whole course";
    menu_open(view, "What are you handing in?", NULL, titles, choose_assignment);
}

static gboolean has_student(const View *view)
{
    return workspace_student(study_workspace(view->app->study)) != NULL;
}

static void submit_update(View *view, int action)
{
    if (action == DO_ASSIGNMENT)
        ask_assignment(view);
    else if (action == DO_STUDENT)
        student_ask(view);
    else
        take_stock((SubmitScreen *)view, TRUE);
}

static gboolean submit_offers(const View *view, int action)
{
    if (action == DO_ASSIGNMENT)
        return study_course(view->app->study)->n_assignments > 0;
    return has_student(view) == (action == DO_PACK);
}

/* Entries that are "exercise.part" get a line for each exercise. */
static void add_list(Doc *doc, const char *title, const GPtrArray *entries, gboolean are_parts)
{
    if (!entries->len)
        return;
    g_autofree char *heading = g_strdup_printf("%s (%u)", title, entries->len);
    doc_heading(doc, heading);
    for (guint i = 0; i < entries->len;) {
        const char *first = entries->pdata[i];
        const gsize stem = are_parts ? strcspn(first, ".") + 1 : 0;
        g_autoptr(GString) names = g_string_new(NULL);
        for (; i < entries->len && strncmp(entries->pdata[i], first, stem) == 0; i++)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   (const char *)entries->pdata[i] + stem);
        g_autofree char *lead =
            stem ? g_strdup_printf("  %.*s: ", (int)stem - 1, first) : g_strdup("  ");
        doc_item(doc, INK_BOLD, lead, INK_PLAIN, "%s", names->str);
    }
}

static void add_outcome(Doc *doc, const SubmitScreen *screen)
{
    const Submitted *contents = screen->contents;
    const char *what = screen->assignment ? screen->assignment->title : "the whole course";
    if (screen->packed)
        doc_item(doc, INK_GOOD | INK_BOLD, "✓ ", INK_BOLD, "Packed %s. Hand in this file:\n%s",
                 what, contents->path);
    else if (has_student(&screen->view))
        doc_text(doc, INK_BOLD, "Enter packs %s into\n%s", what, contents->path);
    else
        doc_text(doc, INK_WARN | INK_BOLD,
                 "Handing in needs your student id. Press Enter to set it.");
    doc_text(doc, INK_FAINT, "Nothing is sent anywhere: upload the file as your instructor asks.");
}

static void submit_layout(View *view, int width, int height)
{
    const SubmitScreen *screen = (SubmitScreen *)view;
    const Submitted *contents = screen->contents;
    Doc *doc = pane_begin(&view->panes[0], reading_area(width, height));
    if (!contents)
        return;
    doc_line(doc);
    add_outcome(doc, screen);
    add_list(doc, screen->packed ? "Packed" : "To be packed", contents->packed, FALSE);
    doc_item(doc, INK_PLAIN, "  ", INK_FAINT, "with %u answer%s", contents->n_answers,
             contents->n_answers == 1 ? "" : "s");
    add_list(doc, "Named variants left out", contents->left_out, FALSE);
    add_list(doc, "Answered before the question changed", contents->changed, TRUE);
    add_list(doc, "Labs not started", contents->unstarted, FALSE);
    add_list(doc, "Unanswered", contents->unanswered, TRUE);
}

static void submit_clear(View *view)
{
    g_clear_pointer(&((SubmitScreen *)view)->contents, submitted_free);
}

static const Binding submit_keys[] = {
    { "Enter s", DO_PACK, "write the zip", "pack", NULL },
    { "Enter i", DO_STUDENT, "set your student id", "set the id", NULL },
    { "a", DO_ASSIGNMENT, "choose the assignment", "assignment", NULL },
};

static const ViewOps submit_ops = {
    VIEW_KEYS(submit_keys),    .update = submit_update, .offers = submit_offers,
    .refresh = submit_refresh, .layout = submit_layout, .clear = submit_clear,
};

void submit_screen_open(App *app)
{
    View *view = view_open(app, &submit_ops, sizeof(SubmitScreen), "Submit");
    submit_refresh(view);
    if (submit_offers(view, DO_ASSIGNMENT))
        ask_assignment(view);
}
