#include "tui/screens/screens.h"

#include "base/document/page.h"
#include "grader/study/standing.h"
#include "tui/app/app.h"
#include "tui/pictures/pictures.h"
#include "tui/tui.h"

/* ---- Which screen an item opens on, and where the learner stopped ---- */

static const char *const place_names[] = {
    [PLACE_HOME] = "home",
    [PLACE_LESSON] = "lesson",
    [PLACE_QUESTION] = "question",
    [PLACE_LAB] = "lab",
};

/* An exercise's question, or a lab, first asking for any prediction not yet made. */
static void route_work(App *app, const Item *item)
{
    const Standing standing = standing_of(app->study, item->id);
    app_unwind(app, 1);
    if (item->lab && (standing.answered == item->n_parts || standing.kernel != KERNEL_NONE))
        lab_screen_open(app, item, NULL);
    else
        question_screen_open(app, item);
}

void route_open(App *app, const Item *item)
{
    g_autofree char *lesson = item_lesson(item, NULL);
    if (standing_of(app->study, item->id).started || (lesson && !*lesson) || item_is_puzzle(item)) {
        route_work(app, item);
        return;
    }
    app_unwind(app, 1);
    lesson_open(app, item);
}

void route_next(App *app, const Item *item)
{
    const Item *next = standing_next(app->study, item);
    app_unwind(app, 1);
    if (next)
        route_open(app, next);
}

void route_remember(App *app, Place place, const char *item_id)
{
    cJSON *note = cJSON_CreateObject();
    cJSON_AddStringToObject(note, "screen", place_names[place]);
    cJSON_AddStringToObject(note, "item", item_id);
    study_set_note(app->study, "place", "last", note);
}

const char *route_last_item(const App *app)
{
    return json_string(study_note(app->study, "place", "last"), "item");
}

void route_resume(App *app)
{
    const char *screen = json_string(study_note(app->study, "place", "last"), "screen");
    const char *id = route_last_item(app);
    const Item *item = id && screen ? course_item(study_course(app->study), id, NULL) : NULL;
    if (!item)
        return;
    if (g_str_equal(screen, place_names[PLACE_LESSON]))
        lesson_open(app, item);
    else if (g_str_equal(screen, place_names[PLACE_LAB]) && item->lab)
        lab_screen_open(app, item, NULL);
    else if (g_str_equal(screen, place_names[PLACE_QUESTION]) && item->n_parts)
        question_screen_open(app, item);
}

/* ---- Asking for the student id ---- */

static gboolean set_student(View *owner, const char *typed, GError **error)
{
    g_autofree char *id = student_id_fold(typed);
    return !id || workspace_set_student(study_workspace(owner->app->study), typed, error);
}

static gboolean welcomed(View *owner, const char *typed, GError **error)
{
    study_set_note(owner->app->study, "offered", "student", cJSON_CreateTrue());
    return set_student(owner, typed, error);
}

void student_offer(View *owner)
{
    Study *study = owner->app->study;
    if (workspace_student(study_workspace(study)) || study_note(study, "offered", "student"))
        return;
    prompt_open(owner, "Welcome",
                "You will work out how fast a GPU kernel can be, then run it and compare. You need "
                "no GPU.\n\n"
                "**In a class?** Type your student id, as your instructor knows it. It gives you "
                "your own numbers, and goes on what you hand in.\n\n"
                "**On your own?** Just press Enter.",
                NULL, welcomed);
}

void student_ask(View *owner)
{
    prompt_open(owner, "Student id",
                "Type your student id, as your instructor knows it.\n\n"
                "Each id has its own numbers, so **a new id starts the questions afresh**. Your "
                "kernels stay, and answers given under an earlier id come back with it.",
                workspace_student(study_workspace(owner->app->study)), set_student);
}

/* ---- An item's lesson ---- */

enum { DO_WORK, DO_PICTURE };

typedef struct {
    View view;
    const Item *item;
    char *text;
    gboolean over_work; /* opened from the question or the lab, to go back to */
} LessonScreen;

static const char *work_caption(const LessonScreen *lesson)
{
    if (lesson->over_work)
        return "back to your work";
    return lesson->item->lab ? "start the lab" : "start the questions";
}

static void lesson_update(View *view, int action)
{
    const LessonScreen *lesson = (LessonScreen *)view;
    if (action == DO_PICTURE)
        picture_open(view, study_question(view->app->study, lesson->item, NULL), NULL);
    else if (lesson->over_work)
        view_close(view);
    else
        route_work(view->app, lesson->item);
}

static gboolean lesson_offers(const View *view, int action)
{
    const Item *item = ((const LessonScreen *)view)->item;
    return action != DO_PICTURE || picture_exists(study_question(view->app->study, item, NULL));
}

static const char *lesson_caption(const View *view, int action)
{
    return action == DO_WORK ? work_caption((const LessonScreen *)view) : NULL;
}

static void lesson_refresh(View *view)
{
    const LessonScreen *lesson = (LessonScreen *)view;
    if (!lesson->over_work)
        route_remember(view->app, PLACE_LESSON, lesson->item->id);
}

static void lesson_layout(View *view, int width, int height)
{
    const LessonScreen *lesson = (LessonScreen *)view;
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    page_line(page);
    page_markdown(page, *lesson->text ? lesson->text : "This item has no lesson.");
    page_gap(page);
    page_item(page, INK_ACCENT | INK_BOLD, "Enter ", INK_PLAIN, "%s", work_caption(lesson));
}

static void lesson_clear(View *view)
{
    g_free(((LessonScreen *)view)->text);
}

static const Binding lesson_keys[] = {
    { "Enter n", DO_WORK, "go on to the questions or the lab", "go on", NULL },
    { "p ^P", DO_PICTURE, "a picture of the idea, to play with", "picture", NULL },
};

static const ViewOps lesson_ops = {
    VIEW_KEYS(lesson_keys),    .update = lesson_update,   .offers = lesson_offers,
    .caption = lesson_caption, .refresh = lesson_refresh, .layout = lesson_layout,
    .clear = lesson_clear,
};

void lesson_open(App *app, const Item *item)
{
    g_autoptr(GError) error = NULL;
    char *text = item_lesson(item, &error);
    if (!text) {
        app_fail(app, error);
        return;
    }
    const gboolean over_work = app_top(app) != app->views->pdata[0];
    LessonScreen *lesson = view_open(app, &lesson_ops, sizeof *lesson, NULL);
    view_set_title(&lesson->view, "%s › Lesson", item->title);
    lesson->item = item;
    lesson->text = text;
    lesson->over_work = over_work;
}

gboolean tui_run(Session *session, GError **error)
{
    g_autoptr(Study) study = study_new(session);
    g_autoptr(App) app = app_new(study);
    app->open_calculator = calculator_open;
    home_open(app);
    route_resume(app);
    student_offer(app_top(app));
    return app_run(app, error);
}

gboolean tui_debug(Debuggee *debuggee, GError **error)
{
    g_autoptr(App) app = app_new(NULL);
    debugger_open(app, debuggee);
    return app_run(app, error);
}
