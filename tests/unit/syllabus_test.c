/* The built-in course. `course check` tries its variants, and the answer key its first numbers. */
#include "tests/unit/suites.h"

#include "answers/marking/mark.h"
#include "course/question.h"

#include <math.h>

static Course *course;

static void load_course(void)
{
    course = course_load(".", NULL);
    ck_assert_ptr_nonnull(course);
}

static void free_course(void)
{
    course_free(course);
}

static Question *draw(const char *id, Variant variant)
{
    g_autoptr(GError) error = NULL;
    const Item *item = course_item(course, id, &error);
    Question *question = item ? question_draw(item, variant, &error) : NULL;
    ck_assert_msg(question != NULL, "%s", error ? error->message : "");
    return question;
}

/* Variant 0, worked out by hand. A NULL mistake is a right answer. */
static const struct {
    const char *exercise, *part, *typed, *mistake;
} answers[] = {
    { "image-boundary", "divergent-warps", "80", "all-right-edge-warps" },
    { "image-boundary", "divergent-warps", "140", "idle-as-divergent" },
    { "barrier-wait", "share", "20.6%", "over-busy-time" },
    { "register-limit", "c-hardware", "87.5%", "no-rounding" },
    { "register-limit", "b", "100%", "limit-forgotten" },
    { "gemm-work", "flops", "6.87e10", "multiply-add-once" },
    { "naive-gemm", "traffic", "512", "gib-for-gb" },
    { "roofline", "peak", "1978", "sparse-peak" },
    { "programming-model", "dot", "one-block", NULL },
    { "one-warp-barrier", "safe", "no", NULL },
    { "launch-limit", "outcome", "refused", NULL },
    { "resident-blocks", "fits", "a, b, c, d, e", NULL },
    { "hardware-occupancy", "occupancy", "62.5", NULL },
    { "register-budget", "hardware", "56", NULL },
    { "waves", "utilisation", "1000/1296", NULL },
    { "latency-hiding", "warps", "57", NULL },
    { "coalescing", "contiguous", "4", NULL },
    { "coalescing", "shifted", "5", NULL },
    { "coalescing", "strided", "8", NULL },
    { "bank-conflicts", "column", "32", NULL },
    { "bank-conflicts", "padded", "1", NULL },
    { "naive-gemm", "larger-n", "same", NULL },
    { "crossing-ridge", "feasible", "threads", NULL },
    { "crossing-ridge", "feasible", "No, too many threads", NULL },
    { "global-index", "owner", "block 3", NULL },
    { "vector-grid", "blocks", "(2000 + 511) / 512", NULL },
    { "tiled-formula", "intensity", "T/4 FLOP/B", NULL },
    { "vector-add", "bytes", "8192", "spare-threads" },
    { "register-blocking", "fits", "yes", NULL },
    { "cache-model", "dram", "34.4 GB", NULL },
};

START_TEST(a_known_answer_gets_its_verdict_and_its_name)
{
    g_autoptr(Question) question = draw(answers[_i].exercise, 0);
    const Part *part = question_part(question, answers[_i].part);
    g_auto(Mark) mark = mark_part(part, answers[_i].typed, NULL, MARK_REVEAL);
    ck_assert_int_eq(mark.verdict, answers[_i].mistake ? MARK_WRONG : MARK_CORRECT);
    ck_assert_pstr_eq(mark.mistake, answers[_i].mistake);
}
END_TEST

START_TEST(a_dot_between_thousands_is_never_a_wrong_answer)
{
    g_autoptr(Question) question = draw("naive-gemm", 0);
    const Part *part = question_part(question, "amplification");
    g_auto(Mark) grouped = mark_part(part, "2.731", NULL, MARK_REVEAL);
    ck_assert_int_eq(grouped.verdict, MARK_INVALID);
    g_auto(Mark) other = mark_part(part, "4.096", NULL, MARK_REVEAL);
    ck_assert_int_eq(other.verdict, MARK_WRONG);
}
END_TEST

START_TEST(no_named_mistake_hides_within_the_tolerance)
{
    static const char *const cases[][2] = { { "vector-add", "bytes" },
                                            { "roofline", "bytes" },
                                            { "register-limit", "c" } };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (Variant variant = 0; variant < 300; variant++) {
            g_autoptr(Question) question = draw(cases[i][0], variant);
            const Part *part = question_part(question, cases[i][1]);
            for (guint mistake = 0; mistake < part->n_mistakes; mistake++) {
                const double gap = fabs(part_mistake_raw(part, mistake, NULL) / part->answer - 1);
                if (gap > 1e-9 && gap <= part->tolerance)
                    ck_abort_msg("%s, variant %u: %s", cases[i][0], variant,
                                 part_mistake_id(part, mistake));
            }
        }
    }
}
END_TEST

START_TEST(a_launch_never_uses_more_cores_than_it_has_threads)
{
    for (Variant variant = 0; variant < 500; variant++) {
        g_autoptr(Question) question = draw("programming-model", variant);
        ck_assert_double_le(question_part(question, "cores")->answer,
                            question_part(question, "threads")->answer);
    }
}
END_TEST

/* What a student writes who keeps three figures, and works on from what they wrote before. */
static char *worked_by_hand(const Part *part, const char *const *earlier)
{
    if (part->kind != PART_NUMBER)
        return g_strdup(part_answer_text(part));
    double inputs[MAX_INPUTS];
    for (guint i = 0; i < part->n_inputs; i++) {
        const Part *input = part->inputs[i];
        inputs[i] = input->kind == PART_NUMBER ? g_ascii_strtod(earlier[input->index], NULL)
                                               : part_answer(input, NULL, part->point);
    }
    const double value = part_answer(part, inputs, NULL);
    return g_strdup_printf("%.*g", part->exact ? 15 : 3, value);
}

START_TEST(three_significant_figures_earn_full_marks)
{
    for (const char *const *id = course->item_ids; *id; id++) {
        for (Variant variant = 0; variant < 300; variant++) {
            g_autoptr(Question) question = draw(*id, variant);
            g_auto(GStrv) typed = g_new0(char *, question->n_parts + 1);
            for (guint i = 0; i < question->n_parts; i++) {
                const char *const *earlier = (const char *const *)typed;
                typed[i] = worked_by_hand(&question->parts[i], earlier);
                g_auto(Mark) mark = mark_part(&question->parts[i], typed[i], earlier, MARK_REVEAL);
                if (mark.verdict != MARK_CORRECT)
                    ck_abort_msg("%s %s, variant %u: %s is %s", *id, question->parts[i].id, variant,
                                 typed[i], mark_verdict_name(mark.verdict));
            }
        }
    }
}
END_TEST

/* All that a student sees before answering. */
static char *as_asked(const Question *question)
{
    GString *text = g_string_new(question_prompt(question));
    g_string_append(text, question_code(question));
    for (const Part *part = question->parts; part < question->parts + question->n_parts; part++) {
        g_string_append(text, part_prompt(part));
        for (guint i = 0; i < part->n_options; i++)
            g_string_append(text, part_option_text(part, i));
        for (guint i = 0; part->kind == PART_MATCH && i < part->n_sequence; i++)
            g_string_append(text, part_target_text(part, i));
    }
    return g_string_free(text, FALSE);
}

/* A parameter that no text shows would make variants that read alike and are marked apart. */
START_TEST(questions_that_read_alike_are_the_same_question)
{
    for (const char *const *id = course->item_ids; *id; id++) {
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        for (Variant variant = 0; variant < 400; variant++) {
            g_autoptr(Question) question = draw(*id, variant);
            char *text = as_asked(question);
            const char *earlier = g_hash_table_lookup(seen, text);
            if (earlier && !g_str_equal(earlier, question->hash))
                ck_abort_msg("%s: variant %u reads like another", *id, variant);
            g_hash_table_insert(seen, text, g_strdup(question->hash));
        }
        /* A puzzle asks no question. */
        ck_assert_msg(g_hash_table_size(seen) >= 100 ||
                          course_item(course, *id, NULL)->n_parts == 0,
                      "%s hardly varies", *id);
    }
}
END_TEST

START_TEST(code_in_exercises_lessons_fits_a_terminal)
{
    for (const char *const *id = course->item_ids; *id; id++) {
        const Item *item = course_item(course, *id, NULL);
        g_autofree char *lesson = item->lab ? g_strdup("") : item_lesson(item, NULL);
        g_auto(GStrv) lines = g_strsplit(lesson, "\n", -1);
        gboolean in_code = FALSE;
        for (char **line = lines; *line; line++) {
            in_code ^= g_str_has_prefix(*line, "```");
            ck_assert_msg(!in_code || g_utf8_strlen(*line, -1) <= 75, "%s: %s", *id, *line);
        }
    }
}
END_TEST

Suite *syllabus_suite(void)
{
    Suite *suite = suite_create("syllabus");
    TCase *tests = tcase_create("syllabus");
    tcase_add_checked_fixture(tests, load_course, free_course);
    tcase_add_loop_test(tests, a_known_answer_gets_its_verdict_and_its_name, 0,
                        G_N_ELEMENTS(answers));
    tcase_add_test(tests, a_dot_between_thousands_is_never_a_wrong_answer);
    tcase_add_test(tests, no_named_mistake_hides_within_the_tolerance);
    tcase_add_test(tests, a_launch_never_uses_more_cores_than_it_has_threads);
    tcase_add_test(tests, three_significant_figures_earn_full_marks);
    tcase_add_test(tests, questions_that_read_alike_are_the_same_question);
    tcase_add_test(tests, code_in_exercises_lessons_fits_a_terminal);
    suite_add_tcase(suite, tests);
    return suite;
}
