/* A mock exam that is running: the list of its questions, the question screen over that, and the
 * clock that ends both. */
#include "tui/screens/exam.h"

#include "tui/screens/question.h"

enum { DO_OPEN, DO_HAND_IN, DO_DOWN, DO_UP };
enum { TICK_MS = 200, TAG_QUESTION = 1, STATE_WIDTH = 20 };

/* The learner is warned when this many seconds are left. */
enum { WARNING_SECONDS = 60 };

typedef struct ExamSheet ExamSheet;

typedef struct {
    View view;
    Exam *exam;
    ExamSheet *sheet; /* the open question, or NULL */
    guint selected;
    gboolean follow;     /* scroll to the selection */
    gint64 seconds_left; /* as the titles show it */
    guint ticking;       /* a GLib source id, or 0 */
} Paper;

struct ExamSheet {
    QuestionScreen screen;
    Paper *paper;
};

/* ---- The clock ---- */

static void show_clock(Paper *paper)
{
    g_autofree char *clock = exam_clock_text(paper->seconds_left);
    view_set_title(&paper->view, "Mock exam › %s left", clock);
    if (paper->sheet)
        view_set_title(&paper->sheet->screen.view, "%s › Question %u of %u", paper->view.title,
                       paper->selected + 1, exam_count(paper->exam));
}

/* Closes the paper and all that is over it, and opens the marks. */
static void end_exam(Paper *paper)
{
    App *app = paper->view.app;
    guint depth = 0;
    g_ptr_array_find(app->views, paper, &depth);
    app_unwind(app, depth);
    g_clear_handle_id(&paper->ticking, g_source_remove);
    /* The open question borrows from the exam until it is freed, so the review gets another. */
    g_autoptr(GError) error = NULL;
    Exam *exam = NULL;
    if (exam_state(paper->exam, drill_now()) == EXAM_NONE)
        app_notice(app, INK_WARN, "Another window has started a new exam in place of this one.");
    else if ((exam = exam_resume(study_course(app->study), study_workspace(app->study), &error)))
        exam_review_open(app, exam);
    else
        app_fail(app, error);
}

/* What is on the answer line when the time runs out was typed in time, so it counts. */
static void keep_last_line(const Paper *paper)
{
    const QuestionScreen *screen = paper->sheet ? &paper->sheet->screen : NULL;
    if (screen && screen->view.editor)
        exam_answer(paper->exam, paper->selected, screen->current,
                    line_editor_text(screen->view.editor),
                    exam_stored_deadline(study_workspace(paper->view.app->study)) - 1, NULL);
}

static gboolean on_tick(gpointer data)
{
    Paper *paper = data;
    App *app = paper->view.app;
    const gint64 before = paper->seconds_left, now = drill_now();
    paper->seconds_left = exam_seconds_left(paper->exam, now);
    if (paper->seconds_left == before && before > 0)
        return G_SOURCE_CONTINUE;
    show_clock(paper);
    if (before > WARNING_SECONDS && paper->seconds_left <= WARNING_SECONDS)
        app_notice(app, INK_WARN, "One minute is left.");
    if (paper->seconds_left == 0) {
        keep_last_line(paper);
        g_clear_pointer(&app->notice, g_free);
        if (exam_state(paper->exam, now) == EXAM_OUT_OF_TIME)
            app_notice(app, INK_WARN, "The time is up.");
        end_exam(paper);
    }
    app_settle(app);
    return G_SOURCE_CONTINUE;
}

/* ---- One question ---- */

static void show_question(Paper *paper, guint index)
{
    paper->selected = index;
    paper->follow = TRUE;
    question_screen_show(&paper->sheet->screen,
                         attempt_new_in_exam(paper->view.app->study, paper->exam, index));
    show_clock(paper);
}

static void sheet_finish(QuestionScreen *screen)
{
    const Paper *paper = ((ExamSheet *)screen)->paper;
    const guint parts = screen->attempt->question->n_parts;
    const guint answered = attempt_count_settled(screen->attempt);
    screen->closing = g_strdup_printf(
        "**%u of %u part%s answered.** Tab goes back to %s, and Enter goes on to %s.", answered,
        parts, parts == 1 ? "" : "s", answered < parts ? "the rest" : "change an answer",
        paper->selected + 1 < exam_count(paper->exam) ? "the next question"
                                                      : "the list of questions");
}

static void sheet_go_on(QuestionScreen *screen)
{
    Paper *paper = ((ExamSheet *)screen)->paper;
    if (paper->selected + 1 < exam_count(paper->exam))
        show_question(paper, paper->selected + 1);
    else
        view_close(&screen->view);
}

static void sheet_go_back(QuestionScreen *screen)
{
    Paper *paper = ((ExamSheet *)screen)->paper;
    if (paper->selected > 0)
        show_question(paper, paper->selected - 1);
    else
        view_close(&screen->view);
}

static void sheet_clear(QuestionScreen *screen)
{
    ((ExamSheet *)screen)->paper->sheet = NULL;
}

static const QuestionFlow exam_flow = {
    sheet_finish, sheet_go_on, sheet_clear, "go on", sheet_go_back,
};

/* ---- The list of questions ---- */

static guint count_unanswered(const Exam *exam)
{
    guint count = 0;
    for (guint i = 0; i < exam_count(exam); i++)
        count += exam_question(exam, i)->n_parts - exam_answered(exam, i);
    return count;
}

static void on_hand_in_chosen(View *owner, guint choice)
{
    if (choice == 1)
        end_exam((Paper *)owner);
}

static void ask_to_hand_in(Paper *paper)
{
    static const char *const choices[] = { "Go on with the exam", "Hand it in", NULL };
    const guint open = count_unanswered(paper->exam);
    g_autofree char *text =
        open ? g_strdup_printf(
                   "**%u part%s no answer.** Once the exam is handed in, no answer can change.",
                   open, open == 1 ? " has" : "s have")
             : g_strdup("Every part has an answer. Once the exam is handed in, none can change.");
    menu_select(menu_open(&paper->view, "Hand in", text, choices, on_hand_in_chosen), open ? 0 : 1);
}

static void paper_update(View *view, int action)
{
    Paper *paper = (Paper *)view;
    paper->follow = TRUE;
    if (action == DO_HAND_IN) {
        ask_to_hand_in(paper);
    } else if (action == DO_OPEN) {
        paper->sheet = question_screen_new(view->app, &exam_flow, sizeof *paper->sheet);
        paper->sheet->paper = paper;
        show_question(paper, paper->selected);
    } else if (action == DO_DOWN) {
        paper->selected = MIN(paper->selected + 1, exam_count(paper->exam) - 1);
    } else if (paper->selected > 0) {
        paper->selected--;
    }
}

static gboolean paper_offers(const View *view, int action)
{
    return action == DO_HAND_IN || exam_count(((const Paper *)view)->exam) > 0;
}

static void paper_click(View *view, int tag)
{
    Paper *paper = (Paper *)view;
    if ((guint)(tag - TAG_QUESTION) >= exam_count(paper->exam))
        return;
    paper->selected = (guint)(tag - TAG_QUESTION);
    paper_update(view, DO_OPEN);
}

static void add_question(const Paper *paper, Page *page, guint index)
{
    const Question *question = exam_question(paper->exam, index);
    const guint answered = exam_answered(paper->exam, index);
    const gboolean complete = answered == question->n_parts;
    Rich *line = page_line(page);
    rich_add(line, INK_PLAIN, index == paper->selected ? "▸ " : "  ");
    rich_add(line, answered ? INK_ACCENT : INK_FAINT, complete ? "●" : answered ? "◐" : "○");
    rich_addf(line, INK_PLAIN, " %u. %s", index + 1, question->item->title);
    rich_fit(line, page->width - STATE_WIDTH);
    rich_addf(line, complete ? INK_PLAIN : INK_FAINT, " %u of %u answered", answered,
              question->n_parts);
    rich_fit(line, page->width);
    rich_mark(line, 0, INK_TAG(TAG_QUESTION + index));
    if (index == paper->selected)
        rich_select(line);
}

static void paper_layout(View *view, int width, int height)
{
    Paper *paper = (Paper *)view;
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    page_text(page, INK_PLAIN,
              "Take the questions in any order, and change any answer until you hand the exam in "
              "or the time is up. The clock keeps running if you leave.");
    page_gap(page);
    const int row = page_height(page) + (int)paper->selected;
    for (guint i = 0; i < exam_count(paper->exam); i++)
        add_question(paper, page, i);
    page_gap(page);
    if (!count_unanswered(paper->exam))
        page_text(page, INK_BOLD, "Every part has an answer. h hands the exam in.");
    if (paper->follow)
        pane_reveal(&view->panes[0], paper->selected ? row : 0, row);
    paper->follow = FALSE;
}

static void paper_clear(View *view)
{
    Paper *paper = (Paper *)view;
    g_clear_handle_id(&paper->ticking, g_source_remove);
    exam_free(paper->exam);
}

static const Binding paper_keys[] = {
    { "Enter", DO_OPEN, "open this question", "open", NULL },
    { "Down j", DO_DOWN, "down", "move", "↑↓" },
    { "Up k", DO_UP, "up", NULL, NULL },
    { "h", DO_HAND_IN, "hand the exam in, and see its marks", "hand in", NULL },
};

static const ViewOps paper_ops = {
    .about = "○ not answered, ◐ partly answered, ● answered. Every answer is saved at once.",
    VIEW_KEYS(paper_keys),
    .update = paper_update,
    .offers = paper_offers,
    .click = paper_click,
    .layout = paper_layout,
    .clear = paper_clear,
};

void exam_paper_open(App *app, Exam *exam)
{
    Paper *paper = view_open(app, &paper_ops, sizeof *paper, NULL);
    paper->exam = exam;
    paper->seconds_left = exam_seconds_left(exam, drill_now());
    paper->ticking = g_timeout_add(TICK_MS, on_tick, paper);
    show_clock(paper);
}
