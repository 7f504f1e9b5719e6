/* The learner's own variant of an exercise, or a lab's predictions. */
#include "grader/study/standing.h"
#include "tui/screens/question.h"
#include "tui/screens/route.h"
#include "tui/screens/screens.h"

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

static const QuestionFlow exercise_flow = { exercise_finish, exercise_go_on, NULL, "go on" };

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
    exercise->screen.lesson = item_lesson(item, NULL);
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
