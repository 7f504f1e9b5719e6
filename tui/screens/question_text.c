#include "tui/screens/question_text.h"

#include "answers/marking/mark_text.h"
#include "expr/number.h"

#include <math.h>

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

void question_text_earlier(Page *page, const Attempt *attempt, guint end, gboolean briefly)
{
    g_autoptr(Document) document = document_new();
    for (guint i = 0; i < end; i++)
        if (briefly)
            add_earlier_briefly(document, &attempt->question->parts[i], &attempt->parts[i]);
        else
            question_text_summary(document, attempt, i)->marks = INK_TAG(TAG_PART + i);
    page_add(page, document);
}

void question_text_trail(Rich *line, const Attempt *attempt, guint current)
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

void question_text_part(Page *page, const Attempt *attempt, guint index, const char *typing)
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
    page_add(page, document);
}

void question_text_reading(Page *page, const Part *part, const char *typing, gboolean refused)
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

void question_text_verdict(Page *page, const Attempt *attempt, guint index)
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
    if (!work->typed || isnan(measured))
        return;
    g_autofree char *number = number_format(measured, 4);
    Document *item = document_item(document, INK_ACCENT, "◆ ");
    document_span(item, INK_PLAIN, "You said ");
    document_span(item, INK_BOLD, "%s", work->mark.read_as);
    document_span(item, INK_PLAIN,
                  attempt->question->item->lab ? "; the course's kernel measures " : "; measured ");
    document_span(item, INK_BOLD, "%s%s%s", number, *part->unit && *part->unit != '%' ? " " : "",
                  part->unit);
    if (part->kind == PART_NUMBER && !isnan(work->mark.value)) {
        const gboolean agree =
            fabs(work->mark.value - measured) <= (part->tolerance + 1e-9) * fabs(measured);
        document_span(item, agree ? INK_GOOD : INK_WARN,
                      agree ? ". They agree." : ". They differ.");
    }
}
