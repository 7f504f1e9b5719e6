#include "tests/unit/suites.h"

#include "workspace/drill.h"
#include "workspace/fsrs.h"

#include <glib/gstdio.h>

enum { DAY = 86400, START = 1800000000 };

/* The expected figures are those that FSRS's reference implementation, py-fsrs, publishes. */
START_TEST(fsrs_gives_its_published_memory_state)
{
    static const guint gaps[] = { 0, 1, 3, 8, 21 };
    FsrsMemory memory = fsrs_review((FsrsMemory){ 0 }, 0, FSRS_AGAIN);
    for (gsize i = 0; i < G_N_ELEMENTS(gaps); i++)
        memory = fsrs_review(memory, gaps[i], FSRS_GOOD);
    ck_assert_double_eq_tol(memory.stability, 53.62691, 1e-4);
    ck_assert_double_eq_tol(memory.difficulty, 6.3574867, 1e-4);
    ck_assert_double_eq_tol(fsrs_recall(memory, memory.stability), 0.9, 1e-12);
}
END_TEST

/* A 0 is a review that the reference repeats within the day. */
START_TEST(fsrs_gives_its_published_intervals)
{
    static const guint intervals[] = { 0, 2, 11, 46, 163, 498, 0, 0, 2, 4, 7, 12, 21 };
    FsrsMemory memory = { 0 };
    for (gsize i = 0; i < G_N_ELEMENTS(intervals); i++) {
        memory = fsrs_review(memory, i ? intervals[i - 1] : 0,
                             i == 6 || i == 7 ? FSRS_AGAIN : FSRS_GOOD);
        if (intervals[i])
            ck_assert_uint_eq(fsrs_interval(memory), intervals[i]);
    }
}
END_TEST

static Course *course;
static Workspace *workspace;

static void set_up(void)
{
    g_autofree char *folder = g_dir_make_tmp("drill-XXXXXX", NULL);
    course = course_load("tests/cases/marking", NULL);
    workspace = workspace_open(folder, "marking", NULL);
    ck_assert(course && workspace);
}

static void tear_down(void)
{
    g_autoptr(GDir) dir = g_dir_open(workspace_folder(workspace), 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(workspace_folder(workspace), name, NULL);
        g_remove(path);
    }
    g_rmdir(workspace_folder(workspace));
    g_clear_pointer(&workspace, workspace_free);
    g_clear_pointer(&course, course_free);
}

/* Answers every part rightly, or gives every part up. */
static DrillResult complete(Drill *drill, const Question *question, gboolean rightly, gint64 now)
{
    for (guint i = 0; i < question->n_parts; i++) {
        if (!rightly)
            drill_note_solution(drill, i);
        g_auto(Mark) mark = drill_answer(drill, i, part_answer_text(&question->parts[i]));
        ck_assert_int_eq(mark.verdict, MARK_CORRECT);
    }
    DrillResult result;
    ck_assert(drill_finish(drill, now, &result, NULL));
    return result;
}

static DrillResult drill_once(const char *scope, gboolean rightly, gint64 now)
{
    g_autoptr(Drill) drill = drill_new(course, workspace, scope, 1, NULL);
    return complete(drill, drill_next(drill, now, NULL), rightly, now);
}

START_TEST(success_spaces_a_skill_out_until_it_is_mastered)
{
    static const char *const levels[] = { "learning", "good", "mastered" };
    gint64 now = START, gap = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(levels); i++) {
        const SkillMastery skill = drill_once("doubling", TRUE, now).skill;
        ck_assert_str_eq(skill.level, levels[i]);
        ck_assert_int_gt(skill.due - now, gap);
        ck_assert_uint_eq(drill_due_count(course, workspace, skill.due - 1), 0);
        ck_assert_uint_eq(drill_due_count(course, workspace, skill.due), 1);
        gap = skill.due - now;
        now = skill.due;
    }
    const DrillResult lapse = drill_once("doubling", FALSE, now);
    ck_assert_uint_eq(lapse.right, 0);
    ck_assert_int_eq(lapse.skill.due, now);
    ck_assert_double_lt(lapse.skill.mastery, 0.6);
}
END_TEST

START_TEST(due_skills_come_first_then_new_ones_then_the_weakest)
{
    drill_once("counting", TRUE, START);
    drill_once("judging", FALSE, START);
    static const char *const expected[][2] = {
        { "choices", "due" },
        { "formulas", "new" },
        { "loose", "new" },
        { "choices", "practice" },
    };
    g_autoptr(Drill) drill = drill_new(course, workspace, NULL, 1, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(expected); i++) {
        const Question *question = drill_next(drill, START, NULL);
        ck_assert_str_eq(question->item->id, expected[i][0]);
        ck_assert_str_eq(drill_reason(drill), expected[i][1]);
        complete(drill, question, TRUE, START);
    }
}
END_TEST

START_TEST(a_skill_answered_wrongly_in_the_course_comes_before_other_new_ones)
{
    ck_assert(workspace_store_answer(workspace, "loose", "twice", "50", NULL, NULL));
    g_autoptr(Drill) drill = drill_new(course, workspace, NULL, 1, NULL);
    ck_assert_str_eq(drill_next(drill, START, NULL)->item->id, "loose");
}
END_TEST

START_TEST(numbers_are_fresh_and_never_assessed)
{
    g_autoptr(Drill) drill = drill_new(course, workspace, "counting", 1, NULL);
    g_autoptr(Question) own = question_draw(course_item(course, "numbers", NULL), 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(seen, g_strdup(own->hash));
    for (int round = 0; round < 300; round++) {
        const Question *question = drill_next(drill, START, NULL);
        ck_assert_str_eq(question->item->id, "numbers");
        ck_assert(g_hash_table_add(seen, g_strdup(question->hash)));
    }
    ck_assert_ptr_null(drill_new(course, workspace, "closed", 1, NULL));
    ck_assert_ptr_null(drill_new(course, workspace, "quiz", 1, NULL));
}
END_TEST

START_TEST(only_the_first_readable_try_is_rated_and_only_once)
{
    g_autoptr(Drill) drill = drill_new(course, workspace, "loose", 1, NULL);
    const Question *question = drill_next(drill, START, NULL);
    DrillResult result;
    g_auto(Mark) unreadable = drill_answer(drill, 0, "lots");
    ck_assert(drill_finish(drill, START, &result, NULL));
    ck_assert_uint_eq(result.skill.reviews, 0);

    g_auto(Mark) wrong = drill_answer(drill, 0, "1");
    ck_assert_uint_eq(complete(drill, question, TRUE, START).right, 0);
    ck_assert_uint_eq(complete(drill, question, TRUE, START).skill.reviews, 1);
}
END_TEST

START_TEST(a_hint_brings_the_skill_back_sooner)
{
    g_autoptr(Drill) drill = drill_new(course, workspace, "loose", 1, NULL);
    const Question *question = drill_next(drill, START, NULL);
    drill_note_hint(drill, 0);
    ck_assert_int_eq(complete(drill, question, TRUE, START).skill.due, START + DAY);
    ck_assert_int_eq(drill_once("algebra", TRUE, START).skill.due, START + 2 * DAY);
}
END_TEST

Suite *drill_suite(void)
{
    Suite *suite = suite_create("drill");
    TCase *tests = tcase_create("drill");
    tcase_set_timeout(tests, 30);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, fsrs_gives_its_published_memory_state);
    tcase_add_test(tests, fsrs_gives_its_published_intervals);
    tcase_add_test(tests, success_spaces_a_skill_out_until_it_is_mastered);
    tcase_add_test(tests, due_skills_come_first_then_new_ones_then_the_weakest);
    tcase_add_test(tests, a_skill_answered_wrongly_in_the_course_comes_before_other_new_ones);
    tcase_add_test(tests, numbers_are_fresh_and_never_assessed);
    tcase_add_test(tests, only_the_first_readable_try_is_rated_and_only_once);
    tcase_add_test(tests, a_hint_brings_the_skill_back_sooner);
    suite_add_tcase(suite, tests);
    return suite;
}
