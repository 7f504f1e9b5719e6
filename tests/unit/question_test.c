#include "tests/unit/suites.h"

#include "tests/unit/scratch_course.h"

#include <math.h>
#include <string.h>

#define N_PARAM "'n': {'default': 2000, 'from': 100, 'to': 10000}"
#define BLOCK_PARAM "'block': {'of': [32, 64, 128, 256]}"
#define SHOW_BOTH                                                            \
    "'prompt': 'P', 'parts': [{'id': 'size', 'prompt': 'Q', 'answer': 'n'}," \
    "{'id': 'threads', 'prompt': 'Q', 'answer': 'block'}]"

/* Worked out apart from this program. Stored answers depend on them: they must never change. */
static const struct {
    const char *student;
    Variant variant;
    double n, block;
} pinned[] = {
    { "ada", 2009331248, 6621, 32 },
    { "\u00a0 ADA\u200b\r\n", 2009331248, 6621, 32 },
    { "s001", 1393175560, 6355, 128 },
    { "Zo\u00eb", 1882453724, 9868, 128 },
    { "ZOE\u0308", 1882453724, 9868, 128 },
    { "Stra\u00dfe", 1524351378, 7500, 128 },
    { "  ", 0, 2000, 32 },
    { NULL, 0, 2000, 32 },
};

START_TEST(a_student_gets_the_same_numbers_in_every_release)
{
    g_autoptr(ScratchCourse) scratch =
        scratch_course_new(ONE_ITEM, "'params': {" N_PARAM ", " BLOCK_PARAM "}, " SHOW_BOTH);
    ck_assert_ptr_nonnull(scratch_course_item(scratch, NULL));
    ck_assert_uint_eq(course_variant(scratch->course, pinned[_i].student), pinned[_i].variant);
    g_autoptr(Question) question = scratch_course_draw(scratch, pinned[_i].variant);
    ck_assert_double_eq(question->parts[0].answer, pinned[_i].n);
    ck_assert_double_eq(question->parts[1].answer, pinned[_i].block);
}
END_TEST

#define POOL                                                                                      \
    "'options': [{'key': 'r1', 'text': 'A', 'correct': true}, {'key': 'r2', 'text': 'B', "        \
    "'correct': true}, {'key': 'r3', 'text': 'C', 'correct': true}, {'key': 'w1', 'text': 'D'}, " \
    "{'key': 'w2', 'text': 'E'}, {'key': 'w3', 'text': 'F'}, {'key': 'never', 'text': 'G', "      \
    "'when': false}]"

static const char arranged[] =
    "'params': {" N_PARAM
    ", 'times': {'default': [1], 'from': 1, 'to': 3, 'step': 0.1, 'length': 3}},"
    "'require': ['n % 7 == 5'], 'prompt': '{{n}}: {{times}}', 'parts': ["
    "{'id': 'one', 'kind': 'choice', 'prompt': 'Q', 'show': 3, " POOL "},"
    "{'id': 'some', 'kind': 'several', 'prompt': 'Q', 'show': 3, " POOL "},"
    "{'id': 'steps', 'kind': 'order', 'prompt': 'Q', 'options': [{'key': 's0', 'text': 'A'},"
    " {'key': 's1', 'text': 'B'}, {'key': 's2', 'text': 'C'}]},"
    "{'id': 'pairs', 'kind': 'match', 'prompt': 'Q', 'show': 2, 'options': [{'key': 'aa', 'text':"
    " 'A'}, {'key': 'bb', 'text': 'B'}], 'targets': [{'text': 'aa', 'answer': 'aa'}, {'text':"
    " 'bb', 'answer': 'bb'}, {'text': 'aa', 'answer': 'aa'}]}]";

/* As the first release drew them; a stored letter means nothing if options move. */
START_TEST(options_lists_and_hashes_are_the_same_in_every_release)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, arranged);
    g_autoptr(Question) question = scratch_course_draw(scratch, 12345);
    g_autoptr(GString) drawn = g_string_new(question_prompt(question));
    for (guint i = 0; i < question->n_parts; i++)
        g_string_append_printf(drawn, " | %s", part_answer_text(&question->parts[i]));
    g_string_append_printf(drawn, " | %s", question->hash);
    ck_assert_str_eq(drawn->str, "6,585: 1.3, 1.6, 2 | c | a | c, a, b | b, b | bafe8622ff5163e0");
}
END_TEST

static guint count_correct(const Part *part)
{
    guint count = 0;
    for (guint i = 0; i < part->n_options; i++) {
        ck_assert_str_ne(part->options[i].key, "never");
        ck_assert(part->options[i].correct == (part->options[i].key[0] == 'r'));
        count += part->options[i].correct;
    }
    return count;
}

START_TEST(every_arrangement_of_options_is_fair)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, arranged);
    guint right_at[3] = { 0 };
    for (Variant variant = 0; variant < 600; variant++) {
        g_autoptr(Question) question = scratch_course_draw(scratch, variant);
        const Part *one = &question->parts[0], *some = one + 1, *steps = one + 2, *pairs = one + 3;
        ck_assert(one->n_options == 3 && count_correct(one) == 1);
        right_at[part_answer_text(one)[0] - 'a']++;
        ck_assert(some->n_options == 3 && count_correct(some) % 3 != 0);
        ck_assert_str_ne(part_answer_text(steps), "a, b, c");
        for (guint i = 0; i < 3; i++)
            ck_assert_int_eq(steps->options[steps->sequence[i]].key[1] - '0', i);
        ck_assert_uint_eq(pairs->n_sequence, 2);
        for (guint i = 0; i < 2; i++)
            ck_assert_str_eq(pairs->options[pairs->sequence[i]].key, part_target_text(pairs, i));
    }
    for (guint i = 0; i < 3; i++)
        ck_assert_uint_gt(right_at[i], 150);
}
END_TEST

static const struct {
    const char *exercise;
    gboolean same_hash;
} edits[] = {
    { "'params': {" BLOCK_PARAM ", " N_PARAM "}, 'hints': ['New.'], " SHOW_BOTH, TRUE },
    { "'params': {'k': {'of': [1, 2]}, " N_PARAM ", " BLOCK_PARAM "}, " SHOW_BOTH, FALSE },
};

START_TEST(an_edit_moves_no_other_number)
{
    g_autoptr(ScratchCourse) before =
        scratch_course_new(ONE_ITEM, "'params': {" N_PARAM ", " BLOCK_PARAM "}, " SHOW_BOTH);
    g_autoptr(ScratchCourse) after = scratch_course_new(
        "'units': [{'id': 'other', 'title': 'U', 'items': ['new', 'ex']}]", edits[_i].exercise);
    for (Variant variant = 0; variant < 50; variant++) {
        g_autoptr(Question) was = scratch_course_draw(before, variant);
        g_autoptr(Question) now = scratch_course_draw(after, variant);
        ck_assert_double_eq(was->parts[0].answer, now->parts[0].answer);
        ck_assert_double_eq(was->parts[1].answer, now->parts[1].answer);
        ck_assert_int_eq(g_str_equal(was->hash, now->hash), edits[_i].same_hash);
    }
}
END_TEST

START_TEST(requirements_hold_or_the_draw_fails)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(
        ONE_ITEM, "'params': {" N_PARAM ", " BLOCK_PARAM "}, 'let': {'rest': 'n % block'}, "
                  "'require': ['rest == 16'], " SHOW_BOTH);
    for (Variant variant = 0; variant < 200; variant++) {
        g_autoptr(Question) question = scratch_course_draw(scratch, variant);
        ck_assert_double_eq(fmod(question->parts[0].answer, question->parts[1].answer), 16);
    }
    scratch_course_put_item(scratch, "ex",
                            "'params': {'block': 1, 'n': {'default': 0, 'of': [1, 2]}},"
                            "'require': ['n == 0'], " SHOW_BOTH);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(question_draw(scratch_course_item(scratch, NULL), 1, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "require[0]: in variant 1, no values were found"));
}
END_TEST

static const struct {
    const char *template, *text;
} templates[] = {
    { "{{n}} and `i < {{n}}` and {{n | plain}}", "2,000 and `i < 2000` and 2000" },
    { "{{n / 3}}, {{n / 300 | 2}}, {{n * 4 / 3}}", "666.7, 6.7, 2,666.67" },
    { "{{n * n | si B}}", "4 MB" },
    { "{{1 | count warp}}, {{n | count idle warp}}", "1 warp, 2,000 idle warps" },
    { "{{n < 5 || n > 9 ? ~a | }} b~ : ~c~}}", "a | }} b" },
    { "int a[] = {{{n | plain}}, 1};", "int a[] = {2000, 1};" },
    { "{{[1, 2.5]}} {{size + 1}}", "1, 2.5 2,001" },
    { "\\u001b[2J", "\uFFFD[2J" },
};

START_TEST(text_shows_the_variants_numbers)
{
    g_autofree char *exercise =
        g_strdup_printf("'params': {" N_PARAM ", " BLOCK_PARAM "}, 'solution': '%s', " SHOW_BOTH,
                        templates[_i].template);
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, exercise);
    g_autoptr(Question) question = scratch_course_draw(scratch, 0);
    ck_assert_str_eq(question_solution(question), templates[_i].text);
}
END_TEST

static const char chain[] =
    "'params': {'n': 10}, 'symbols': {'N': {'from': 1, 'to': 9}}, 'prompt': 'P', 'code': "
    "'k({{n}})',"
    "'parts': [{'id': 'work', 'kind': 'formula', 'prompt': 'Q', 'answer': '2*N^3'},"
    "{'id': 'flop-count', 'prompt': 'Q', 'at': {'N': 'n'}, 'answer': 'work', 'mistakes': ["
    " {'id': 'half', 'value': 'work / 2', 'feedback': 'F'}, {'id': 'close', 'value': 2020, "
    " 'feedback': 'F'}, {'id': 'off', 'value': 5, 'when': 'n < 0', 'feedback': 'F'}]},"
    "{'each': [{'K': 4}, {'K': 8}], 'id': 'per-$K', 'prompt': 'Q', 'answer': '$K000 / flop_count',"
    " 'probe': {'grid': '{{n * $K}}', 'args': ['float[{{n}}]']}},"
    "{'id': 'big', 'kind': 'choice', 'prompt': 'Q', 'shuffle': false, 'options': [{'key': 'yes', "
    " 'text': 'Y', 'correct': 'per_8 > 3'}, {'key': 'no', 'text': 'N', 'correct': 'per_8 <= 3'}]}]";

START_TEST(later_parts_can_be_worked_from_a_learners_answers)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, chain);
    g_autoptr(Question) question = scratch_course_draw(scratch, 0);
    const Part *flops = question_part(question, "flop-count");
    const Part *per = question_part(question, "per-8"), *big = question_part(question, "big");
    ck_assert_double_eq(part_answer(&question->parts[0], NULL, (double[]){ 3 }), 54);
    ck_assert(flops->answer == 2000 && flops->point[0] == 10 &&
              flops->inputs[0] == question->parts);
    ck_assert(per->n_inputs == 1 && per->inputs[0] == flops);
    ck_assert_double_eq(part_answer(per, (double[]){ 1000 }, NULL), 8);
    ck_assert_double_nan(part_answer(per, (double[]){ 0 }, NULL));
    ck_assert_double_eq(part_answer(per, NULL, NULL), 4);
    ck_assert(big->options[0].correct && big->ops->option_follows(big, 1, (double[]){ 2 }));
}
END_TEST

START_TEST(a_mistake_that_would_be_right_is_dropped)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, chain);
    g_autoptr(Question) question = scratch_course_draw(scratch, 0);
    const Part *flops = question_part(question, "flop-count");
    ck_assert_double_eq(part_mistake_value(flops, 0, NULL), 1000);
    ck_assert_double_nan(part_mistake_value(flops, 1, NULL));
    ck_assert_double_nan(part_mistake_value(flops, 2, NULL));
}
END_TEST

START_TEST(a_probe_gets_the_numbers_and_the_code)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, chain);
    g_autoptr(Question) question = scratch_course_draw(scratch, 0);
    g_autoptr(cJSON) want =
        cJSON_Parse("{\"grid\": 40, \"args\": [\"float[10]\"], \"source\": \"k(10)\"}");
    ck_assert(cJSON_Compare(part_probe(question_part(question, "per-4")), want, TRUE));
}
END_TEST

Suite *question_suite(void)
{
    Suite *suite = suite_create("question");
    TCase *tests = tcase_create("question");
    tcase_add_loop_test(tests, a_student_gets_the_same_numbers_in_every_release, 0,
                        G_N_ELEMENTS(pinned));
    tcase_add_test(tests, options_lists_and_hashes_are_the_same_in_every_release);
    tcase_add_test(tests, every_arrangement_of_options_is_fair);
    tcase_add_loop_test(tests, an_edit_moves_no_other_number, 0, G_N_ELEMENTS(edits));
    tcase_add_test(tests, requirements_hold_or_the_draw_fails);
    tcase_add_loop_test(tests, text_shows_the_variants_numbers, 0, G_N_ELEMENTS(templates));
    tcase_add_test(tests, later_parts_can_be_worked_from_a_learners_answers);
    tcase_add_test(tests, a_mistake_that_would_be_right_is_dropped);
    tcase_add_test(tests, a_probe_gets_the_numbers_and_the_code);
    suite_add_tcase(suite, tests);
    return suite;
}
