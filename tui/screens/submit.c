/* Packing the work to hand in. */
#include "workspace/submit.h"
#include "grader/lab/check.h"
#include "grader/study/standing.h"
#include "toolchain/gather.h"
#include "tui/app/app.h"
#include "tui/screens/screens.h"
#include "workspace/labfiles.h"

enum { DO_PACK, DO_ASSIGNMENT, DO_STUDENT };

typedef struct {
    View view;
    const Assignment *assignment; /* NULL for the whole course */
    Submitted *contents;
    gboolean packed;
    char *digest;        /* of the work that `contents` describes */
    GPtrArray *doubtful; /* "vector-add.cu (has a fault)" */
} SubmitScreen;

static const Assignment *handed_in(const SubmitScreen *screen)
{
    return screen->assignment
               ? screen->assignment
               : course_assignment(study_course(screen->view.app->study), NULL, NULL);
}

static char *digest_work(const SubmitScreen *screen)
{
    const Workspace *workspace = study_workspace(screen->view.app->study);
    g_autoptr(GString) work = g_string_new(NULL);
    g_autofree char *answers = json_format(workspace_answers(workspace));
    g_string_append(work, answers);
    for (const char *const *id = handed_in(screen)->item_ids; *id; id++) {
        g_autofree char *path = labfile_path(workspace, *id, NULL);
        g_autofree char *source = gather_read(path, NULL);
        g_string_append(work, source ? source : "");
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, work->str, -1);
}

static void find_doubtful(SubmitScreen *screen)
{
    static const char *const doubts[KERNEL_PASSES + 1] = {
        [KERNEL_NOT_RUN] = "not run",
        [KERNEL_FAILS] = "has a fault",
        [KERNEL_RIGHT] = "short of its goal",
    };
    g_ptr_array_set_size(screen->doubtful, 0);
    for (const char *const *id = handed_in(screen)->item_ids; *id; id++) {
        const char *doubt = doubts[standing_of(screen->view.app->study, *id).kernel];
        if (doubt &&
            !g_ptr_array_find_with_equal_func(screen->contents->unstarted, *id, g_str_equal, NULL))
            g_ptr_array_add(screen->doubtful, g_strdup_printf("%s.cu (%s)", *id, doubt));
    }
}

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
    g_free(screen->digest);
    screen->digest = digest_work(screen);
    find_doubtful(screen);
}

static void submit_refresh(View *view)
{
    SubmitScreen *screen = (SubmitScreen *)view;
    g_autofree char *digest = screen->packed ? digest_work(screen) : NULL;
    if (digest && g_str_equal(digest, screen->digest))
        return;
    if (screen->packed)
        app_notice(view->app, INK_WARN,
                   "Your work has changed since it was packed: pack it again.");
    take_stock(screen, FALSE);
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
    View *menu = menu_open(view, "What are you handing in?", NULL, titles, choose_assignment);
    const Assignment *due = standing_next_due(course);
    if (due)
        menu_select(menu, (guint)(due - course->assignments));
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
static void add_list(Page *page, const char *title, const GPtrArray *entries, gboolean are_parts)
{
    if (!entries->len)
        return;
    page_gap(page);
    page_text(page, INK_ACCENT | INK_BOLD, "%s (%u)", title, entries->len);
    for (guint i = 0; i < entries->len;) {
        const char *first = entries->pdata[i];
        const gsize stem = are_parts ? strcspn(first, ".") + 1 : 0;
        g_autoptr(GString) names = g_string_new(NULL);
        for (; i < entries->len && strncmp(entries->pdata[i], first, stem) == 0; i++)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   (const char *)entries->pdata[i] + stem);
        g_autofree char *lead =
            stem ? g_strdup_printf("  %.*s: ", (int)stem - 1, first) : g_strdup("  ");
        page_item(page, INK_BOLD, lead, INK_PLAIN, "%s", names->str);
    }
}

static void add_outcome(Page *page, const SubmitScreen *screen)
{
    const Submitted *contents = screen->contents;
    const char *what = screen->assignment ? screen->assignment->title : "the whole course";
    if (screen->packed)
        page_item(page, INK_GOOD | INK_BOLD, "✓ ", INK_BOLD, "Packed %s. Hand in this file:\n%s",
                  what, contents->path);
    else if (has_student(&screen->view))
        page_text(page, INK_BOLD, "Enter packs %s into\n%s", what, contents->path);
    else
        page_text(page, INK_WARN | INK_BOLD,
                  "Handing in needs your student id. Press Enter to set it.");
    page_text(page, INK_FAINT,
              "Nothing is sent anywhere: upload the file as your instructor asks.");
}

static void submit_layout(View *view, int width, int height)
{
    const SubmitScreen *screen = (SubmitScreen *)view;
    const Submitted *contents = screen->contents;
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    if (!contents)
        return;
    page_line(page);
    add_outcome(page, screen);
    add_list(page, screen->packed ? "Packed" : "To be packed", contents->packed, FALSE);
    page_item(page, INK_PLAIN, "  ", INK_FAINT, "with %u answer%s", contents->n_answers,
              contents->n_answers == 1 ? "" : "s");
    add_list(page, "Kernels that have not passed", screen->doubtful, FALSE);
    add_list(page, "Named variants left out", contents->left_out, FALSE);
    add_list(page, "Answered before the question changed", contents->changed, TRUE);
    add_list(page, "Labs not started", contents->unstarted, FALSE);
    add_list(page, "Unanswered", contents->unanswered, TRUE);
}

static void submit_clear(View *view)
{
    SubmitScreen *screen = (SubmitScreen *)view;
    g_clear_pointer(&screen->contents, submitted_free);
    g_free(screen->digest);
    g_ptr_array_unref(screen->doubtful);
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
    ((SubmitScreen *)view)->doubtful = g_ptr_array_new_with_free_func(g_free);
    submit_refresh(view);
    if (submit_offers(view, DO_ASSIGNMENT))
        ask_assignment(view);
}
