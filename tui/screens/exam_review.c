/* The marks of a mock exam: a page of totals, and then a page for each question. */
#include "tui/screens/exam.h"

#include "workspace/drill.h"
#include "workspace/exam_review.h"

enum { DO_NEXT, DO_PREVIOUS, DO_LESSON, DO_GLOSSARY, DO_ANOTHER };

typedef struct {
    View view;
    Exam *exam;
    ExamReview *review;
    GPtrArray *pages; /* of Document: the totals, and then each question */
    guint shown;
} MarksScreen;

static void turn_to(MarksScreen *screen, guint page)
{
    screen->shown = page % screen->pages->len;
    screen->view.panes[0].top = 0;
    if (screen->shown)
        view_set_title(&screen->view, "Mock exam › Marks › Question %u of %u", screen->shown,
                       screen->pages->len - 1);
    else
        view_set_title(&screen->view, "Mock exam › Marks");
}

static void reread(View *view, guint choice)
{
    const GPtrArray *items = ((MarksScreen *)view)->review->reread;
    if (choice < items->len)
        lesson_open(view->app, items->pdata[choice]);
}

static void choose_lesson(MarksScreen *screen)
{
    const GPtrArray *items = screen->review->reread;
    g_autofree const char **titles = g_new0(const char *, items->len + 1);
    for (guint i = 0; i < items->len; i++)
        titles[i] = ((const Item *)items->pdata[i])->title;
    menu_open(&screen->view, "Lessons to reread", NULL, titles, reread);
}

static void marks_update(View *view, int action)
{
    MarksScreen *screen = (MarksScreen *)view;
    if (action == DO_NEXT || action == DO_PREVIOUS) {
        turn_to(screen, screen->shown + (action == DO_NEXT ? 1 : screen->pages->len - 1));
    } else if (action == DO_LESSON && screen->shown) {
        lesson_open(view->app, exam_question(screen->exam, screen->shown - 1)->item);
    } else if (action == DO_LESSON) {
        choose_lesson(screen);
    } else if (action == DO_GLOSSARY) {
        glossary_open(view, -1);
    } else {
        app_unwind(view->app, 1);
        exam_setup_open(view->app);
    }
}

static gboolean marks_offers(const View *view, int action)
{
    const MarksScreen *screen = (const MarksScreen *)view;
    if (action == DO_GLOSSARY)
        return screen->shown && glossary_is_offered(view->app);
    return action != DO_LESSON || screen->shown || screen->review->reread->len;
}

static const char *marks_caption(const View *view, int action)
{
    return action == DO_NEXT && !((const MarksScreen *)view)->shown ? "solutions" : NULL;
}

static void marks_click(View *view, int tag)
{
    if (tag >= TAG_DRAWING)
        reading_follow(view, NULL, tag);
    else
        reread(view, (guint)tag - 1);
}

static void marks_layout(View *view, int width, int height)
{
    const MarksScreen *screen = (MarksScreen *)view;
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    page_line(page);
    page_add(page, screen->pages->pdata[screen->shown]);
}

static void marks_clear(View *view)
{
    MarksScreen *screen = (MarksScreen *)view;
    g_ptr_array_unref(screen->pages);
    exam_review_free(screen->review);
    exam_free(screen->exam);
}

static const Binding marks_keys[] = {
    { "Right Tab", DO_NEXT, "the next question, with its worked solution", "question", "←→" },
    { "Left Shift-Tab", DO_PREVIOUS, "the question before, or the totals", NULL, NULL },
    { "L ^L", DO_LESSON, "reread a lesson", "lesson", NULL },
    { "e ^N", DO_ANOTHER, "another exam", "new exam", NULL },
    { "t ^G", DO_GLOSSARY, "what the underlined terms mean", "terms", NULL },
};

static const ViewOps marks_ops = {
    .about = "These marks are kept until your next mock exam starts, and count for nothing else.",
    VIEW_KEYS(marks_keys),
    .update = marks_update,
    .offers = marks_offers,
    .caption = marks_caption,
    .click = marks_click,
    .layout = marks_layout,
    .clear = marks_clear,
};

void exam_review_open(App *app, Exam *exam)
{
    g_autoptr(GError) error = NULL;
    if (!exam_hand_in(exam, drill_now(), &error)) {
        app_fail(app, error);
        exam_free(exam);
        return;
    }
    MarksScreen *screen = view_open(app, &marks_ops, sizeof *screen, NULL);
    screen->exam = exam;
    screen->review = exam_review_new(exam);
    screen->pages = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);
    for (guint i = 0; i <= exam_count(exam); i++) {
        Document *page = document_new();
        g_ptr_array_add(screen->pages, page);
        if (i == 0) {
            exam_review_write_summary(screen->review, page);
            continue;
        }
        exam_review_write_question(screen->review, i - 1, page);
        reading_mark_terms(study_library(app->study), page);
    }
    turn_to(screen, 0);
}
