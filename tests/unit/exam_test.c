#include "tests/unit/suites.h"

#include "tests/unit/scratch.h"
#include "workspace/exam_review.h"

enum { START = 1800000000, MINUTES = 60, DEADLINE = START + 60 * MINUTES };

static char *folder;
static Course *course;
static Workspace *workspace;

static void set_up(void)
{
    folder = scratch_new();
    course = course_load("tests/cases/marking", NULL);
    workspace = workspace_open(folder, "marking", NULL);
    ck_assert(course && workspace);
}

static void tear_down(void)
{
    g_clear_pointer(&workspace, workspace_free);
    g_clear_pointer(&course, course_free);
    scratch_remove(folder);
}

/* `scope` is NULL for the whole course. */
static Exam *start(const char *scope, int minutes, guint32 seed)
{
    return exam_start(course, workspace, (const char *[]){ scope, NULL }, minutes, seed, START,
                      NULL);
}

/* Reads the exam from the disk, as the program's next start does. */
static Exam *reopen(void)
{
    workspace_free(workspace);
    workspace = workspace_open(folder, "marking", NULL);
    return exam_resume(course, workspace, NULL);
}

static void answer_rightly(Exam *exam, guint index)
{
    const Question *question = exam_question(exam, index);
    for (guint i = 0; i < question->n_parts; i++)
        ck_assert(exam_answer(exam, index, i, part_answer_text(&question->parts[i]), START, NULL));
}

START_TEST(a_paper_fits_its_time_and_has_nothing_assessed_or_twice)
{
    const int minutes = 2 + 3 * _i;
    g_autoptr(Exam) exam = start(NULL, minutes, (guint32)_i);
    guint parts = 0;
    for (guint i = 0; i < exam_count(exam); i++) {
        const Item *item = exam_question(exam, i)->item;
        ck_assert(!item->assessed);
        ck_assert(i == 0 || item != exam_question(exam, i - 1)->item);
        parts += item->n_parts;
    }
    ck_assert_uint_ge(parts, 1);
    ck_assert_uint_le(parts, (guint)minutes / 2);
}
END_TEST

/* "numbers" has six parts, and twenty minutes have room for ten. */
START_TEST(a_long_exercise_has_its_turn)
{
    gboolean asked = FALSE;
    for (guint32 seed = 0; seed < 40 && !asked; seed++) {
        g_autoptr(Exam) exam = start(NULL, 20, seed);
        asked = g_str_equal(exam_question(exam, 0)->item->id, "numbers");
    }
    ck_assert(asked);
}
END_TEST

START_TEST(a_refused_paper_leaves_the_running_exam)
{
    g_autoptr(Exam) exam = start("loose", MINUTES, 1);
    ck_assert_ptr_null(start("quiz", MINUTES, 1));
    ck_assert_ptr_null(start("nothing", MINUTES, 1));
    ck_assert_ptr_null(start(NULL, 0, 1));
    ck_assert_ptr_null(start(NULL, EXAM_MOST_MINUTES + 1, 1));
    ck_assert_int_eq(exam_state(exam, START), EXAM_RUNNING);
}
END_TEST

START_TEST(the_clock_and_the_answers_outlast_the_program)
{
    Exam *first = start("loose", MINUTES, 1);
    g_autofree char *hash = g_strdup(exam_question(first, 0)->hash);
    ck_assert(exam_answer(first, 0, 0, "3 B", START + 5, NULL));
    ck_assert(!exam_answer(first, 0, 0, "lots", START + 6, NULL));
    exam_free(first);
    g_autoptr(Exam) exam = reopen();
    ck_assert_str_eq(exam_question(exam, 0)->hash, hash);
    ck_assert_str_eq(exam_typed(exam, 0, 0), "3 B");
    ck_assert_int_eq(exam_seconds_left(exam, START + 100), 60 * MINUTES - 100);
}
END_TEST

START_TEST(a_receipt_is_the_same_for_right_and_wrong)
{
    g_autoptr(Exam) exam = start("loose", MINUTES, 1);
    answer_rightly(exam, 0);
    g_auto(Mark) right = exam_receipt(exam, 0, 0);
    ck_assert(exam_answer(exam, 0, 0, "1", START, NULL));
    g_auto(Mark) wrong = exam_receipt(exam, 0, 0);
    ck_assert(right.verdict == MARK_RECORDED && wrong.verdict == MARK_RECORDED);
    ck_assert(right.credit == 0 && wrong.credit == 0);
    ck_assert_str_eq(right.feedback, wrong.feedback);
    ck_assert_ptr_null(strstr(right.feedback, "assessed"));
}
END_TEST

START_TEST(no_answer_counts_from_the_deadline_on)
{
    g_autoptr(Exam) exam = start("loose", MINUTES, 1);
    ck_assert(exam_answer(exam, 0, 0, "1", DEADLINE - 1, NULL));
    ck_assert(!exam_answer(exam, 0, 0, "2", DEADLINE, NULL));
    ck_assert_int_eq(exam_state(exam, DEADLINE), EXAM_OUT_OF_TIME);
    ck_assert(exam_hand_in(exam, DEADLINE + 9999, NULL));
    ck_assert_int_eq(exam_taken(exam), exam_allowed(exam));
    ck_assert_str_eq(exam_typed(exam, 0, 0), "1");
}
END_TEST

START_TEST(no_answer_counts_once_it_is_handed_in)
{
    g_autoptr(Exam) exam = start("loose", MINUTES, 1);
    ck_assert(exam_hand_in(exam, START + 70, NULL));
    ck_assert(!exam_answer(exam, 0, 0, "2", START + 71, NULL));
    ck_assert(exam_hand_in(exam, START + 99, NULL));
    ck_assert_int_eq(exam_taken(exam), 70);
}
END_TEST

START_TEST(a_replaced_exam_cannot_touch_the_new_one)
{
    g_autoptr(Exam) old = start("loose", MINUTES, 1), exam = start("loose", MINUTES, 1);
    ck_assert_int_eq(exam_state(old, START), EXAM_NONE);
    ck_assert(!exam_answer(old, 0, 0, "2", START, NULL));
    exam_hand_in(old, START, NULL);
    ck_assert_int_eq(exam_state(exam, START), EXAM_RUNNING);
    ck_assert_uint_eq(exam_answered(exam, 0), 0);
}
END_TEST

/* The paper is numbers, formulas, choices and loose, with a skill each. */
START_TEST(the_review_puts_the_weakest_skill_first)
{
    g_autoptr(Exam) exam = start(NULL, MINUTES, 1);
    ck_assert_uint_eq(exam_count(exam), 4);
    for (guint i = 0; i < 3; i++)
        answer_rightly(exam, i);
    ck_assert(exam_hand_in(exam, START, NULL));
    g_autoptr(ExamReview) review = exam_review_new(exam);
    ck_assert_double_eq_tol(review->max_points - review->points, 1, 1e-9);
    ck_assert_uint_eq(review->skills->len, 4);
    for (guint i = 0; i < review->skills->len; i++) {
        const SkillScore *skill = &g_array_index(review->skills, SkillScore, i);
        ck_assert_int_eq(g_str_equal(skill->id, "doubling"), i == 0);
        ck_assert_double_eq_tol(skill->points, i ? skill->max_points : 0, 1e-9);
    }
}
END_TEST

static const struct {
    gint64 seconds;
    const char *text;
} clocks[] = { { -5, "0:00" }, { 245, "4:05" }, { 3599, "59:59" }, { 5400, "1:30:00" } };

START_TEST(the_clock_reads_as_minutes_and_seconds)
{
    g_autofree char *text = exam_clock_text(clocks[_i].seconds);
    ck_assert_str_eq(text, clocks[_i].text);
}
END_TEST

Suite *exam_suite(void)
{
    Suite *suite = suite_create("exam");
    TCase *tests = tcase_create("exam");
    tcase_set_timeout(tests, 30);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_paper_fits_its_time_and_has_nothing_assessed_or_twice, 0, 12);
    tcase_add_test(tests, a_long_exercise_has_its_turn);
    tcase_add_test(tests, a_refused_paper_leaves_the_running_exam);
    tcase_add_test(tests, the_clock_and_the_answers_outlast_the_program);
    tcase_add_test(tests, a_receipt_is_the_same_for_right_and_wrong);
    tcase_add_test(tests, no_answer_counts_from_the_deadline_on);
    tcase_add_test(tests, no_answer_counts_once_it_is_handed_in);
    tcase_add_test(tests, a_replaced_exam_cannot_touch_the_new_one);
    tcase_add_test(tests, the_review_puts_the_weakest_skill_first);
    tcase_add_loop_test(tests, the_clock_reads_as_minutes_and_seconds, 0, G_N_ELEMENTS(clocks));
    suite_add_tcase(suite, tests);
    return suite;
}
