#include "tui/screens/question_text.h"

#include "expr/number.h"
#include "tui/widgets/markdown.h"

#include <math.h>

static const struct {
    const char *glyph, *words;
    Ink ink;
} verdicts[] = {
    [MARK_UNANSWERED] = { "○", "", INK_FAINT },
    [MARK_INVALID] = { "?", "Not readable", INK_WARN },
    [MARK_WRONG] = { "✗", "Not yet", INK_BAD },
    [MARK_CORRECT] = { "✓", "Right", INK_GOOD },
    [MARK_RECORDED] = { "●", "Recorded", INK_ACCENT },
};

void question_text_prompt(Doc *doc, const Question *question)
{
    markdown_lay_out(doc, question_prompt(question));
    if (*question_code(question)) {
        doc_gap(doc);
        markdown_code(doc, "cuda", question_code(question));
    }
}

void question_text_summary(Doc *doc, const Attempt *attempt, guint index)
{
    const Part *part = &attempt->question->parts[index];
    const PartWork *work = &attempt->parts[index];
    g_autofree char *mark = g_strconcat(verdicts[work->mark.verdict].glyph, " ", NULL);
    markdown_item(doc, verdicts[work->mark.verdict].ink, mark, part_prompt(part));
    if (work->typed) {
        g_autoptr(Rich) answer = rich_new();
        if (!part_has_options(part) && !g_str_has_suffix(work->mark.read_as, part->id))
            rich_addf(answer, INK_FAINT, "%s: ", part->id);
        rich_add(answer, INK_BOLD, *work->mark.read_as ? work->mark.read_as : work->typed);
        Rich *last = doc_at(doc, doc_height(doc) - 1);
        g_autoptr(Rich) indent = rich_of(INK_PLAIN, "  ");
        if (rich_width(last) + 2 + rich_width(answer) <= doc->width) {
            rich_append(last, indent);
            rich_append(last, answer);
        } else {
            doc_wrap(doc, indent, answer);
        }
    }
}

static void add_earlier_briefly(Doc *doc, const Part *part, const PartWork *work)
{
    if (!work->typed || part_has_options(part))
        return;
    g_autoptr(Rich) chip =
        rich_of(verdicts[work->mark.verdict].ink, verdicts[work->mark.verdict].glyph);
    rich_addf(chip, INK_FAINT, " %s: ", part->id);
    rich_add(chip, INK_PLAIN, *work->mark.read_as ? work->mark.read_as : work->typed);
    rich_mark(chip, 0, INK_TAG(TAG_PART + part->index));
    Rich *last = doc_height(doc) ? doc_at(doc, doc_height(doc) - 1) : NULL;
    if (last && rich_width(last) + 2 + rich_width(chip) <= doc->width)
        rich_add(last, INK_PLAIN, "  ");
    else
        last = doc_line(doc);
    rich_append(last, chip);
}

void question_text_earlier(Doc *doc, const Attempt *attempt, guint end, gboolean briefly)
{
    for (guint i = 0; i < end; i++) {
        const int top = doc_height(doc);
        if (briefly) {
            add_earlier_briefly(doc, &attempt->question->parts[i], &attempt->parts[i]);
        } else {
            question_text_summary(doc, attempt, i);
            doc_mark(doc, top, INK_TAG(TAG_PART + i));
        }
    }
}

void question_text_trail(Rich *line, const Attempt *attempt, guint current)
{
    for (guint i = 0; i < attempt->question->n_parts; i++) {
        const MarkVerdict verdict = attempt->parts[i].mark.verdict;
        rich_add(line, INK_BOLD, i == current ? "[" : i == current + 1 ? "]" : " ");
        rich_add(line, verdicts[verdict].ink | INK_TAG(TAG_PART + i), verdicts[verdict].glyph);
    }
    rich_add(line, INK_BOLD, current + 1 == attempt->question->n_parts ? "] " : " ");
}

static gboolean names_option(const char *typing, const Part *part, guint option)
{
    g_autofree char *lower = g_ascii_strdown(typing, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " ,;", -1);
    const char letter[] = { (char)('a' + option), '\0' };
    return g_strv_contains((const char *const *)words, letter) ||
           g_strv_contains((const char *const *)words, part->options[option].key);
}

static void add_options(Doc *doc, const Part *part, const char *typing)
{
    for (guint i = 0; part->kind == PART_MATCH && i < part->n_sequence; i++) {
        g_autofree char *number = g_strdup_printf("  %u. ", i + 1);
        markdown_item(doc, INK_BOLD, number, part_target_text(part, i));
    }
    for (guint i = 0; i < part->n_options; i++) {
        const gboolean named = names_option(typing, part, i);
        const int top = doc_height(doc);
        g_autofree char *letter = g_strdup_printf("%s %c) ", named ? "▸" : " ", 'a' + i);
        markdown_item(doc, INK_ACCENT | INK_BOLD, letter, part_option_text(part, i));
        doc_mark(doc, top, INK_TAG(TAG_OPTION + i) | (named ? INK_BOLD : 0));
    }
}

static void add_solution(Doc *doc, const Part *part)
{
    g_autoptr(Doc) inner = doc_new(doc->width - 2);
    doc_item(inner, INK_ACCENT | INK_BOLD, "Solution: ", INK_BOLD, "%s", part_answer_text(part));
    markdown_item(inner, INK_PLAIN, "", part_solution(part));
    g_autoptr(Rich) bar = rich_of(INK_ACCENT, "│ ");
    doc_nest(doc, bar, bar, inner);
}

void question_text_part(Doc *doc, const Attempt *attempt, guint index, const char *typing)
{
    const Part *part = &attempt->question->parts[index];
    const PartWork *work = &attempt->parts[index];
    markdown_item(doc, INK_PLAIN, "", part_prompt(part));
    add_options(doc, part, typing);
    if (work->earlier)
        doc_item(
            doc, INK_WARN | INK_BOLD, "! ", INK_WARN,
            "This question has changed since you answered \"%s\". That answer is kept on file; "
            "please answer again.",
            work->earlier);
    if (work->solution_shown) {
        add_solution(doc, part);
        return;
    }
    for (guint i = 0; i < work->hints && !attempt_is_settled(attempt, index); i++) {
        g_autofree char *label = g_strdup_printf("Hint %u/%u ", i + 1, part_hint_count(part));
        markdown_item(doc, INK_WARN | INK_BOLD, label, part_hint(part, i));
    }
}

void question_text_reading(Doc *doc, const Part *part, const char *typing, gboolean refused)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *reading = mark_preview(part, typing, &error);
    if (reading)
        doc_item(doc, INK_FAINT, "  reads as ", INK_PLAIN, "%s", reading);
    else if (refused)
        doc_item(doc, INK_WARN | INK_BOLD, "? Not marked: ", INK_WARN, "%s", error->message);
    else
        doc_item(doc, INK_FAINT, "  ", INK_FAINT, "%s", error->message);
}

/* Feedback is plain text, in which backticks quote names. */
static void add_feedback(Rich *text, const char *feedback)
{
    g_auto(GStrv) pieces = g_strsplit(feedback, "`", -1);
    for (guint i = 0; pieces[i]; i++)
        rich_add(text, i % 2 ? INK_CODE : INK_PLAIN, pieces[i]);
}

void question_text_verdict(Doc *doc, const Attempt *attempt, guint index)
{
    const PartWork *work = &attempt->parts[index];
    const Mark *mark = &work->mark;
    if (!work->typed)
        return;
    const Ink ink = verdicts[mark->verdict].ink | INK_BOLD;
    g_autoptr(Rich)
        lead = rich_new(),
        text = rich_of(ink, mark->follow_through ? "Follows" : verdicts[mark->verdict].words);
    rich_addf(lead, ink, "%s ", verdicts[mark->verdict].glyph);
    if (mark->verdict == MARK_WRONG && mark->credit > 0)
        rich_addf(text, ink, " (%.0f%% credit)", 100 * mark->credit);
    if (!part_has_options(&attempt->question->parts[index]) && *mark->read_as)
        rich_addf(text, ink, ": %s", mark->read_as);
    rich_addf(text, ink, ". ");
    add_feedback(text, mark->feedback);
    doc_wrap(doc, lead, text);
    if (!isnan(work->measured))
        question_text_measured(doc, attempt, index);
}

void question_text_measured(Doc *doc, const Attempt *attempt, guint index)
{
    const Part *part = &attempt->question->parts[index];
    const PartWork *work = &attempt->parts[index];
    const double measured = work->measured;
    g_autofree char *number = number_format(measured, 4);
    g_autoptr(Rich) lead = rich_of(INK_ACCENT, "◆ "), text = rich_of(INK_PLAIN, "You said ");
    rich_add(text, INK_BOLD, work->mark.read_as);
    rich_add(text, INK_PLAIN,
             attempt->question->item->lab ? "; the course's kernel measures " : "; measured ");
    rich_addf(text, INK_BOLD, "%s%s%s", number, *part->unit && *part->unit != '%' ? " " : "",
              part->unit);
    if (part->kind == PART_NUMBER && !isnan(work->mark.value)) {
        const gboolean agree =
            fabs(work->mark.value - measured) <= (part->tolerance + 1e-9) * fabs(measured);
        rich_add(text, agree ? INK_GOOD : INK_WARN, agree ? ". They agree." : ". They differ.");
    }
    doc_wrap(doc, lead, text);
}
