#include "tui/screens/question.h"

#include "tui/app/app.h"
#include "tui/pictures/pictures.h"
#include "tui/screens/screens.h"

enum {
    DO_ENTER,
    DO_HINT,
    DO_SOLUTION,
    DO_MEASURE,
    DO_PICTURE,
    DO_LESSON,
    DO_GLOSSARY,
    DO_STEP,
    DO_STEP_BACK,
    DO_NEXT_PART,
    DO_PREVIOUS_PART,
    DO_GO_ON,
    DO_GO_BACK,
    DO_NEXT_OPTION,
    DO_PREVIOUS_OPTION,
    DO_PAGE_DOWN,
    DO_PAGE_UP,
};

/* NULL once the learner has gone past the last part. */
static const Part *current_part(const QuestionScreen *screen)
{
    const Question *question = screen->attempt->question;
    return screen->current < question->n_parts ? &question->parts[screen->current] : NULL;
}

static PartWork *current_work(const QuestionScreen *screen)
{
    return &screen->attempt->parts[screen->current];
}

/* Whether the line holds just the answer that was marked. */
static gboolean line_is_marked(const QuestionScreen *screen)
{
    return g_strcmp0(line_editor_text(screen->view.editor), current_work(screen)->typed) == 0;
}

/* A screen that is closing has nowhere to say that the line could not be recorded. */
static void record_line(QuestionScreen *screen, const char *typed)
{
    g_autoptr(GError) error = NULL;
    if (!attempt_answer(screen->attempt, screen->current, typed, &error) && !screen->view.closed)
        app_notice(screen->view.app, INK_WARN, "\"%s\" was not recorded for part %u: %s", typed,
                   screen->current + 1, error->message);
}

void question_screen_leave_line(QuestionScreen *screen)
{
    LineEditor *editor = screen->view.editor;
    if (!editor || line_is_marked(screen))
        return;
    const char *typed = line_editor_text(editor);
    g_autofree char *reading = mark_preview(current_part(screen), typed, NULL);
    if (screen->attempt->exam ? !*typed : !reading)
        return;
    line_editor_remember(editor, typed);
    if (screen->attempt->exam) {
        record_line(screen, typed);
        return;
    }
    app_notice(screen->view.app, INK_WARN,
               "\"%s\" was not entered for part %u: only Enter keeps an answer.%s", typed,
               screen->current + 1,
               current_part(screen)->kind == PART_CHOICE ? "" : " Up brings it back.");
}

static void go_to(QuestionScreen *screen, guint part)
{
    screen->current = MIN(part, screen->attempt->question->n_parts);
    screen->refused = screen->picked = screen->warned = FALSE;
    screen->follow = TRUE;
    screen->view.editor = current_part(screen) ? screen->view.app->answer_line : NULL;
    if (screen->view.editor) {
        screen->view.types_prose = current_part(screen)->kind == PART_WRITTEN;
        const char *typed = current_work(screen)->typed;
        line_editor_offer(screen->view.editor, typed ? typed : "");
    } else {
        g_clear_pointer(&screen->closing, g_free);
        screen->flow->finish(screen);
    }
}

/* FALSE if the line could not be read or stored. */
static gboolean submit_line(QuestionScreen *screen)
{
    View *view = &screen->view;
    g_autoptr(GError) error = NULL;
    g_autofree char *typed = g_strdup(line_editor_text(view->editor));
    g_autofree char *reading = mark_preview(current_part(screen), typed, NULL);
    screen->follow = TRUE;
    screen->refused = !reading;
    if (!reading && current_part(screen)->kind == PART_CHOICE)
        line_editor_offer(view->editor, typed);
    if (!*typed) {
        app_notice(view->app, INK_WARN, "Type an answer first: %s. Tab skips this part.",
                   part_instruction(current_part(screen)));
    } else if (reading && !attempt_answer(screen->attempt, screen->current, typed, &error)) {
        app_fail(view->app, error);
    } else if (reading) {
        line_editor_remember(view->editor, typed);
        line_editor_offer(view->editor, typed);
        return TRUE;
    }
    return FALSE;
}

static gboolean enter_moves_on(const QuestionScreen *screen)
{
    const gboolean untouched = line_is_marked(screen) || !*line_editor_text(screen->view.editor);
    return untouched && (attempt_is_settled(screen->attempt, screen->current) ||
                         current_work(screen)->solution_shown);
}

static void enter(QuestionScreen *screen)
{
    if (!current_part(screen))
        screen->flow->go_on(screen);
    else if (enter_moves_on(screen))
        go_to(screen, attempt_next_open(screen->attempt, screen->current + 1));
    else if (line_is_marked(screen))
        app_notice(screen->view.app, INK_WARN, "Type another answer, or Tab to skip this part.");
    else
        submit_line(screen);
}

static void show_solution(QuestionScreen *screen)
{
    if (current_work(screen)->typed || screen->warned)
        attempt_show_solution(screen->attempt, screen->current);
    else
        app_notice(screen->view.app, INK_WARN,
                   "A wrong try teaches more than none. ^O again shows the solution all the same.");
    screen->warned = screen->follow = TRUE;
}

static void on_measured(View *view, guint part, const Probe *probe)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    attempt_set_measured(screen->attempt, part, probe);
    screen->follow = TRUE;
}

/* The prediction comes first: what is on the line is marked, and then the kernel runs. */
static void measure(QuestionScreen *screen)
{
    const gboolean blank = !*line_editor_text(screen->view.editor);
    if (blank && !current_work(screen)->typed) {
        app_notice(screen->view.app, INK_WARN,
                   "Predict first: type your answer, then ^R runs the kernel.");
        return;
    }
    if (!blank && !line_is_marked(screen) && !submit_line(screen))
        return;
    task_measure(&screen->view, current_part(screen), on_measured);
}

static void pick_option(QuestionScreen *screen, guint option)
{
    LineEditor *editor = screen->view.editor;
    const gboolean adds =
        current_part(screen)->kind != PART_CHOICE && !line_editor_is_fresh(editor);
    g_autofree char *line = g_strdup_printf("%s%s%c", adds ? line_editor_text(editor) : "",
                                            adds ? ", " : "", 'a' + option);
    (current_part(screen)->kind == PART_CHOICE ? line_editor_offer : line_editor_set)(editor, line);
    screen->picked = TRUE;
}

static void step_option(QuestionScreen *screen, int step)
{
    const int count = MAX((int)current_part(screen)->n_options, 1);
    const char *line = line_editor_text(screen->view.editor);
    const int at = strlen(line) == 1 ? g_ascii_tolower(*line) - 'a' : -1;
    const int from = at >= 0 && at < count ? at : step > 0 ? -1 : 0;
    pick_option(screen, (guint)((from + step + count) % count));
}

static guint part_to_review(const Attempt *attempt)
{
    const guint open = attempt_next_open(attempt, 0);
    return open < attempt->question->n_parts ? open : 0;
}

/* Scrolls the prompt and the card as if they were one pane. */
static void turn_page(View *view, int direction)
{
    Pane *prompt = &view->panes[QUESTION_PANE_PROMPT], *card = &view->panes[QUESTION_PANE_CARD];
    Pane *pane = (direction > 0 ? pane_has_more(prompt) : pane_top(prompt) > 0) ? prompt : card;
    pane_scroll(pane, direction * MAX(pane->area.height - 1, 1));
}

static void question_update(View *view, int action)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    const Question *question = screen->attempt->question;
    if (action == DO_NEXT_PART || action == DO_PREVIOUS_PART || action == DO_GO_ON ||
        action == DO_GO_BACK)
        question_screen_leave_line(screen);
    switch (action) {
    case DO_ENTER:
        enter(screen);
        break;
    case DO_HINT:
        attempt_show_hint(screen->attempt, screen->current);
        screen->follow = TRUE;
        break;
    case DO_SOLUTION:
        show_solution(screen);
        break;
    case DO_MEASURE:
        measure(screen);
        break;
    case DO_PICTURE:
        if (screen->attempt->drill && current_part(screen))
            drill_note_hint(screen->attempt->drill, screen->current);
        picture_open(view, question, current_part(screen));
        break;
    case DO_LESSON:
        lesson_open(view->app, question->item);
        break;
    case DO_GLOSSARY:
        glossary_open(view, -1);
        break;
    case DO_STEP:
    case DO_STEP_BACK:
        reading_step(screen->lesson, &view->panes[QUESTION_PANE_LESSON],
                     action == DO_STEP ? 1 : -1);
        break;
    case DO_NEXT_PART:
        go_to(screen, current_part(screen) ? screen->current + 1 : part_to_review(screen->attempt));
        break;
    case DO_PREVIOUS_PART:
        go_to(screen, screen->current ? screen->current - 1 : 0);
        break;
    case DO_GO_ON:
        screen->flow->go_on(screen);
        break;
    case DO_GO_BACK:
        screen->flow->go_back(screen);
        break;
    case DO_NEXT_OPTION:
    case DO_PREVIOUS_OPTION:
        step_option(screen, action == DO_NEXT_OPTION ? 1 : -1);
        break;
    default:
        turn_page(view, action == DO_PAGE_DOWN ? 1 : -1);
    }
}

static gboolean question_offers(const View *view, int action)
{
    const QuestionScreen *screen = (const QuestionScreen *)view;
    const Part *part = current_part(screen);
    const gboolean teaches = part && !attempt_is_sealed(screen->attempt);
    switch (action) {
    case DO_HINT:
        return teaches && current_work(screen)->hints < part_hint_count(part) &&
               !current_work(screen)->solution_shown &&
               !attempt_is_settled(screen->attempt, part->index);
    case DO_SOLUTION:
        return teaches && !current_work(screen)->solution_shown;
    case DO_MEASURE:
        return teaches && part->has_probe;
    case DO_PICTURE:
        return !screen->attempt->exam && picture_exists(screen->attempt->question);
    case DO_LESSON:
        return screen->attempt->drill || screen->lesson;
    case DO_GLOSSARY:
        return !screen->attempt->exam && glossary_is_offered(view->app);
    case DO_GO_BACK:
        return screen->flow->go_back != NULL;
    case DO_STEP:
    case DO_STEP_BACK:
        return view->panes[QUESTION_PANE_LESSON].page && reading_has_steps(screen->lesson);
    case DO_PREVIOUS_PART:
        return screen->current > 0;
    case DO_NEXT_OPTION:
    case DO_PREVIOUS_OPTION:
        return part && part->kind == PART_CHOICE;
    default:
        return TRUE;
    }
}

static const char *question_caption(const View *view, int action)
{
    const QuestionScreen *screen = (const QuestionScreen *)view;
    if (action == DO_NEXT_PART && !current_part(screen))
        return "review the parts";
    if (action == DO_NEXT_PART && attempt_is_settled(screen->attempt, screen->current))
        return "next part";
    if (action == DO_GO_ON && current_part(screen))
        return screen->attempt->exam ? "next question" : "go on";
    if (action != DO_ENTER)
        return NULL;
    if (!current_part(screen))
        return screen->flow->go_on_caption;
    if (enter_moves_on(screen))
        return "next";
    return attempt_is_sealed(screen->attempt) ? "record" : "check";
}

/* j and k move among options, where they cannot be the start of a typed answer. Esc is noted here
 * and then handled as usual. */
static gboolean question_intercept(View *view, const Key *key)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    const Part *part = current_part(screen);
    if (key_is(key, "Esc") && !view->job)
        question_screen_leave_line(screen);
    if (!key_is(key, "j k") || !question_offers(view, DO_NEXT_OPTION) ||
        !line_editor_is_fresh(view->editor))
        return FALSE;
    for (guint i = 0; i < part->n_options; i++)
        if ((char)('a' + i) == *key->name ||
            (!screen->picked && *part->options[i].key == *key->name))
            return FALSE;
    step_option(screen, *key->name == 'j' ? 1 : -1);
    return TRUE;
}

static void question_edited(View *view)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    screen->refused = screen->picked = FALSE;
    screen->follow = TRUE;
}

static void question_click(View *view, int tag)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    if (tag >= TAG_DRAWING) {
        reading_follow(view, screen->lesson, tag);
    } else if (tag >= TAG_PART) {
        question_screen_leave_line(screen);
        go_to(screen, (guint)(tag - TAG_PART));
    } else if (current_part(screen) &&
               (guint)(tag - TAG_OPTION) < current_part(screen)->n_options) {
        pick_option(screen, (guint)(tag - TAG_OPTION));
    }
}

static void question_refresh(View *view)
{
    attempt_reload(((QuestionScreen *)view)->attempt);
}

static void question_clear(View *view)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    if (screen->attempt && screen->attempt->exam)
        question_screen_leave_line(screen);
    g_clear_pointer(&screen->attempt, attempt_free);
    if (screen->flow->clear)
        screen->flow->clear(screen);
    g_free(screen->closing);
    reading_free(screen->lesson);
}

static const Binding question_keys[] = {
    { "Enter", DO_ENTER, "enter the answer; once it is right or recorded, go on", "check", NULL },
    { "^T F2", DO_HINT, "a hint, then a stronger one", "hint", NULL },
    { "^R F5", DO_MEASURE, "run a real kernel, and set its number beside yours", "run", NULL },
    { "^P F4", DO_PICTURE, "a picture of this question, to play with", "picture", NULL },
    { "^O F3", DO_SOLUTION, "the worked solution", "solution", NULL },
    { "Tab", DO_NEXT_PART, "the next part", "skip", NULL },
    { "Shift-Tab", DO_PREVIOUS_PART, "the part before", NULL, NULL },
    { "^L F6", DO_LESSON, "the lesson", "lesson", NULL },
    { "Shift-Right", DO_STEP, "the next step of the lesson's drawing", "step", NULL },
    { "Shift-Left", DO_STEP_BACK, "the step before", NULL, NULL },
    { "^G F7", DO_GLOSSARY, "what the underlined terms mean", "terms", NULL },
    { "^N F8", DO_GO_ON, "leave the rest, and go on", NULL, NULL },
    { "^P F4", DO_GO_BACK, "the question before", "previous", NULL },
    { "Down", DO_NEXT_OPTION, "the next option (j too)", NULL, NULL },
    { "Up", DO_PREVIOUS_OPTION, "the option before (k too)", NULL, NULL },
    { "PgDn", DO_PAGE_DOWN, "more of the question", NULL, NULL },
    { "PgUp", DO_PAGE_UP, "back up", NULL, NULL },
};

static const ViewOps question_ops = {
    .about = "Type sums and units as you would write them: `2*4096^3`, `7/8`, `549.8 GB`, `75%`, "
             "`2N^3`. Try as often as you like; the last answer is the one that is kept.",
    VIEW_KEYS(question_keys),
    .update = question_update,
    .offers = question_offers,
    .caption = question_caption,
    .intercept = question_intercept,
    .edited = question_edited,
    .click = question_click,
    .refresh = question_refresh,
    .layout = question_screen_layout,
    .draw = question_screen_draw,
    .clear = question_clear,
};

gpointer question_screen_new(App *app, const QuestionFlow *flow, gsize size)
{
    QuestionScreen *screen = view_open(app, &question_ops, size, "");
    screen->flow = flow;
    return screen;
}

void question_screen_show(QuestionScreen *screen, Attempt *attempt)
{
    job_cancel(&screen->view);
    attempt_free(screen->attempt);
    screen->attempt = attempt;
    screen->view.panes[QUESTION_PANE_PROMPT].top = 0;
    go_to(screen, attempt_next_open(attempt, 0));
}
