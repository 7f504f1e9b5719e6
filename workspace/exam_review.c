/* Marks a mock exam as the course marks its exercises, adds the points up by skill, and writes the
 * review that the command and the screen both show. */
#include "workspace/exam_review.h"

enum { GAUGE_WIDTH = 10 };

/* Points are sums of fractions, so equal ones may differ by rounding. */
static const double rounding = 1e-9;

static double share_of(double points, double max_points)
{
    return max_points > 0 ? points / max_points : 1;
}

static void add_to_skill(ExamReview *review, const Item *item, const char *id, const Marks *marks)
{
    guint i = 0;
    while (i < review->skills->len &&
           !g_str_equal(g_array_index(review->skills, SkillScore, i).id, id))
        i++;
    if (i == review->skills->len)
        g_array_append_vals(
            review->skills,
            &(SkillScore){ .id = id, .title = course_skill_title(item->course, id) }, 1);
    g_array_index(review->skills, SkillScore, i).points += marks->points;
    g_array_index(review->skills, SkillScore, i).max_points += marks->max_points;
}

static void mark_question(ExamReview *review, guint index)
{
    const Question *question = exam_question(review->exam, index);
    const char *typed[MAX_PARTS];
    for (guint part = 0; part < question->n_parts; part++)
        typed[part] = exam_typed(review->exam, index, part);
    Marks *marks = mark_parts(question->parts, question->n_parts, typed, MARK_AS_LEARNER);
    g_ptr_array_add(review->marks, marks);
    review->points += marks->points;
    review->max_points += marks->max_points;
    for (const char *const *skill = question->item->skills; *skill; skill++)
        add_to_skill(review, question->item, *skill, marks);
    if (marks->points < marks->max_points - rounding &&
        g_file_test(question->item->lesson_path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(review->reread, (gpointer)question->item);
}

static int compare_skills(gconstpointer a, gconstpointer b)
{
    const SkillScore *first = a, *second = b;
    const double lead =
        share_of(first->points, first->max_points) - share_of(second->points, second->max_points);
    return (lead > rounding) - (lead < -rounding);
}

ExamReview *exam_review_new(const Exam *exam)
{
    ExamReview *review = g_new(ExamReview, 1);
    *review = (ExamReview){ .exam = exam,
                            .marks = g_ptr_array_new_with_free_func((GDestroyNotify)marks_free),
                            .skills = g_array_new(FALSE, FALSE, sizeof(SkillScore)),
                            .reread = g_ptr_array_new() };
    for (guint i = 0; i < exam_count(exam); i++)
        mark_question(review, i);
    g_array_sort(review->skills, compare_skills);
    return review;
}

void exam_review_free(ExamReview *review)
{
    if (!review)
        return;
    g_ptr_array_unref(review->marks);
    g_array_unref(review->skills);
    g_ptr_array_unref(review->reread);
    g_free(review);
}

/* ---- As a document ---- */

static void add_score(Document *table, const char *name, double points, double max_points)
{
    const double share = share_of(points, max_points);
    Document *row = document_add(table, BLOCK_ROW);
    document_cell(row, INK_PLAIN, "%s", name);
    document_cell(row, INK_PLAIN, "%.3g of %.3g", points, max_points)->align_right = TRUE;
    document_bar(document_add(row, BLOCK_CELL), share < 0.5 ? INK_WARN : INK_GOOD,
                 share + rounding * (share > 0), GAUGE_WIDTH);
}

static void write_scores(const ExamReview *review, Document *document)
{
    document_gap(document);
    Document *table = document_table(document, "Question|#Points|");
    for (guint i = 0; i < review->marks->len; i++) {
        const Marks *marks = review->marks->pdata[i];
        g_autofree char *name =
            g_strdup_printf("%u. %s", i + 1, exam_question(review->exam, i)->item->title);
        add_score(table, name, marks->points, marks->max_points);
    }
    document_gap(document);
    table = document_table(document, "Skill, the weakest first|#Points|");
    for (guint i = 0; i < review->skills->len; i++) {
        const SkillScore *skill = &g_array_index(review->skills, SkillScore, i);
        add_score(table, skill->title, skill->points, skill->max_points);
    }
}

void exam_review_write_summary(const ExamReview *review, Document *document)
{
    const Exam *exam = review->exam;
    g_autofree char *taken = exam_clock_text(exam_taken(exam));
    g_autofree char *allowed = exam_clock_text(exam_allowed(exam));
    Document *total = document_text(document, INK_BOLD, "You scored %.4g of %.4g points",
                                    review->points, review->max_points);
    if (review->max_points > 0)
        document_span(total, INK_BOLD, " (%.0f%%)", 100 * review->points / review->max_points);
    if (exam_taken(exam) < exam_allowed(exam))
        document_span(total, INK_PLAIN, ", in %s of the %s allowed.", taken, allowed);
    else
        document_span(total, INK_PLAIN, ". The time ran out after %s.", allowed);
    if (exam_left_out(exam))
        document_text(
            document, INK_WARN,
            "The course has changed since this exam began, so %u of its questions %s left out.",
            exam_left_out(exam), exam_left_out(exam) == 1 ? "is" : "are");
    write_scores(review, document);
    if (review->reread->len)
        document_heading(document, "Lessons to reread");
    for (guint i = 0; i < review->reread->len; i++) {
        const Item *item = review->reread->pdata[i];
        Document *line = document_item(document, INK_ACCENT, "• ");
        document_span(line, INK_UNDERLINE | INK_TAG(i + 1), "%s", item->title);
        document_span(line, INK_FAINT, " (%s)", item->id);
    }
}

static void write_part(Document *document, const Part *part, const char *typed, const Mark *mark)
{
    const Ink ink = mark_ink(mark) | INK_BOLD;
    document_gap(document);
    Document *item = document_item(document, ink, "%s ", mark_glyph(mark));
    document_markdown(item, part_prompt(part));
    Document *options = document_add(item, BLOCK_TEXT);
    part_write_options(options, part, 0);
    for (guint i = 0; options->blocks && i < options->blocks->len; i++)
        ((Document *)options->blocks->pdata[i])->marks = 0; /* there is nothing left to click */
    if (typed) {
        Document *line = document_text(item, INK_PLAIN, "You answered %s: ", typed);
        document_span(line, ink, "%s.", mark_words(mark, MARK_IN_FEEDBACK));
        mark_write(item, part, mark, MARK_IN_FEEDBACK);
    } else {
        document_text(item, INK_WARN, "You gave no answer.");
    }
    part_write_solution(document_add(item, BLOCK_QUOTE), part, "Solution: ", "");
}

void exam_review_write_question(const ExamReview *review, guint question, Document *document)
{
    const Question *asked = exam_question(review->exam, question);
    const Marks *marks = review->marks->pdata[question];
    document_heading(document, "%u. %s (%.3g of %.3g)", question + 1, asked->item->title,
                     marks->points, marks->max_points);
    document_gap(document);
    question_write(document, asked);
    for (guint part = 0; part < asked->n_parts; part++)
        write_part(document, &asked->parts[part], exam_typed(review->exam, question, part),
                   &marks->parts[part]);
}
