#include "tui/screens/route.h"

#include "grader/study/standing.h"
#include "tui/screens/screens.h"

static const char *const place_names[] = {
    [PLACE_HOME] = "home",
    [PLACE_LESSON] = "lesson",
    [PLACE_QUESTION] = "question",
    [PLACE_LAB] = "lab",
};

void route_open(App *app, const Item *item)
{
    g_autofree char *lesson = item_lesson(item, NULL);
    if (standing_of(app->study, item->id).started || (lesson && !*lesson)) {
        route_work(app, item);
        return;
    }
    app_unwind(app, 1);
    lesson_open(app, item);
}

void route_work(App *app, const Item *item)
{
    const Standing standing = standing_of(app->study, item->id);
    app_unwind(app, 1);
    if (item->lab && (standing.answered == item->n_parts || standing.kernel != KERNEL_NONE))
        lab_screen_open(app, item, NULL);
    else
        question_screen_open(app, item);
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
