/* What the question screen shows: the prompt above, and a card with the part being answered. */
#include "answers/marking/mark.h"
#include "base/document/page.h"
#include "expr/number.h"
#include "tui/app/app.h"
#include "tui/screens/question.h"

#include <math.h>

/* ---- The words ---- */

Document *question_text_summary(Document *document, const Attempt *attempt, guint index)
{
    const Part *part = &attempt->question->parts[index];
    const PartWork *work = &attempt->parts[index];
    Document *item = document_item(document, mark_ink(&work->mark), "%s ", mark_glyph(&work->mark));
    document_markdown(item, part_prompt(part));
    if (!work->typed)
        return item;
    Document *answer = item->blocks ? document_add(item, BLOCK_TEXT) : item;
    document_span(answer, INK_PLAIN, "  ");
    if (!part_has_options(part) && !g_str_has_suffix(work->mark.read_as, part->id))
        document_span(answer, INK_FAINT | INK_UNBROKEN, "%s: ", part->id);
    document_span(answer, INK_BOLD | INK_UNBROKEN, "%s",
                  *work->mark.read_as ? work->mark.read_as : work->typed);
    return item;
}

static void add_earlier_briefly(Document *line, const Part *part, const PartWork *work)
{
    if (!work->typed || part_has_options(part))
        return;
    const Ink marks = INK_UNBROKEN | INK_TAG(TAG_PART + part->index);
    if (line->spans)
        document_span(line, INK_PLAIN, "  ");
    document_span(line, mark_ink(&work->mark) | marks, "%s", mark_glyph(&work->mark));
    document_span(line, INK_FAINT | marks, " %s: ", part->id);
    document_span(line, marks, "%s", *work->mark.read_as ? work->mark.read_as : work->typed);
}

/* The parts before `end` with their prompts, or briefly: only the numbers and formulas given. */
static void question_text_earlier(Page *page, const Attempt *attempt, guint end, gboolean briefly)
{
    g_autoptr(Document) document = document_new();
    for (guint i = 0; i < end; i++)
        if (briefly)
            add_earlier_briefly(document, &attempt->question->parts[i], &attempt->parts[i]);
        else
            question_text_summary(document, attempt, i)->marks = INK_TAG(TAG_PART + i);
    page_add(page, document);
}

/* A mark for each part, for finding one's way. */
static void question_text_trail(Rich *line, const Attempt *attempt, guint current)
{
    for (guint i = 0; i < attempt->question->n_parts; i++) {
        const Mark *mark = &attempt->parts[i].mark;
        rich_add(line, INK_BOLD, i == current ? "[" : i == current + 1 ? "]" : " ");
        rich_add(line, mark_ink(mark) | INK_TAG(TAG_PART + i), mark_glyph(mark));
    }
    rich_add(line, INK_BOLD, current + 1 == attempt->question->n_parts ? "] " : " ");
}

/* Bit i is set if `typing` names option i. */
static guint named_options(const Part *part, const char *typing)
{
    g_autofree char *lower = g_ascii_strdown(typing, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " ,;", -1);
    guint named = 0;
    for (guint i = 0; i < part->n_options; i++)
        if (g_strv_contains((const char *const *)words, (char[]){ (char)('a' + i), '\0' }) ||
            g_strv_contains((const char *const *)words, part->options[i].key))
            named |= 1U << i;
    return named;
}

void question_text_hint(Document *document, guint index, guint count, const char *hint)
{
    document_markdown(document_item(document, INK_WARN | INK_BOLD, "Hint %u/%u ", index + 1, count),
                      hint);
}

static void mark_terms(const Attempt *attempt, Document *document)
{
    if (!attempt->exam)
        reading_mark_terms(study_library(attempt->study), document);
}

/* One part's prompt, options, hints and solution. The options that `typing` names are pointed at.
 */
static void question_text_part(Page *page, const Attempt *attempt, guint index, const char *typing)
{
    const Part *part = &attempt->question->parts[index];
    const PartWork *work = &attempt->parts[index];
    g_autoptr(Document) document = document_new();
    document_markdown(document, part_prompt(part));
    part_write_options(document, part, named_options(part, typing));
    if (work->earlier)
        document_span(
            document_item(document, INK_WARN | INK_BOLD, "! "), INK_WARN,
            "This question has changed since you answered \"%s\". That answer is kept on file; "
            "please answer again.",
            work->earlier);
    if (work->solution_shown)
        part_write_solution(document_add(document, BLOCK_QUOTE), part, "Solution: ", "");
    for (guint i = 0;
         i < work->hints && !work->solution_shown && !attempt_is_settled(attempt, index); i++)
        question_text_hint(document, i, part_hint_count(part), part_hint(part, i));
    mark_terms(attempt, document);
    page_add(page, document);
}

/* How `typing` would be read. */
static void question_text_reading(Page *page, const Part *part, const char *typing,
                                  gboolean refused)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *reading = mark_preview(part, typing, &error);
    if (reading)
        page_item(page, INK_FAINT, "  reads as ", INK_PLAIN, "%s", reading);
    else if (refused)
        page_item(page, INK_WARN | INK_BOLD, "? Not marked: ", INK_WARN, "%s", error->message);
    else
        page_item(page, INK_FAINT, "  ", INK_FAINT, "%s", error->message);
}

/* The verdict on the answer that was given, and the measurement beside it. */
static void question_text_verdict(Page *page, const Attempt *attempt, guint index)
{
    if (!attempt->parts[index].typed)
        return;
    g_autoptr(Document) document = document_new();
    mark_write(document, &attempt->question->parts[index], &attempt->parts[index].mark,
               MARK_ON_SCREEN);
    question_text_measured(document, attempt, index);
    page_add(page, document);
}

void question_text_measured(Document *document, const Attempt *attempt, guint index)
{
    const Part *part = &attempt->question->parts[index];
    const PartWork *work = &attempt->parts[index];
    const double measured = work->measured;
    if (work->typed && work->times)
        document_markdown(document_item(document, INK_ACCENT, "◆ "), work->times);
    if (!work->typed || isnan(measured))
        return;
    g_autofree char *number = number_format(measured, 4);
    Document *item = document_item(document, INK_ACCENT, "◆ ");
    document_span(item, INK_PLAIN, "You said ");
    document_span(item, INK_BOLD, "%s", work->mark.read_as);
    document_span(item, INK_PLAIN,
                  probe_is_predicted(part_probe(part)) ? "; the timing model predicts "
                  : attempt->question->item->lab       ? "; the course's kernel measures "
                                                       : "; measured ");
    document_span(item, INK_BOLD, "%s%s%s", number, *part->unit && *part->unit != '%' ? " " : "",
                  part->unit);
    if (part->kind == PART_NUMBER && !isnan(work->mark.value)) {
        const gboolean agree =
            fabs(work->mark.value - measured) <= (part->tolerance + 1e-9) * fabs(measured);
        document_span(item, agree ? INK_GOOD : INK_WARN,
                      agree ? ". They agree." : ". They differ.");
    }
}

/* ---- Fitting them on the screen ---- */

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
    if (width < LESSON_FROM_WIDTH || !screen->lesson)
        return reading_area(width, height);
    const int column = reading_area(width / 2 - 2, height).width;
    Page *page = pane_begin(pane, (Rect){ width / 2 - column - 2, 1, column, height - 1 });
    page_text(page, INK_ACCENT | INK_BOLD, "Lesson");
    reading_add(screen->lesson, pane);
    return (Rect){ width / 2 + 1, 0, column, height };
}

static void drop_blank_lines(Page *page)
{
    for (int row = page_height(page) - 1; row >= 0; row--)
        if (rich_width(page_at(page, row)) == 0)
            g_ptr_array_remove_index(page->lines, (guint)row);
}

/* When the screen is too short, the earlier parts shrink to their answers, and then blank rows
 * are dropped. */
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
    g_autoptr(Document) asked = document_new();
    if (view->panes[QUESTION_PANE_LESSON].page)
        document_heading(asked, "Question");
    document_gap(asked);
    question_write(asked, screen->attempt->question);
    mark_terms(screen->attempt, asked);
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
