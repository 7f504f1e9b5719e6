/* An item's lesson. */
#include "base/document/page.h"
#include "tui/pictures/pictures.h"
#include "tui/screens/route.h"
#include "tui/screens/screens.h"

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
