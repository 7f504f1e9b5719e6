#include "tui/screens/screens.h"

#include "grader/study/standing.h"
#include "tui/app/app.h"
#include "tui/tui.h"
#include "workspace/drill.h"
#include "workspace/exam.h"

/* ---- Which screen an item opens on, and where the learner stopped ---- */

static const char *const place_names[] = {
    [PLACE_HOME] = "home",
    [PLACE_LESSON] = "lesson",
    [PLACE_QUESTION] = "question",
    [PLACE_LAB] = "lab",
};

void route_work(App *app, const Item *item)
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
    if (exam_stored_state(study_workspace(app->study), drill_now()) == EXAM_RUNNING) {
        exam_open(app);
        return;
    }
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
