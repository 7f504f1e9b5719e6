/* An item's lesson, with the whole screen to itself. */
#include "tui/pictures/pictures.h"
#include "tui/screens/screens.h"

enum { DO_WORK, DO_STEP, DO_STEP_BACK, DO_PICTURE, DO_GLOSSARY, DO_SEARCH };

/* How the learner came to it. */
typedef enum { FROM_MAP, FROM_WORK, FROM_LOOKING_UP } LessonOrigin;

typedef struct {
    View view;
    const Item *item;
    Reading *reading;
    LessonOrigin origin;
} LessonScreen;

static const char *work_caption(const LessonScreen *lesson)
{
    if (lesson->origin == FROM_WORK)
        return "back to your work";
    return lesson->item->lab ? "start the lab" : "start the questions";
}

static void lesson_update(View *view, int action)
{
    const LessonScreen *lesson = (LessonScreen *)view;
    if (action == DO_PICTURE)
        picture_open(view, study_question(view->app->study, lesson->item, NULL), NULL);
    else if (action == DO_STEP || action == DO_STEP_BACK)
        reading_step(lesson->reading, &view->panes[0], action == DO_STEP ? 1 : -1);
    else if (action == DO_GLOSSARY)
        glossary_open(view, -1);
    else if (action == DO_SEARCH)
        search_open(view->app);
    else if (lesson->origin == FROM_WORK)
        view_close(view);
    else
        route_work(view->app, lesson->item);
}

static gboolean lesson_offers(const View *view, int action)
{
    const LessonScreen *lesson = (const LessonScreen *)view;
    if (action == DO_STEP || action == DO_STEP_BACK)
        return reading_shows_steps(lesson->reading, &view->panes[0]);
    if (action == DO_GLOSSARY)
        return glossary_is_offered(view->app);
    return action != DO_PICTURE ||
           picture_exists(study_question(view->app->study, lesson->item, NULL));
}

static const char *lesson_caption(const View *view, int action)
{
    return action == DO_WORK ? work_caption((const LessonScreen *)view) : NULL;
}

static void lesson_click(View *view, int tag)
{
    reading_follow(view, ((LessonScreen *)view)->reading, tag);
}

static void lesson_refresh(View *view)
{
    const LessonScreen *lesson = (LessonScreen *)view;
    if (lesson->origin == FROM_MAP)
        route_remember(view->app, PLACE_LESSON, lesson->item->id);
}

static void lesson_layout(View *view, int width, int height)
{
    const LessonScreen *lesson = (LessonScreen *)view;
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    page_line(page);
    reading_add(lesson->reading, &view->panes[0]);
    page_gap(page);
    page_item(page, INK_ACCENT | INK_BOLD, "Enter ", INK_PLAIN, "%s", work_caption(lesson));
}

static void lesson_clear(View *view)
{
    reading_free(((LessonScreen *)view)->reading);
}

static const Binding lesson_keys[] = {
    { "Enter n", DO_WORK, "go on to the questions or the lab", "go on", NULL },
    { "Right l", DO_STEP, "the next step of the drawing in view", "step", "←→" },
    { "Left h", DO_STEP_BACK, "the step before", NULL, NULL },
    { "p ^P", DO_PICTURE, "a picture of the idea, to play with", "picture", NULL },
    { "t ^G", DO_GLOSSARY, "what the underlined terms mean", "terms", NULL },
    { "/", DO_SEARCH, "search the lessons and the glossary", "search", NULL },
};

static const ViewOps lesson_ops = {
    .about = "Click an underlined term for its meaning, or a drawing for its next step.",
    VIEW_KEYS(lesson_keys),
    .update = lesson_update,
    .offers = lesson_offers,
    .caption = lesson_caption,
    .click = lesson_click,
    .refresh = lesson_refresh,
    .layout = lesson_layout,
    .clear = lesson_clear,
};

static Reading *open_from(App *app, const Item *item, LessonOrigin origin)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = item_lesson(item, &error);
    if (!text) {
        app_fail(app, error);
        return NULL;
    }
    LessonScreen *lesson = view_open(app, &lesson_ops, sizeof *lesson, NULL);
    view_set_title(&lesson->view, "%s › Lesson", item->title);
    lesson->item = item;
    lesson->reading =
        reading_new(study_library(app->study), *text ? text : "This item has no lesson.");
    lesson->origin = origin;
    return lesson->reading;
}

void lesson_open(App *app, const Item *item)
{
    open_from(app, item, app_top(app) == app->views->pdata[0] ? FROM_MAP : FROM_WORK);
}

Reading *lesson_look_up(App *app, const Item *item)
{
    return open_from(app, item, FROM_LOOKING_UP);
}

void reading_follow(View *view, Reading *reading, int tag)
{
    if (tag_term(tag) >= 0)
        glossary_open(view, tag_term(tag));
    else if (reading)
        reading_click(reading, tag);
}
