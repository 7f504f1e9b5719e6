#include "grader/author/variants.h"

#include "answers/marking/mark.h"
#include "course/audit.h"
#include "course/contents.h"

#include <math.h>
#include <string.h>

enum { COUNTING_DRAWS = 4000, MOST_MEAN_ATTEMPTS = 200, FORMULA_POINTS = 4 };

/* For each named mistake of a part, whether some variant has told it from the right answer. */
typedef guint32 ToldApart;

static void check_right_answers(Review *review, const Question *question)
{
    for (guint i = 0; i < question->n_parts; i++) {
        const Part *part = &question->parts[i];
        const char *typed = part_answer_text(part);
        g_auto(Mark) mark = mark_part(part, typed, NULL, MARK_REVEAL);
        if (mark.verdict != MARK_CORRECT)
            review_problem(review, part->id, part->kind == PART_FORMULA ? "written" : "answer",
                           "in variant %u, the right answer `%s` is marked %s: %s",
                           question->variant, typed, mark_verdict_name(mark.verdict),
                           mark.feedback);
    }
}

/* Where the answer is taken to be whole, a typed 1,125 is not read as a decimal. */
static void check_whole(Review *review, const Part *part)
{
    if (part->kind == PART_NUMBER && part->whole && fabs(part->answer - round(part->answer)) > 1e-6)
        review_problem(review, part->id, "whole",
                       "in variant %u the answer is %g; set this to false", part->question->variant,
                       part->answer);
}

static gboolean formula_mistake_differs(const Part *part, guint mistake)
{
    for (guint i = 0; i < FORMULA_POINTS; i++) {
        double point[MAX_SYMBOLS];
        question_sample_point(part->question, i, point);
        const double answer = part_answer(part, NULL, point);
        if (fabs(part_mistake_raw(part, mistake, point) - answer) > 1e-9 * fabs(answer))
            return TRUE;
    }
    return FALSE;
}

/* A mistake outside the tolerance must not slip through by another reading of the number. */
static gboolean number_mistake_differs(Review *review, const Part *part, guint mistake)
{
    const double value = part_mistake_value(part, mistake, NULL);
    if (isnan(value))
        return FALSE;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *typed =
        g_strconcat(g_ascii_formatd(number, sizeof number, "%.12g", value), " ", part->unit, NULL);
    g_auto(Mark) mark = mark_part(part, typed, NULL, MARK_REVEAL);
    if (mark.verdict == MARK_CORRECT)
        review_problem(review, part->id, "mistakes", "in variant %u, %s (`%s`) is marked correct",
                       part->question->variant, part_mistake_id(part, mistake), typed);
    return TRUE;
}

static void check_mistakes(Review *review, const Part *part, ToldApart *told_apart)
{
    for (guint i = 0; i < part->n_mistakes; i++)
        if (part->kind == PART_FORMULA ? formula_mistake_differs(part, i)
                                       : number_mistake_differs(review, part, i))
            *told_apart |= 1U << i;
}

static void check_options(Review *review, const Part *part)
{
    for (guint i = 0; i < part->n_options; i++) {
        for (guint j = 0; j < i; j++)
            if (g_str_equal(part_option_text(part, i), part_option_text(part, j)))
                review_problem(review, part->id, "options", "in variant %u, %s and %s read alike",
                               part->question->variant, part->options[j].key, part->options[i].key);
        if (part->kind <= PART_SEVERAL && !part->options[i].correct && !*part_option_why(part, i))
            review_advise(review, part->id, "options", "say \"why\" %s is wrong",
                          part->options[i].key);
    }
}

static gboolean try_variant(Review *review, Variant variant, ToldApart *told_apart)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Question) question = question_draw(review->item, variant, &error);
    if (!question || !question_audit(question, &error)) {
        g_ptr_array_add(review->problems, g_strdup(error->message));
        return FALSE;
    }
    check_right_answers(review, question);
    for (guint i = 0; i < question->n_parts; i++) {
        check_mistakes(review, &question->parts[i], &told_apart[i]);
        check_whole(review, &question->parts[i]);
        check_options(review, &question->parts[i]);
    }
    review->variants++;
    return TRUE;
}

/* Drawing alone is cheap, so it sees many more variants than are tried in full. A rare mistake
 * gets its chance here too. */
static gboolean survey_variants(Review *review, ToldApart *told_apart)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    guint attempts = 0;
    for (Variant variant = 0; variant < COUNTING_DRAWS; variant++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Question) question = question_draw(review->item, variant, &error);
        if (!question) {
            g_ptr_array_add(review->problems, g_strdup(error->message));
            return FALSE;
        }
        const guint64 hash = question_params_hash(question);
        g_hash_table_add(seen, g_memdup2(&hash, sizeof hash));
        for (guint i = 0; i < question->n_parts; i++)
            if (told_apart[i] + 1 != 1U << question->parts[i].n_mistakes)
                check_mistakes(review, &question->parts[i], &told_apart[i]);
        attempts += question_attempts(question);
        if (attempts > MOST_MEAN_ATTEMPTS * (variant + 20)) {
            review_problem(review, NULL, "require",
                           "under 1 draw in %d meets these, so some "
                           "student may get no question; narrow the parameters",
                           MOST_MEAN_ATTEMPTS);
            return FALSE;
        }
    }
    review->distinct = g_hash_table_size(seen);
    return TRUE;
}

static void review_part(Review *review, const Part *part, ToldApart told_apart)
{
    for (guint i = 0; i < part->n_mistakes; i++) {
        g_autofree char *field = g_strdup_printf("mistakes[%s].value", part_mistake_id(part, i));
        if (!(told_apart & 1U << i))
            review_problem(review, part->id, field,
                           "equals the right answer, or does not apply, in every variant");
    }
    if (part_hint_count(part) < 2)
        review_advise(review, part->id, "hints", "give two or more, here or for the exercise");
    if (!*part_solution(part))
        review_advise(review, part->id, "solution", "show the working");
    if (part->kind <= PART_FORMULA && !part->n_mistakes)
        review_advise(review, part->id, "mistakes", "name a likely mistake, for better feedback");
}

static void review_whole(Review *review, const ToldApart *told_apart)
{
    g_autoptr(Question) question = question_draw(review->item, 0, NULL);
    gboolean numeric = FALSE;
    for (guint i = 0; i < question->n_parts; i++) {
        review_part(review, &question->parts[i], told_apart[i]);
        numeric |= question->parts[i].kind == PART_NUMBER;
    }
    if (numeric && !review->item->lab && review->distinct < WANTED_VARIANTS)
        review_advise(review, NULL, "params",
                      "these give %u variants; aim for %d, so that "
                      "neighbours differ",
                      review->distinct, WANTED_VARIANTS);

    g_autoptr(GError) error = NULL;
    g_autofree char *lesson = item_lesson(review->item, &error);
    if (!lesson)
        g_ptr_array_add(review->problems, g_strdup(error->message));
    else if (!*lesson)
        review_advise(review, NULL, "lesson", "write one in %s.md, beside it", review->item->id);
}

Review *review_variants(Course *course, const char *id, guint count)
{
    Review *review = review_new();
    g_autoptr(GError) error = NULL;
    review->item = course_item(course, id, &error);
    if (!review->item) {
        g_ptr_array_add(review->problems, g_strdup(error->message));
        return review;
    }
    ToldApart told_apart[MAX_PARTS] = { 0 };
    for (Variant variant = 0; variant < count; variant++)
        if (!try_variant(review, variant, told_apart))
            return review;
    if (survey_variants(review, told_apart))
        review_whole(review, told_apart);
    return review;
}

GPtrArray *review_unlisted(const Course *course, GError **error)
{
    g_autoptr(GPtrArray) paths = course_contents(course, error);
    if (!paths)
        return NULL;
    GPtrArray *advice = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_str_has_prefix(path, "exercises/") || !g_str_has_suffix(path, ".json"))
            continue;
        const char *name = path + strlen("exercises/");
        g_autofree char *id = g_strndup(name, strlen(name) - strlen(".json"));
        if (!course_has_item(course, id))
            g_ptr_array_add(advice, g_strdup_printf("%s/course.json: units: no unit lists \"%s\", "
                                                    "so nobody sees %s",
                                                    course->dir, id, path));
    }
    return advice;
}
