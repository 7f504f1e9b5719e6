#include "grader/author/review.h"

#include "answers/marking/mark.h"
#include "base/error.h"
#include "course/lesson.h"
#include "course/question.h"
#include "grader/author/shortcuts.h"
#include "grader/lab/check.h"
#include "grader/lab/trace/probe.h"

#include <math.h>
#include <string.h>

enum { COUNTING_DRAWS = 4000, MOST_MEAN_ATTEMPTS = 200, FORMULA_POINTS = 4 };
enum { WANTED_VARIANTS = 200, GRADER_SEED = 1 };

static Review *review_new(void)
{
    Review *review = g_new0(Review, 1);
    review->problems = g_ptr_array_new_with_free_func(g_free);
    review->advice = g_ptr_array_new_with_free_func(g_free);
    review->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return review;
}

void review_free(Review *review)
{
    if (!review)
        return;
    g_ptr_array_unref(review->problems);
    g_ptr_array_unref(review->advice);
    g_hash_table_unref(review->said);
    g_free(review);
}

static G_GNUC_PRINTF(5, 0) void add(Review *review, GPtrArray *list, const char *part,
                                    const char *field, const char *format, va_list args)
{
    g_autofree char *place = part ? g_strdup_printf("parts[%s].%s", part, field) : g_strdup(field);
    if (!g_hash_table_add(review->said,
                          g_strconcat(list == review->advice ? "?" : "", place, NULL)))
        return;
    g_autofree char *message = g_strdup_vprintf(format, args);
    g_ptr_array_add(list, g_strdup_printf("%s: %s: %s", review->item->path, place, message));
}

/* These two keep only the first message for a field, because a fault tends to recur in every
 * variant. `part` is NULL for a field of the item itself. */
static G_GNUC_PRINTF(4, 5) void review_problem(Review *review, const char *part, const char *field,
                                               const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(review, review->problems, part, field, format, args);
    va_end(args);
}

static G_GNUC_PRINTF(4, 5) void review_advise(Review *review, const char *part, const char *field,
                                              const char *format, ...)
{
    if (review->item->assessed && review->item->course->students_copy)
        return; /* what is missing was taken out on purpose */
    va_list args;
    va_start(args, format);
    add(review, review->advice, part, field, format, args);
    va_end(args);
}

/* ---- Variants ---- */

/* For each named mistake of a part, whether some variant has told it from the right answer. */
typedef guint32 ToldApart;

static void check_right_answers(Review *review, const Question *question)
{
    for (guint i = 0; i < question->n_parts; i++) {
        const Part *part = &question->parts[i];
        const char *typed = part_answer_text(part);
        g_auto(Mark) mark = mark_part(part, typed, NULL, MARK_REVEAL);
        if (mark.verdict != MARK_CORRECT && part->kind != PART_WRITTEN)
            review_problem(review, part->id, part->kind == PART_FORMULA ? "written" : "answer",
                           "in variant %u, the right answer `%s` is marked %s: %s",
                           question->variant, typed, mark_verdict_name(mark.verdict),
                           mark.feedback);
    }
}

/* A part marked "whole" reads a typed 1,125 as 1125, which is wrong if it can have a fraction. */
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

/* Also checks that typing the mistake is marked wrong, however the number may be read. */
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

/* Drawing alone is cheap, so this counts distinct variants over many more than are tried in full.
 * It also finds a named mistake that differs from the right answer only in rare variants. */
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
    if (part->kind == PART_WRITTEN)
        return;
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
    else
        lesson_check(review->item->lesson_path, lesson, review->problems, review->advice);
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
        g_autofree char *id = course_file_id(course, path);
        if (id && !course_has_item(course, id) && g_str_has_suffix(path, ".json"))
            g_ptr_array_add(advice, g_strdup_printf("%s/course.json: units: no unit lists \"%s\", "
                                                    "so nobody sees %s",
                                                    course->dir, id, path));
    }
    return advice;
}

/* ---- Labs and probes ---- */

static gboolean expect_verdict(const Lab *lab, const char *field, const char *path,
                               const char *source, Verdict wanted, uint64_t seed,
                               GPtrArray *problems, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Report) report = check_source(lab, source, &(CheckOptions){ .seed = seed }, &failure);
    if (!report && failure->domain != INPUT_ERROR) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (!report) {
        g_ptr_array_add(problems, g_strdup(failure->message));
        return TRUE;
    }
    if (report->verdict == wanted)
        return TRUE;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "lab.%s: %s gets %s%s, and should get %s", field, path,
                    verdict_name(report->verdict), seed ? " on a grader's inputs" : "",
                    verdict_name(wanted));
    if (report->verdict != VERDICT_PASS) {
        const Finding *first = report->findings->pdata[0];
        if (first->line)
            g_string_append_printf(text, "; see line %u", first->line);
        g_string_append_printf(text, ". %s", first->message);
    }
    g_ptr_array_add(problems, g_string_free(text, FALSE));
    return TRUE;
}

gboolean review_lab(const Lab *lab, GPtrArray *problems, GError **error)
{
    const guint before = problems->len;
    if (json_member(lab->json, "solution") && !lab->solution)
        g_ptr_array_add(problems, g_strdup("lab.solution: there is no such file"));
    /* Without a solution, a reference kernel at least has to run. */
    if (!lab->solution && lab->reference_source && lab->n_goals == 0 &&
        !expect_verdict(lab, "reference", lab->reference_path, lab->reference_source, VERDICT_PASS,
                        0, problems, error))
        return FALSE;
    for (uint64_t seed = 0; lab->solution && seed <= GRADER_SEED && problems->len == before; seed++)
        if (!expect_verdict(lab, "solution", lab->solution_path, lab->solution, VERDICT_PASS, seed,
                            problems, error))
            return FALSE;
    return !lab->starter || expect_verdict(lab, "starter", lab->starter_path, lab->starter,
                                           lab->starter_verdict, 0, problems, error);
}

static Lab *parse_lab(Review *review)
{
    const Item *item = review->item;
    g_autoptr(GError) error = NULL;
    Lab *lab = lab_parse(item->id, item->lab_points, item->lab, item->course->dir, &error);
    if (!lab || !credit_check(lab, &error))
        g_ptr_array_add(review->problems, g_strdup_printf("%s: %s", item->path, error->message));
    return lab;
}

void review_kernel_definitions(Review *review)
{
    g_autoptr(Lab) lab = review->item->lab ? parse_lab(review) : NULL;
    for (uint32_t i = 0; lab && i < lab->n_goals; i++) {
        g_autofree char *field = g_strdup_printf("lab.goals[%u].measure", i);
        if (goal_rewards_work(lab, &lab->goals[i]))
            review_advise(review, NULL, field,
                          "a file can move this by adding work; state it as a ceiling on a total, "
                          "such as `read_sectors / (n / 32)` in place of `sectors_per_request`");
    }
    g_autoptr(Question) question = question_draw(review->item, 0, NULL);
    for (guint i = 0; question && i < question->n_parts; i++) {
        const Part *part = &question->parts[i];
        g_autoptr(GError) error = NULL;
        if (part->has_probe && !probe_validate(part_probe(part), review->item->course->dir, &error))
            review_problem(review, part->id, "probe", "%s", error->message);
    }
}

static gboolean run_probe(Review *review, const Part *part, GError **error)
{
    const Variant variant = part->question->variant;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Probe) probe = probe_run(part_probe(part), review->item->course->dir, NULL, &failure);
    if (!probe && failure->domain == INTERNAL_ERROR) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    review->probes++;
    if (!probe)
        review_problem(review, part->id, "probe", "in variant %u, %s", variant, failure->message);
    else if (!probe->times &&
             !(fabs(probe->value - part->answer) <= (part->tolerance + 1e-9) * fabs(part->answer)))
        review_problem(review, part->id, "probe",
                       "in variant %u it measures %g, but the answer is %g", variant, probe->value,
                       part->answer);
    return TRUE;
}

static gboolean run_lab(Review *review, GError **error)
{
    g_autoptr(Lab) lab = parse_lab(review);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) shortcuts = g_ptr_array_new_with_free_func(g_free);
    if (lab && !review_lab(lab, problems, error))
        return FALSE;
    if (lab && problems->len == 0 && !shortcuts_find(lab, shortcuts, error))
        return FALSE;
    for (guint i = 0; i < shortcuts->len; i++)
        g_ptr_array_add(review->advice, g_strdup_printf("%s: lab.goals: %s", review->item->path,
                                                        (const char *)shortcuts->pdata[i]));
    for (guint i = 0; i < problems->len; i++)
        g_ptr_array_add(review->problems, g_strdup_printf("%s: %s", review->item->path,
                                                          (const char *)problems->pdata[i]));
    return TRUE;
}

gboolean review_kernel_runs(Review *review, guint variants, GError **error)
{
    for (Variant variant = 0; variant < variants; variant++) {
        g_autoptr(Question) question = question_draw(review->item, variant, error);
        if (!question)
            return FALSE;
        for (guint i = 0; i < question->n_parts; i++)
            if (question->parts[i].has_probe && !run_probe(review, &question->parts[i], error))
                return FALSE;
    }
    return !review->item->lab || run_lab(review, error);
}
