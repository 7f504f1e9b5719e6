/* The two uses of the question screen. */
#include "grader/study/standing.h"
#include "tui/screens/question.h"
#include "tui/screens/screens.h"

/* ---- The learner's own variant of an exercise, or a lab's predictions ---- */

typedef struct {
    QuestionScreen screen;
    gboolean over_lab;
} ExerciseScreen;

static void exercise_finish(QuestionScreen *screen)
{
    const Question *question = screen->attempt->question;
    const Item *item = question->item;
    const guint settled = attempt_count_settled(screen->attempt);
    GString *text = g_string_new(NULL);
    if (!settled && question->n_parts == 1)
        g_string_printf(text, "**Not %s yet.** Tab goes back to it.",
                        item->assessed ? "recorded" : "right");
    else if (settled < question->n_parts)
        g_string_printf(text, "**%u of %u parts %s.** Tab goes back to the others.", settled,
                        question->n_parts, item->assessed ? "are recorded" : "are right");
    else if (item->assessed)
        g_string_assign(text, "**Every part is recorded.** Marks come when your work is graded.");
    else
        g_string_printf(text, "**✓ Every part is right.** %s",
                        item->lab ? "" : question_solution(question));

    const Item *next = item->lab ? NULL : standing_next(screen->attempt->study, item);
    if (item->lab)
        g_string_append(text, "\n\nNow for the kernel: press Enter.");
    else if (next)
        g_string_append_printf(text, "\n\nNext: **%s**", next->title);
    screen->closing = g_string_free(text, FALSE);
}

static void exercise_go_on(QuestionScreen *screen)
{
    App *app = screen->view.app;
    const Item *item = screen->attempt->question->item;
    view_close(&screen->view);
    if (!item->lab)
        route_next(app, item);
    else if (!((ExerciseScreen *)screen)->over_lab)
        lab_screen_open(app, item, NULL);
}

static const QuestionFlow exercise_flow = { exercise_finish, exercise_go_on, NULL, "go on", NULL };

void question_screen_open(App *app, const Item *item)
{
    g_autoptr(GError) error = NULL;
    const Question *question = study_question(app->study, item, &error);
    if (!question) {
        app_fail(app, error);
        return;
    }
    const gboolean over_lab = app_top(app) != app->views->pdata[0];
    ExerciseScreen *exercise = question_screen_new(app, &exercise_flow, sizeof *exercise);
    exercise->over_lab = over_lab;
    g_autofree char *lesson = item_lesson(item, NULL);
    if (lesson && *lesson)
        exercise->screen.lesson = reading_new(study_library(app->study), lesson);
    view_set_title(&exercise->screen.view, "%s%s%s", item->title, item->lab ? " › Predict" : "",
                   item->assessed ? " (assessed)" : "");
    question_screen_show(&exercise->screen, attempt_new(app->study, question, NULL));
    if ((item->assessed || item->course->n_assignments) &&
        !workspace_student(study_workspace(app->study)))
        app_notice(app, INK_WARN,
                   "In a class? Set your student id first (Esc, then i): answers given without it "
                   "cannot be handed in.");
    if (!over_lab)
        route_remember(app, PLACE_QUESTION, item->id);
}

/* ---- A session of drills: one fresh question after another ---- */

typedef struct {
    QuestionScreen screen;
    Drill *drill;
    guint asked;
} DrillScreen;

static gboolean rate(DrillScreen *sitting, DrillResult *result)
{
    g_autoptr(GError) error = NULL;
    if (drill_finish(sitting->drill, drill_now(), result, &error))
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
    g_autofree char *due = drill_due_text(result.skill.due, drill_now());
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
    /* The attempt borrows the question that drill_next is about to free. */
    g_clear_pointer(&screen->attempt, attempt_free);
    const Question *question = drill_next(sitting->drill, drill_now(), &error);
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
    drill_screen_finish, drill_screen_go_on, drill_screen_clear, "another question", NULL,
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
