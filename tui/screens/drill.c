/* A session of drills: one fresh question after another. */
#include "tui/screens/question.h"
#include "tui/screens/screens.h"

typedef struct {
    QuestionScreen screen;
    Drill *drill;
    guint asked;
} DrillScreen;

static gint64 now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static gboolean rate(DrillScreen *sitting, DrillResult *result)
{
    g_autoptr(GError) error = NULL;
    if (drill_finish(sitting->drill, now(), result, &error))
        return TRUE;
    app_fail(sitting->screen.view.app, error);
    return FALSE;
}

static void drill_screen_finish(QuestionScreen *screen)
{
    DrillResult result = { 0 };
    if (!rate((DrillScreen *)screen, &result) || !result.tried) {
        screen->closing = g_strdup("Press Enter for a fresh question.");
        return;
    }
    g_autofree char *due = drill_due_text(result.skill.due, now());
    screen->closing = g_strdup_printf(
        "**%u of %u right at the first try.**\n\n%s: **%s**, %.0f%% mastery. Due again %s.\n\n%s",
        result.right, result.tried, result.skill.title, result.skill.level,
        100 * result.skill.mastery, due, question_solution(screen->attempt->question));
}

static void ask_next(DrillScreen *sitting)
{
    QuestionScreen *screen = &sitting->screen;
    App *app = screen->view.app;
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&screen->attempt,
                    attempt_free); /* it borrows the question that is about to be freed */
    const Question *question = drill_next(sitting->drill, now(), &error);
    if (!question) {
        app_fail(app, error);
        view_close(&screen->view);
        return;
    }
    view_set_title(&screen->view, "Drill %u (%s) › %s", ++sitting->asked,
                   drill_reason(sitting->drill), question->item->title);
    question_screen_show(screen, attempt_new(app->study, question, sitting->drill));
}

static void drill_screen_go_on(QuestionScreen *screen)
{
    rate((DrillScreen *)screen, &(DrillResult){ 0 });
    ask_next((DrillScreen *)screen);
}

/* What was tried counts, even when the learner leaves in the middle. */
static void drill_screen_clear(QuestionScreen *screen)
{
    DrillScreen *sitting = (DrillScreen *)screen;
    if (sitting->asked)
        rate(sitting, &(DrillResult){ 0 });
    drill_free(sitting->drill);
}

static const QuestionFlow drill_flow = {
    drill_screen_finish,
    drill_screen_go_on,
    drill_screen_clear,
    "another question",
};

void drill_screen_open(App *app, const char *scope)
{
    g_autoptr(GError) error = NULL;
    Drill *drill = drill_new(study_course(app->study), study_workspace(app->study), scope,
                             g_random_int(), &error);
    if (!drill) {
        app_fail(app, error);
        return;
    }
    DrillScreen *sitting = question_screen_new(app, &drill_flow, sizeof *sitting);
    sitting->drill = drill;
    ask_next(sitting);
}
