/* Fits a question on the screen: its prompt above, and a card with the part being answered. */
#include "tui/app/dialog.h"
#include "tui/screens/question.h"
#include "tui/screens/question_text.h"
#include "tui/widgets/markdown.h"

enum {
    LESSON_FROM_WIDTH = 160,
    TALL_FROM = 34,
    LEAST_PROMPT_ROWS = 4,
    BRIEF_ROWS = 2,
    SPARE_ROWS = 2
};

static void fill_card(const QuestionScreen *screen, Doc *doc, int spare_rows)
{
    const Attempt *attempt = screen->attempt;
    if (screen->current == attempt->question->n_parts) {
        markdown_item(doc, INK_PLAIN, "", screen->closing);
        return;
    }
    const Part *part = &attempt->question->parts[screen->current];
    const char *typing = line_editor_text(screen->view.editor);
    question_text_part(doc, attempt, screen->current, typing);
    const int editor_row = doc_height(doc);
    dialog_add_editor(doc, screen->view.editor, part_instruction(part));
    if (*typing && g_strcmp0(typing, attempt->parts[screen->current].typed) != 0)
        question_text_reading(doc, part, typing, screen->refused);
    question_text_verdict(doc, attempt, screen->current);
    /* Room for the reading and the verdict, so that the line stays put as they come and go. */
    while (doc_height(doc) <= editor_row + spare_rows)
        doc_line(doc);
}

static Rect lay_out_lesson(QuestionScreen *screen, int width, int height)
{
    Pane *pane = &screen->view.panes[QUESTION_PANE_LESSON];
    pane_clear(pane);
    if (width < LESSON_FROM_WIDTH || !screen->lesson || !*screen->lesson)
        return reading_area(width, height);
    const int column = reading_area(width / 2 - 2, height).width;
    Doc *doc = pane_begin(pane, (Rect){ width / 2 - column - 2, 1, column, height - 1 });
    doc_heading(doc, "Lesson");
    markdown_lay_out(doc, screen->lesson);
    return (Rect){ width / 2 + 1, 0, column, height };
}

static void drop_blank_lines(Doc *doc)
{
    for (int row = doc_height(doc) - 1; row >= 0; row--)
        if (rich_width(doc_at(doc, row)) == 0)
            g_ptr_array_remove_index(doc->lines, (guint)row);
}

/* Where all does not fit, the earlier parts shrink to their answers; then the empty rows go. */
static void squeeze(const QuestionScreen *screen, Doc *prompt, Doc *card, int current_rows,
                    int height)
{
    g_autoptr(Doc) brief = doc_new(card->width);
    question_text_earlier(brief, screen->attempt, screen->current, TRUE);
    doc_append(card, brief, doc_height(brief) - BRIEF_ROWS);
    const int lacking = doc_height(prompt) + 1 + doc_height(card) + current_rows - height;
    if (lacking > 1)
        drop_blank_lines(prompt);
    g_autoptr(Doc) current = doc_new(card->width);
    fill_card(screen, current, lacking > 0 ? 1 : SPARE_ROWS);
    doc_append(card, current, 0);
}

void question_screen_layout(View *view, int width, int height)
{
    QuestionScreen *screen = (QuestionScreen *)view;
    Pane *prompt = &view->panes[QUESTION_PANE_PROMPT], *card = &view->panes[QUESTION_PANE_CARD];
    const Rect area = lay_out_lesson(screen, width, height);
    pane_begin(prompt, area);
    if (height > TALL_FROM)
        doc_line(prompt->doc);
    if (view->panes[QUESTION_PANE_LESSON].doc)
        doc_heading(prompt->doc, "Question");
    question_text_prompt(prompt->doc, screen->attempt->question);
    g_autoptr(Doc) earlier = doc_new(prompt->doc->width), current = doc_new(prompt->doc->width);
    fill_card(screen, current, SPARE_ROWS);

    question_text_earlier(earlier, screen->attempt, screen->current, FALSE);
    pane_begin(card, area);
    if (doc_height(prompt->doc) + doc_height(earlier) + doc_height(current) + 3 <= height) {
        doc_gap(prompt->doc);
        doc_append(prompt->doc, earlier, 0);
        doc_gap(prompt->doc);
        doc_append(card->doc, current, 0);
    } else {
        squeeze(screen, prompt->doc, card->doc, doc_height(current), height);
    }

    const int wanted = doc_height(prompt->doc), left = height - 1 - doc_height(card->doc);
    prompt->area.height = MIN(wanted, MAX(left, LEAST_PROMPT_ROWS));
    screen->rule_row = prompt->area.height;
    card->area.y = screen->rule_row + 1;
    card->area.height = height - card->area.y;
    if (screen->follow)
        pane_scroll(card, view->editor ? doc_height(card->doc) : -doc_height(card->doc));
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
