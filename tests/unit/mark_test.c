#include "tests/unit/suites.h"

#include "answers/marking/mark.h"
#include "course/question.h"
#include "tests/unit/soup.h"

#include <string.h>

static Course *course;

static void load_course(void)
{
    g_autoptr(GError) error = NULL;
    course = course_load("tests/cases/marking", &error);
    ck_assert_msg(course, "%s", error->message);
}

static void unload_course(void)
{
    g_clear_pointer(&course, course_free);
}

static Question *draw(const char *id)
{
    g_autoptr(GError) error = NULL;
    const Item *item = course_item(course, id, &error);
    Question *question = item ? question_draw(item, 0, &error) : NULL;
    ck_assert_msg(question, "%s", error->message);
    return question;
}

/* Each of the spellings between bars must get the outcome: the verdict, then the credit if it is
 * partial, "followed", or the mistake's id. */
static const struct {
    const char *exercise, *part, *spellings, *outcome;
    const char *earlier[6];
} cases[] = {
// clang-format off
#define ALONE { NULL }
    { "numbers", "blocks", "4|4.0|4.000|four blocks|ceil(2000/512)|(2000+511)/512", "correct", ALONE },
    { "numbers", "blocks", "2500/512|9/2", "invalid", ALONE },
    { "numbers", "blocks", "3", "wrong rounded-down", ALONE },
    { "numbers", "blocks", "3.9|3.906|2000/512", "wrong not-rounded", ALONE },
    { "numbers", "blocks", "4.01|4.5", "wrong not-whole", ALONE },
    { "numbers", "blocks", "5|-4|0", "wrong", ALONE },
    { "numbers", "blocks", " |4 warps|4 B|4 or 5", "invalid", ALONE },
    { "numbers", "threads", "2,048|2 048|2k|(2000+511)/512*512|2048/3*3", "correct", ALONE },
    { "numbers", "threads", "2500/512*512", "invalid", ALONE },
    { "numbers", "threads", "2047|2049", "wrong", ALONE },
    { "numbers", "threads", "2.048|1.536", "invalid", ALONE },
    { "numbers", "share", "97.7|97.7%|0.977|2000/2048|97,66 %", "correct", ALONE },
    { "numbers", "share", "0.977%|9770", "wrong fraction-for-percent", ALONE },
    { "numbers", "share", "2.34", "wrong complement", ALONE },
    { "numbers", "traffic", "100|99|101|0.101 TB|93.13 GiB|1e11 B|100G", "correct", ALONE },
    { "numbers", "traffic", "98.99|101.01", "wrong", ALONE },
    { "numbers", "traffic", "93.13|100 GiB|93.13 GB", "wrong gb-for-gib", ALONE },
    { "numbers", "traffic", "1e11|100 MB", "wrong wrong-prefix", ALONE },
    { "numbers", "traffic", "10|1*10e2", "wrong power-of-ten", ALONE },
    { "numbers", "traffic", "50|200", "wrong factor-of-two", ALONE },
    { "numbers", "traffic", "100,000|100 GB/s", "invalid", ALONE },
    { "loose", "twice", "95|105", "correct", ALONE },
    { "loose", "twice", "94|106", "wrong", ALONE },

    { "numbers", "threads", "1536", "correct followed", { "3" } },
    { "numbers", "threads", "2048", "correct", { "3" } },
    { "numbers", "threads", "1536", "wrong", { "4" } },
    { "numbers", "threads", "1536", "wrong", { "three or so" } },
    { "numbers", "threads", "0", "wrong", { "0" } },
    { "numbers", "threads", "-512", "wrong", { "-1" } },
    { "numbers", "bound", "compute", "wrong compute", { [3] = "-1" } },
    { "numbers", "share", "78.1", "correct followed", { "4", "2560" } },
    { "numbers", "share", "78.1", "wrong", { "5", "2048" } },
    { "numbers", "share", "50", "wrong", { "4", "0" } },
    { "numbers", "cube", "1030301", "correct", { [3] = "101" } },
    { "numbers", "cube", "1030301", "wrong", { [3] = "100" } },
    { "numbers", "bound", "compute", "correct followed", { [3] = "25" } },
    { "numbers", "bound", "memory", "correct", { [3] = "25" } },
    { "numbers", "bound", "compute", "wrong compute", { [3] = "200" } },

    { "formulas", "blocks", "(N/T)^2|n²/t²|N*N/T/T|(N/T)(N/T)|ceil(N/T)^2|N^2 T^-2|((N+T-1)/T)^2|(N//T)^2|ceil_div(N,T)^2", "correct", ALONE },
    { "formulas", "blocks", "N/T|ceil(N/T)", "wrong one-side", ALONE },
    { "formulas", "blocks", "2N^2/T^2", "wrong constant-factor", ALONE },
    { "formulas", "blocks", "N^2/T|(N/T)^2 + 0.01|4096|(T/N)^2|floor(N/2)*2N/T^2", "wrong", ALONE },
    { "formulas", "blocks", "MN/T^2|N/T N/T", "invalid", ALONE },
    { "formulas", "loads", "2N^3/(3T)|0.667N^3/T", "correct", ALONE },
    { "formulas", "loads", "2N^2/3", "correct followed", { "N/T" } },
    { "formulas", "example", "64", "correct followed", { "N/T" } },
    { "formulas", "ragged", "ceil(N/T)|floor((N+T-1)/T)|(N+T-1)/T", "correct", ALONE },
    { "formulas", "ragged", "N/T|floor(N/T)", "wrong", ALONE },

    { "numbers", "bound", "a|A.|(a)|a)|option a|Answer: A|ａ|memory|Memory-bound|it's memory bound.|a) memory|mem|a, because it is not compute", "correct", ALONE },
    { "numbers", "bound", "b|compute-bound|bound by compute", "wrong compute", ALONE },
    { "numbers", "bound", "c|a, b|ab|a or b|not memory|not compute|a) compute|memory compute|1|bound|\xff", "invalid", ALONE },
    { "choices", "limiter", "b|registers|Register|regs|the register limit|max registers per SM|limited by registers|Registers, of which an SM has 65,536", "correct", ALONE },
    { "choices", "limiter", "shared memory|smem", "wrong shared", ALONE },
    { "choices", "limiter", "threads per SM|the threads", "wrong threads", ALONE },
    { "choices", "limiter", "launched|registers and threads|no registers|memory|bad", "invalid", ALONE },
    { "choices", "several", "a, c|c,a|a c|ac|A and C|(a), (c)|red, blue|blue red|a & c|a, c, a", "correct", ALONE },
    { "choices", "effect", "doubles|It doubles both the memory and the rate", "wrong doubles", ALONE },
    { "choices", "effect", "doubles the memory|it doubles the memory only", "invalid", ALONE },
    { "choices", "several", "a",  "wrong 0.50", ALONE },
    { "choices", "several", "a, b, c", "wrong 0.50 square", ALONE },
    { "choices", "several", "all|all of them|b|a, b|a-b", "wrong square", ALONE },
    { "choices", "several", "a, e|a or c|,|a-c|A – C|a..c|(a)-(c)|all but b", "invalid", ALONE },
    { "choices", "order", "allocate, copy-in, launch, copy-out|allocate -> copy in -> launch -> copy out|allocate then copy-in then launch then copy-out|allocate copy-in launch copy-out", "correct", ALONE },
    { "choices", "order", "allocate, launch, copy-in, copy-out", "wrong 0.67 launch", ALONE },
    { "choices", "order", "copy-out, launch, copy-in, allocate", "wrong copy-out", ALONE },
    { "choices", "order", "a, b, c|a, a, b, c|a > b > c > d|allocate, copy, launch, copy", "invalid", ALONE },
    { "choices", "match", "c, a, b|cab|1c 2a 3b|2-a, 3-b, 1-c|1: wavefront; 2: CU; 3: LDS|1=c,2=a,3=b|1) c 2) a 3) b", "correct", ALONE },
    { "choices", "match", "c, c, c|wavefront wavefront wavefront", "wrong 0.33 wavefront", ALONE },
    { "choices", "match", "c, a|1c 1a 3b|1c 2a 4b|1c 2a", "invalid", ALONE },

    { "quiz", "twice", "100|50|7", "recorded", ALONE },
    { "quiz", "twice", "100 s|lots|1.234", "invalid", ALONE },
    // clang-format on
};

static char *outcome_of(const Mark *mark)
{
    GString *text = g_string_new(mark_verdict_name(mark->verdict));
    if (mark->credit != (mark->verdict == MARK_CORRECT))
        g_string_append_printf(text, " %.2f", mark->credit);
    if (mark->follow_through || mark->mistake)
        g_string_append_printf(text, " %s", mark->mistake ? mark->mistake : "followed");
    return g_string_free(text, FALSE);
}

START_TEST(answers_get_their_verdicts)
{
    g_autoptr(Question) question = draw(cases[_i].exercise);
    const Part *part = question_part(question, cases[_i].part);
    g_auto(GStrv) spellings = g_strsplit(cases[_i].spellings, "|", -1);
    g_autoptr(GString) misjudged = g_string_new(NULL);
    for (char **typed = spellings; *typed; typed++) {
        g_auto(Mark) mark = mark_part(part, *typed, cases[_i].earlier, MARK_AS_LEARNER);
        g_autofree char *outcome = outcome_of(&mark);
        if (!g_str_equal(outcome, cases[_i].outcome))
            g_string_append_printf(misjudged, "\n  '%s' is %s", *typed, outcome);
        ck_assert(mark.verdict == MARK_CORRECT || *mark.feedback);
    }
    ck_assert_msg(!misjudged->len, "wanted %s, but%s", cases[_i].outcome, misjudged->str);
}
END_TEST

START_TEST(an_assessed_part_looks_the_same_right_or_wrong)
{
    g_autoptr(Question) question = draw("quiz");
    g_auto(Mark) right = mark_part(question->parts, "100", NULL, MARK_AS_LEARNER);
    g_auto(Mark) wrong = mark_part(question->parts, "50", NULL, MARK_AS_LEARNER);
    ck_assert_str_eq(right.feedback, wrong.feedback);
    g_auto(Mark) either = mark_part(question->parts, "0.1 KB", NULL, MARK_AS_LEARNER);
    ck_assert_str_eq(either.read_as, "100 B or 102.4 B");

    g_auto(Mark) graded = mark_part(question->parts, "50", NULL, MARK_REVEAL);
    ck_assert_int_eq(graded.verdict, MARK_WRONG);
    ck_assert_str_eq(graded.feedback, "That is once.");
}
END_TEST

START_TEST(a_question_adds_up_its_parts)
{
    g_autoptr(Question) question = draw("numbers");
    const char *const typed[] = { "3", "1536", "97.7", "lots", NULL, "memory" };
    g_autoptr(Marks) marks = mark_parts(question->parts, question->n_parts, typed, MARK_BRIEF);
    ck_assert_double_eq(marks->points, 4);
    ck_assert_double_eq(marks->max_points, 7);
    ck_assert_str_eq(marks->parts[0].feedback, "Round 2,000 / 512 up.");
    ck_assert_int_eq(marks->parts[3].verdict, MARK_INVALID);
    ck_assert_int_eq(marks->parts[4].verdict, MARK_UNANSWERED);
}
END_TEST

/* The preview knows nothing of the answer, yet never promises a reading that marking refuses,
 * except for a dot that may group thousands. It also refuses any count that C would divide
 * otherwise. */
START_TEST(random_answers_are_marked_and_previewed_alike)
{
    static const char *const exercises[] = { "numbers", "formulas", "choices" };
    static const char *const pieces[] = {
        "a", "b", "c", "1", "2",   "4",      "N",       "T",  ",", " ", "(",    ")",
        "/", "^", "-", ">", "red", "memory", "copy-in", "GB", "%", "é", "\033", NULL
    };
    g_autoptr(Question) question = draw(exercises[_i]);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    guint judged = 0;
    for (guint round = 0; round < 6000; round++) {
        g_autofree char *typed = soup_new(random, pieces, 5);
        g_autofree char *before = soup_new(random, pieces, 2);
        const Part *part = &question->parts[round % question->n_parts];
        const char *const earlier[] = { before, before, before, before, before, before };
        g_auto(Mark) mark = mark_part(part, typed, earlier, MARK_AS_LEARNER);
        g_autofree char *preview = mark_preview(part, typed, NULL);
        judged += preview != NULL;
        if ((!preview != (mark.verdict == MARK_INVALID) && !strpbrk(typed, preview ? "." : "./")) ||
            !g_utf8_validate(mark.feedback, -1, NULL) || strchr(mark.feedback, '\033') ||
            !(mark.credit >= 0 && mark.credit <= 1))
            ck_abort_msg("%s: '%s'", part->id, typed);
    }
    ck_assert_uint_gt(judged, 100);
}
END_TEST

static void check_option_names(const Part *part, guint option)
{
    const char *const names[] = { part->options[option].key, part_option_text(part, option) };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *typed = g_strconcat(names[i], ".", NULL);
        g_autofree char *read_as = mark_preview(part, typed, NULL);
        ck_assert_msg(read_as && read_as[0] == (char)('a' + option) && read_as[1] != ',',
                      "%s %s: '%s' is read as %s", part->question->item->id, part->id, typed,
                      read_as ? read_as : "nothing");
    }
}

static void check_three_figures(const Part *part)
{
    g_autofree char *typed =
        g_strdup_printf("%.*g %s", part->exact ? 17 : 3, part->answer, part->unit);
    g_auto(Mark) mark = mark_part(part, typed, NULL, MARK_REVEAL);
    ck_assert_msg(mark.verdict == MARK_CORRECT, "%s %s: '%s': %s", part->question->item->id,
                  part->id, typed, mark.feedback);
}

START_TEST(the_built_in_course_takes_three_figures_and_options_by_name)
{
    g_autoptr(Course) built_in = course_load(".", NULL);
    for (const char *const *id = built_in->item_ids; *id; id++) {
        g_autoptr(Question) question = question_draw(course_item(built_in, *id, NULL), _i, NULL);
        for (const Part *part = question->parts; part < question->parts + question->n_parts;
             part++) {
            if (part->kind == PART_NUMBER)
                check_three_figures(part);
            for (guint i = 0;
                 part->kind != PART_ORDER && part->kind != PART_MATCH && i < part->n_options; i++)
                check_option_names(part, i);
        }
    }
}
END_TEST

Suite *mark_suite(void)
{
    Suite *suite = suite_create("mark");
    TCase *tests = tcase_create("mark");
    tcase_set_timeout(tests, 30);
    tcase_add_checked_fixture(tests, load_course, unload_course);
    tcase_add_loop_test(tests, answers_get_their_verdicts, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, an_assessed_part_looks_the_same_right_or_wrong);
    tcase_add_test(tests, a_question_adds_up_its_parts);
    tcase_add_loop_test(tests, random_answers_are_marked_and_previewed_alike, 0, 3);
    tcase_add_loop_test(tests, the_built_in_course_takes_three_figures_and_options_by_name, 0, 5);
    suite_add_tcase(suite, tests);
    return suite;
}
