/* The course map: progress, what is due, and where to go on. */
#include "base/document/page.h"
#include "grader/lab/check.h"
#include "grader/study/runs.h"
#include "grader/study/standing.h"
#include "toolchain/gather.h"
#include "tui/pictures/pictures.h"
#include "tui/screens/screens.h"
#include "workspace/drill.h"
#include "workspace/exam.h"
#include "workspace/labfiles.h"

enum { PANE_MAP, PANE_PREVIEW };
enum { SUMMARY_ROWS = 4, MAP_WIDTH = 84, TWO_PANES_FROM = 140, STATE_WIDTH = 22, PAGE_ITEMS = 10 };
enum {
    DO_OPEN,
    DO_CONTINUE,
    DO_DOWN,
    DO_UP,
    DO_PAGE_DOWN,
    DO_PAGE_UP,
    DO_FIRST,
    DO_LAST,
    DO_NEXT_UNIT,
    DO_PREVIOUS_UNIT,
    DO_LESSON,
    DO_GLOSSARY,
    DO_SEARCH,
    DO_STEP,
    DO_STEP_BACK,
    DO_DRILLS,
    DO_EXAM,
    DO_PICTURES,
    DO_PLAYGROUND,
    DO_SUBMIT,
    DO_STUDENT,
    DO_STAY,
    DO_QUIT
};

typedef struct {
    View view;
    const Course *course;
    Standing *standings; /* in the order of the map */
    int selected, next;  /* `next` is -1 when all is done */
    gboolean follow;     /* scroll to the selection */
    guint due;
    const Assignment *assignment; /* the next that is due, or NULL */
    Reading *preview;             /* the selection's lesson; NULL until it is shown */
    char *last_item;              /* the last that was remembered, which the selection follows */
    GHashTable *tried; /* by Item: a text whose check failed or was cancelled, to leave alone */
    const Item *checking;
} Home;

static int count_items(const Home *home)
{
    return (int)home->course->n_items;
}

static int count_done(const Home *home, int first, int count)
{
    int done = 0;
    for (int i = first; i < first + count; i++)
        done += home->standings[i].done;
    return done;
}

static void choose(Home *home, int index)
{
    home->selected = CLAMP(index, 0, count_items(home) - 1);
    home->follow = TRUE;
    home->view.panes[PANE_PREVIEW].top = 0;
    g_clear_pointer(&home->preview, reading_free);
}

static void home_refresh(View *view);

static void on_checked(View *view, Report *report)
{
    const char *id = ((Home *)view)->checking->id;
    report_free(report);
    runs_offer_as_best(view->app->study, id, id);
    g_hash_table_remove(((Home *)view)->tried, ((Home *)view)->checking);
    home_refresh(view);
}

/* A kernel that was changed outside the tutor is checked here, so that the map is never behind. */
static void check_unless_starter(Home *home, const Item *item)
{
    Study *study = home->view.app->study;
    const Lab *lab = study_lab(study, item, NULL);
    g_autofree char *path = labfile_path(study_workspace(study), item->id, NULL);
    g_autofree char *source = gather_read(path, NULL);
    if (!lab || !source || g_str_equal(source, lab->starter ? lab->starter : "") ||
        g_strcmp0(source, g_hash_table_lookup(home->tried, item)) == 0)
        return;
    home->checking = item;
    task_check(&home->view, lab, item->id, source, item->id, on_checked);
    g_hash_table_insert(home->tried, (gpointer)item, g_steal_pointer(&source));
}

static void home_refresh(View *view)
{
    Home *home = (Home *)view;
    Study *study = view->app->study;
    const char *last = route_last_item(view->app);
    int start = 0;
    for (int i = 0; i < count_items(home); i++) {
        home->standings[i] = standing_of(study, home->course->map[i].id);
        start = g_strcmp0(last, home->course->map[i].id) == 0 ? i : start;
    }
    home->next = -1;
    for (int step = count_items(home) - 1; step >= 0; step--)
        if (!home->standings[(start + step) % count_items(home)].done)
            home->next = (start + step) % count_items(home);
    if (last && g_strcmp0(last, home->last_item) != 0)
        choose(home, start);
    g_free(home->last_item);
    home->last_item = g_strdup(last);
    home->assignment = standing_next_due(home->course);
    home->due = drill_due_count(home->course, study_workspace(study), drill_now());
    for (int i = 0; i < count_items(home) && !view->job; i++)
        if (home->standings[i].kernel == KERNEL_NOT_RUN)
            check_unless_starter(home, home->standings[i].item);
}

/* How many items, from `first` on, are under the same heading. */
static int count_section(const Home *home, int first)
{
    const MapEntry *map = home->course->map;
    int end = first;
    while (end < count_items(home) && map[end].section == map[first].section)
        end++;
    return end - first;
}

/* The first item of the unit after the selection's, or before the selection. */
static int unit_start(const Home *home, gboolean forward)
{
    int before = 0;
    for (int start = 0; start < count_items(home); start += count_section(home, start)) {
        if (forward && start > home->selected)
            return start;
        before = start < home->selected ? start : before;
    }
    return forward ? home->selected : before;
}

static void open_selected(Home *home, void (*open)(App *, const Item *))
{
    App *app = home->view.app;
    g_autoptr(GError) error = NULL;
    const Item *item =
        course_item(study_course(app->study), home->course->map[home->selected].id, &error);
    if (item)
        open(app, item);
    else
        app_fail(app, error);
}

static void move_selection(Home *home, int action)
{
    const int at = home->selected;
    const int targets[] = {
        [DO_DOWN] = at + 1,
        [DO_UP] = at - 1,
        [DO_PAGE_DOWN] = at + PAGE_ITEMS,
        [DO_PAGE_UP] = at - PAGE_ITEMS,
        [DO_FIRST] = 0,
        [DO_LAST] = count_items(home),
        [DO_NEXT_UNIT] = unit_start(home, TRUE),
        [DO_PREVIOUS_UNIT] = unit_start(home, FALSE),
    };
    choose(home, targets[action]);
}

static void home_update(View *view, int action)
{
    Home *home = (Home *)view;
    switch (action) {
    case DO_CONTINUE:
        choose(home, home->next);
        G_GNUC_FALLTHROUGH;
    case DO_OPEN:
        open_selected(home, route_open);
        break;
    case DO_LESSON:
        open_selected(home, lesson_open);
        break;
    case DO_GLOSSARY:
        glossary_open(view, -1);
        break;
    case DO_SEARCH:
        search_open(view->app);
        break;
    case DO_STEP:
    case DO_STEP_BACK:
        reading_step(home->preview, &view->panes[PANE_PREVIEW], action == DO_STEP ? 1 : -1);
        break;
    case DO_DRILLS:
        mastery_open(view->app);
        break;
    case DO_EXAM:
        exam_open(view->app);
        break;
    case DO_PICTURES:
        picture_gallery_open(view);
        break;
    case DO_PLAYGROUND:
        playground_ask(view);
        break;
    case DO_SUBMIT:
        submit_screen_open(view->app);
        break;
    case DO_STUDENT:
        student_ask(view);
        break;
    case DO_STAY:
        app_notice(view->app, INK_PLAIN, "This is the course map. q quits; your work is saved.");
        break;
    case DO_QUIT:
        route_remember(view->app, PLACE_HOME, home->course->map[home->selected].id);
        view_close(view);
        break;
    default:
        move_selection(home, action);
    }
}

static gboolean home_offers(const View *view, int action)
{
    const Reading *preview = ((const Home *)view)->preview;
    if (action == DO_STEP || action == DO_STEP_BACK)
        return preview && reading_shows_steps(preview, &view->panes[PANE_PREVIEW]);
    if (action == DO_STAY)
        return !view->job;
    return action != DO_CONTINUE || ((const Home *)view)->next >= 0;
}

static void home_click(View *view, int tag)
{
    Home *home = (Home *)view;
    if (tag >= TAG_DRAWING)
        reading_follow(view, home->preview, tag);
    else if (tag - 1 == home->selected)
        home_update(view, DO_OPEN);
    else
        choose(home, tag - 1);
}

static Rich *describe_state(const Standing *standing)
{
    static const char *const kernel_words[] = {
        [KERNEL_NONE] = "",
        [KERNEL_NOT_RUN] = ", not run",
        [KERNEL_FAILS] = ", has a fault",
        [KERNEL_RIGHT] = ", short of goal",
        [KERNEL_PASSES] = ", passes",
    };
    const Item *item = standing->item;
    if (!item)
        return rich_of(INK_BAD, "cannot be read");
    if (standing->changed)
        return rich_of(INK_WARN, "changed: answer again");
    if (standing->kernel == KERNEL_PASSES && !standing->done)
        return rich_of(INK_WARN, "lab, prediction open");
    if (standing->kernel == KERNEL_PASSES && standing->medal) {
        Rich *state = rich_of(INK_PLAIN, "lab, passes, ");
        rich_add(state, INK_GOOD | INK_BOLD, standing->medal);
        return state;
    }
    Rich *state = rich_new();
    if (item->lab)
        rich_addf(state, standing->started ? INK_PLAIN : INK_FAINT, "%s%s", item_kind(item),
                  kernel_words[standing->kernel]);
    else if (standing->started)
        rich_addf(state, INK_PLAIN, "%u of %u %s", standing->settled, item->n_parts,
                  item->assessed ? "recorded" : "right");
    else
        rich_addf(state, INK_FAINT, "%u part%s", item->n_parts, item->n_parts == 1 ? "" : "s");
    return state;
}

static void end_title(Rich *line, const Page *page)
{
    enum { LEAST_TITLE_WIDTH = 32 };
    rich_fit(line, MAX(page->width - STATE_WIDTH - 1, LEAST_TITLE_WIDTH));
    rich_add(line, INK_PLAIN, " ");
}

static void add_item(const Home *home, Page *page, int index)
{
    const Standing *standing = &home->standings[index];
    const gboolean selected = index == home->selected;
    g_autoptr(Rich) state = describe_state(standing);
    Rich *line = page_line(page);
    rich_add(line, INK_PLAIN, selected ? "▸ " : "  ");
    if (standing->done)
        rich_add(line, INK_GOOD | INK_BOLD, "✓ ");
    else
        rich_add(line, standing->started ? INK_WARN : INK_FAINT, standing->started ? "◐ " : "○ ");
    rich_add(line, INK_PLAIN, standing->item ? standing->item->title : home->course->map[index].id);
    if (home->assignment &&
        g_strv_contains(home->assignment->item_ids, home->course->map[index].id))
        rich_add(line, INK_WARN | INK_BOLD, " *");
    if (standing->item && standing->item->assessed)
        rich_add(line, INK_WARN, " (assessed)");
    end_title(line, page);
    rich_append(line, state);
    rich_fit(line, page->width);
    rich_mark(line, 0, INK_TAG(index + 1));
    if (selected)
        rich_select(line);
}

static void add_unit(const Home *home, Page *page, guint number, int first)
{
    const int count = count_section(home, first), done = count_done(home, first, count);
    page_gap(page);
    Rich *line = page_line(page);
    rich_addf(line, INK_ACCENT | INK_BOLD, "%u %s", number,
              home->course->map[first].section->title);
    end_title(line, page);
    rich_bar(line, INK_GOOD, (double)done / count, STATE_WIDTH / 2);
    rich_addf(line, INK_FAINT, " %d/%d", done, count);
}

static void lay_out_map(Home *home, Rect area)
{
    Pane *pane = &home->view.panes[PANE_MAP];
    Page *page = pane_begin(pane, area);
    const MapEntry *map = home->course->map;
    guint sections = 0;
    int selected_row = 0;
    for (int i = 0; i < count_items(home); i++) {
        if (i == 0 || map[i].section != map[i - 1].section)
            add_unit(home, page, ++sections, i);
        selected_row = i == home->selected ? page_height(page) : selected_row;
        add_item(home, page, i);
    }
    if (home->follow)
        pane_reveal(pane, selected_row - 1, selected_row + 1);
    home->follow = FALSE;
}

static void home_layout(View *view, int width, int height)
{
    Home *home = (Home *)view;
    const int map_width = width >= TWO_PANES_FROM ? MAP_WIDTH : MIN(width - 1, 100);
    lay_out_map(home, (Rect){ 1, SUMMARY_ROWS, map_width, height - SUMMARY_ROWS });
    pane_clear(&view->panes[PANE_PREVIEW]);
    const Item *item = home->standings[home->selected].item;
    if (width < TWO_PANES_FROM || !item)
        return;
    const Rect area = { map_width + 5, SUMMARY_ROWS, MIN(width - map_width - 5, 100),
                        height - SUMMARY_ROWS };
    if (!home->preview) {
        g_autofree char *lesson = item_lesson(item, NULL);
        home->preview = reading_new(study_library(view->app->study), lesson ? lesson : "");
    }
    Page *page = pane_begin(&view->panes[PANE_PREVIEW], area);
    page_text(page, INK_BOLD, "%s", item->title);
    reading_add(home->preview, &view->panes[PANE_PREVIEW]);
}

/* Returns NULL if `assignment` is NULL. */
static char *describe_deadline(const Assignment *assignment)
{
    if (!assignment)
        return NULL;
    g_autoptr(GDateTime) due = g_date_time_new_from_iso8601(assignment->due, NULL);
    g_autoptr(GDateTime) local = g_date_time_to_local(due);
    g_autofree char *when = g_date_time_format(local, "%a %-d %b %H:%M");
    return g_strdup_printf("%s by %s (marked *)", assignment->title, when);
}

/* Returns NULL unless a mock exam waits for the learner. */
static char *describe_exam(const Workspace *workspace)
{
    const ExamState state = exam_stored_state(workspace, drill_now());
    if (state == EXAM_OUT_OF_TIME)
        return g_strdup("your mock exam's marks (e)");
    g_autoptr(GDateTime) end =
        state == EXAM_RUNNING ? g_date_time_new_from_unix_local(exam_stored_deadline(workspace))
                              : NULL;
    return end ? g_date_time_format(end, "your mock exam, by %H:%M (e)") : NULL;
}

static void draw_due(const Home *home, Canvas canvas, int y)
{
    g_autofree char *deadline = describe_deadline(home->assignment);
    int x = canvas_text(canvas, 1, y, INK_FAINT, "Due       ");
    g_autofree char *exam = describe_exam(study_workspace(home->view.app->study));
    if (exam)
        x = canvas_text(canvas, x, y, INK_WARN | INK_BOLD, "%s", exam) + 3;
    if (deadline)
        x = canvas_text(canvas, x, y, INK_WARN, "%s", deadline) + 3;
    if (home->due)
        canvas_text(canvas, x, y, INK_WARN, "%u skill%s to drill (d)", home->due,
                    home->due == 1 ? "" : "s");
    else if (!deadline && !exam)
        canvas_text(canvas, x, y, INK_FAINT, "nothing");
}

static void home_draw(const View *view, Canvas canvas)
{
    const Home *home = (const Home *)view;
    const int done = count_done(home, 0, count_items(home));
    g_autoptr(Rich) progress = rich_of(INK_FAINT, "Progress  ");
    rich_bar(progress, INK_GOOD, (double)done / count_items(home), MIN(canvas.width - 30, 40));
    rich_addf(progress, INK_PLAIN, " %d of %d done", done, count_items(home));
    canvas_rich(canvas, 1, 0, progress);

    const int x = canvas_text(canvas, 1, 1, INK_FAINT, "Next      ");
    const Item *next = home->next < 0 ? NULL : home->standings[home->next].item;
    if (home->next < 0)
        canvas_text(canvas, x, 1, INK_GOOD | INK_BOLD,
                    "The course is complete. Drills (d) keep it fresh.");
    else
        canvas_text(canvas, x, 1, INK_BOLD, "%s (%s)", next ? next->title : "?",
                    home->next == home->selected ? "Enter" : "c");
    draw_due(home, canvas, 2);
    canvas_rule(canvas, 3, NULL);
}

static void home_clear(View *view)
{
    g_free(((Home *)view)->standings);
    g_hash_table_unref(((Home *)view)->tried);
    g_free(((Home *)view)->last_item);
    reading_free(((Home *)view)->preview);
}

static const Binding home_keys[] = {
    { "Enter Right l", DO_OPEN, "open the exercise or lab", "open", NULL },
    { "c", DO_CONTINUE, "continue with the next one that is not done", "next", NULL },
    { "d", DO_DRILLS, "drills on fresh numbers, and your mastery of each skill", "drills", NULL },
    { "/", DO_SEARCH, "search the lessons and the glossary", "search", NULL },
    { "e", DO_EXAM, "a timed mock exam", "exam", NULL },
    { "s", DO_SUBMIT, "pack your work to hand in", "submit", NULL },
    { "q ^C", DO_QUIT, "quit", "quit", NULL },
    { "p", DO_PICTURES, "the pictures: roofline, occupancy, warps, memory, barrier", "pictures",
      NULL },
    { "Esc", DO_STAY, "stay here: there is nothing to go back to", NULL, NULL },
    { "Shift-Right", DO_STEP, "the next step of the lesson's drawing", "step", NULL },
    { "Shift-Left", DO_STEP_BACK, "the step before", NULL, NULL },
    { "t ^G", DO_GLOSSARY, "the glossary of terms", "terms", NULL },
    { "x", DO_PLAYGROUND, "the playground: run any CUDA program of your own", "playground", NULL },
    { "L", DO_LESSON, "read its lesson again", "lesson", NULL },
    { "i", DO_STUDENT, "set your student id", "student id", NULL },
    { "Down j", DO_DOWN, "down", NULL, NULL },
    { "Up k", DO_UP, "up", NULL, NULL },
    { "Tab ]", DO_NEXT_UNIT, "the next unit", NULL, NULL },
    { "Shift-Tab [", DO_PREVIOUS_UNIT, "the unit before", NULL, NULL },
    { "PgDn Space ^F ^D", DO_PAGE_DOWN, "ten down", NULL, NULL },
    { "PgUp ^B ^U", DO_PAGE_UP, "ten up", NULL, NULL },
    { "Home g", DO_FIRST, "the first", NULL, NULL },
    { "End G", DO_LAST, "the last", NULL, NULL },
};

static const ViewOps home_ops = {
    .about = "○ not started, ◐ started, ✓ done. Nothing is locked: take them in any order.",
    VIEW_KEYS(home_keys),
    .update = home_update,
    .offers = home_offers,
    .click = home_click,
    .refresh = home_refresh,
    .layout = home_layout,
    .draw = home_draw,
    .clear = home_clear,
};

void home_open(App *app)
{
    const Course *course = study_course(app->study);
    Home *home = view_open(app, &home_ops, sizeof *home, course->title);
    home->course = course;
    home->tried = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    home->standings = g_new0(Standing, course->n_items);
}
