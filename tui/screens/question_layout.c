/* Fits a question on the screen: its prompt above, and a card with the part being answered. */
#include "base/document/page.h"
#include "tui/app/dialog.h"
#include "tui/screens/question.h"
#include "tui/screens/question_text.h"

enum {
    LESSON_FROM_WIDTH = 160,
    TALL_FROM = 34,
    LEAST_PROMPT_ROWS = 4,
    BRIEF_ROWS = 2,
    SPARE_ROWS = 2
};

static void fill_card(const QuestionScreen *screen, Page *page, int spare_rows)
{
    const Attempt *attempt = screen->attempt;
    if (screen->current == attempt->question->n_parts) {
        page_markdown(page, screen->closing);
        return;
    }
    const Part *part = &attempt->question->parts[screen->current];
    const char *typing = line_editor_text(screen->view.editor);
    question_text_part(page, attempt, screen->current, typing);
    const int editor_row = page_height(page);
    dialog_add_editor(page, screen->view.editor, part_instruction(part));
    if (*typing && g_strcmp0(typing, attempt->parts[screen->current].typed) != 0)
        question_text_reading(page, part, typing, screen->refused);
    question_text_verdict(page, attempt, screen->current);
    /* Room for the reading and the verdict, so that the line stays put as they come and go. */
    while (page_height(page) <= editor_row + spare_rows)
        page_line(page);
}

static Rect lay_out_lesson(QuestionScreen *screen, int width, int height)
{
    Pane *pane = &screen->view.panes[QUESTION_PANE_LESSON];
    pane_clear(pane);
    if (width < LESSON_FROM_WIDTH || !screen->lesson || !*screen->lesson)
        return reading_area(width, height);
    const int column = reading_area(width / 2 - 2, height).width;
    Page *page = pane_begin(pane, (Rect){ width / 2 - column - 2, 1, column, height - 1 });
    page_heading(page, "Lesson");
    page_markdown(page, screen->lesson);
    return (Rect){ width / 2 + 1, 0, column, height };
}

static void drop_blank_lines(Page *page)
{
    for (int row = page_height(page) - 1; row >= 0; row--)
        if (rich_width(page_at(page, row)) == 0)
            g_ptr_array_remove_index(page->lines, (guint)row);
}

/* Where all does not fit, the earlier parts shrink to their answers; then the empty rows go. */
static void squeeze(const QuestionScreen *screen, Page *prompt, Page *card, int current_rows,
                    int height)
{
    g_autoptr(Page) brief = page_new(card->width);
    question_text_earlier(brief, screen->attempt, screen->current, TRUE);
    page_append(card, brief, page_height(brief) - BRIEF_ROWS);
    const int lacking = page_height(prompt) + 1 + page_height(card) + current_rows - height;
    if (lacking > 1)
        drop_blank_lines(prompt);
    g_autoptr(Page) current = page_new(card->width);
    fill_card(screen, current, lacking > 0 ? 1 : SPARE_ROWS);
    page_append(card, current, 0);
}

void question_screen_layout(View *view, int width, int height)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    Pane *prompt = &view->panes[QUESTION_PANE_PROMPT], *card = &view->panes[QUESTION_PANE_CARD];
    const Rect area = lay_out_lesson(screen, width, height);
    pane_begin(prompt, area);
    if (height > TALL_FROM)
        page_line(prompt->page);
    if (view->panes[QUESTION_PANE_LESSON].page)
        page_heading(prompt->page, "Question");
    g_autoptr(Document) asked = document_new();
    document_gap(asked);
    question_write(asked, screen->attempt->question);
    page_add(prompt->page, asked);
    g_autoptr(Page) earlier = page_new(prompt->page->width),
                    current = page_new(prompt->page->width);
    fill_card(screen, current, SPARE_ROWS);

    question_text_earlier(earlier, screen->attempt, screen->current, FALSE);
    pane_begin(card, area);
    if (page_height(prompt->page) + page_height(earlier) + page_height(current) + 3 <= height) {
        page_gap(prompt->page);
        page_append(prompt->page, earlier, 0);
        page_gap(prompt->page);
        page_append(card->page, current, 0);
    } else {
        squeeze(screen, prompt->page, card->page, page_height(current), height);
    }

    const int wanted = page_height(prompt->page), left = height - 1 - page_height(card->page);
    prompt->area.height = MIN(wanted, MAX(left, LEAST_PROMPT_ROWS));
    screen->rule_row = prompt->area.height;
    card->area.y = screen->rule_row + 1;
    card->area.height = height - card->area.y;
    if (screen->follow)
        pane_scroll(card, view->editor ? page_height(card->page) : -page_height(card->page));
    screen->follow = FALSE;
}

void question_screen_draw(const View *view, Canvas canvas)
{
    const QuestionScreen *screen = (const QuestionScreen *)view;
    const Pane *prompt = &view->panes[QUESTION_PANE_PROMPT];
    const Canvas rule =
        canvas_part(canvas, (Rect){ prompt->area.x, screen->rule_row, prompt->area.width, 1 });
    const guint count = screen->attempt->question->n_parts;
    g_autoptr(Rich) title = rich_new();
    if (screen->current < count)
        rich_addf(title, INK_ACCENT | INK_BOLD, " Part %u of %u ", screen->current + 1, count);
    question_text_trail(title, screen->attempt, screen->current);
    canvas_rule(rule, 0, NULL);

    const char *more = pane_has_more(prompt) ? " more: PgDn "
                       : pane_top(prompt)    ? " more: PgUp "
                                             : "";
    canvas_text(rule, rule.width - text_width(more) - 1, 0, INK_ACCENT, "%s", more);
    canvas_rich(rule, 1, 0, title);
}
