#include "tests/unit/suites.h"

#include "base/tokens.h"
#include "grader/lab/problem/problem.h"
#include "grader/lab/spec/shape.h"
#include "tests/unit/lab_helpers.h"
#include "toolchain/defines.h"

#include <math.h>
#include <string.h>

#define GEMM "{'like': 'gemm', "
#define VECTOR "{'dimensions': ['n'], 'small_shapes': [1], 'goal_shape': 64, "

static const struct {
    const char *json, *complaint;
} bad_labs[] = {
    { "{}", "lab.dimensions: needs at least 1" },
    { "{'like': 'sort'}", "lab.like:" },
    { GEMM "'goal': []}", "lab.goal: unknown key" },
    { GEMM "'dimensions': ['M', 'M', 'K']}", "lab.dimensions[1]:" },
    { GEMM "'goals': [{'text': 't', 'measure': 'intensty', 'at_least': 1}]}",
      "lab.goals[0].measure:" },
    { GEMM "'goals': [{'text': 't', 'measure': 'intensity'}]}", "lab.goals[0].at_least:" },
    { GEMM "'goals': [{'text': 't', 'measure': '1', 'at_least': 2, 'at_most': 1}]}",
      "lab.goals[0].at_most:" },
    { GEMM "'goals': [4]}", "lab.goals[0]: must be an object" },
    { GEMM "'small_shapes': ['4x4x4', '4x4']}",
      "lab.small_shapes[1]: '4x4' is not of the form MxNxK" },
    { GEMM "'small_shapes': []}", "lab.small_shapes:" },
    { GEMM "'large_shapes': ['9000']}", "lab.large_shapes[0]: the arrays would take" },
    { GEMM "'grading_shapes': ['9..3 x 4 x 4']}", "lab.grading_shapes[0]:" },
    { GEMM "'goal_shape': '0x1x1'}", "lab.goal_shape:" },
    { GEMM "'budget': 'Q'}", "lab.budget:" },
    { GEMM "'budget': '0'}", "the budget has no positive value" },
    { GEMM "'device': 'voodoo'}", "lab.device:" },
    { GEMM "'device': 't4', 'architecture': 80}", "needs sm_80" },
    { GEMM "'right_share': 2}", "lab.right_share: must be from 0 to 1" },
    { GEMM "'starter': 'kernels/none.cu'}", "lab.starter:" },
    { GEMM "'starter': '../x.cu'}", "lab.starter: must be a path inside" },
    { GEMM "'starter_verdict': 'bad'}", "lab.starter_verdict: must be one of" },
    { GEMM "'reference': 'sort'}", "lab.reference: must be gemm, " },
    { GEMM "'reference': 'transpose'}", "the reference \"transpose\" needs" },
    { VECTOR "'parameters': [{'name': 'n'}]}", "lab.parameters: none has the role" },
    { VECTOR "'parameters': [{'name': 'x', 'size': 'n'}]}", "lab.parameters[0].role:" },
    { VECTOR "'parameters': [{'name': 'x', 'role': 'output'}]}", "lab.parameters[0].size:" },
    { VECTOR "'parameters': [{'name': 'n'}, {'name': 'alpha'}]}", "lab.parameters[1].value:" },
    { VECTOR "'parameters': [{'name': 'n', 'type': 'real'}]}", "lab.parameters[0].type:" },
    { VECTOR "'parameters': [{'name': 'n'}, {'name': 'n'}]}", "lab.parameters[1].name:" },
    { VECTOR "'parameters': [{'name': 'x', 'role': 'inout', 'size': 'n', 'range': [1]}]}",
      "lab.parameters[0].range:" },
    { VECTOR "'reference': 'kernels/labs/vector-add.cu',"
             "'parameters': [{'name': 'x', 'role': 'inout', 'size': 'n / 2'}]}",
      "lab.small_shapes[0]: the size of x is no positive whole number" },
};

START_TEST(a_bad_lab_is_refused_by_field)
{
    g_autoptr(cJSON) json = json_from_quotes(bad_labs[_i].json);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(lab_parse("test", 1, json, ".", &error));
    ck_assert_msg(strstr(error->message, bad_labs[_i].complaint), "%s", error->message);
}
END_TEST

START_TEST(the_built_in_lab_has_the_published_signature_and_no_goals)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    g_autofree char *signature = lab_signature(lab);
    g_autofree char *goal_shape = shape_text(&lab->goal_shape);
    ck_assert_str_eq(signature, "extern \"C\" void solve(const float *A, const float *B, float *C, "
                                "int M, int N, int K)");
    ck_assert_str_eq(goal_shape, "256x256x64");
    ck_assert_uint_eq(lab->n_goals, 0);
    ck_assert(lab_is_gemm(lab));
}
END_TEST

START_TEST(a_lab_that_chooses_its_shapes_is_graded_on_no_others)
{
    g_autoptr(Lab) lab = lab_from_quotes(GEMM "'small_shapes': [16], 'large_shapes': [64]}");
    ck_assert_uint_eq(lab->grading_shapes->len, 0);
}
END_TEST

START_TEST(a_copy_may_leave_the_solution_out)
{
    g_autoptr(Lab) lab = lab_from_quotes(GEMM "'solution': 'kernels/none.cu'}");
    ck_assert_ptr_null(lab->solution);
}
END_TEST

static const struct {
    const char *typed, *meant;
} shapes[] = {
    { "67x45x83", "67x45x83" },
    { "67X45X83", "67x45x83" },
    { "67, 45, 83", "67x45x83" },
    { "8 \u00d7 4 \u00d7 2", "8x4x2" },
    { "128", "128x128x128" },
    { "4x4", NULL },
    { "4x4x", NULL },
    { "-1x4x4", NULL },
    { "4x4x4x4x4", NULL },
    { "", NULL },
    { "99999999999", NULL },
    { "1.5", NULL },
};

START_TEST(shapes_are_read_as_people_type_them)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    Shape shape;
    g_autofree char *text =
        lab_parse_shape(lab, shapes[_i].typed, &shape, NULL) ? shape_text(&shape) : NULL;
    ck_assert_pstr_eq(text, shapes[_i].meant);
}
END_TEST

START_TEST(drawn_shapes_keep_to_their_range_and_step)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    ShapeRange range;
    ck_assert(shape_range_parse(lab, "16..70/16 x 5 x 1..2", &range, NULL));
    uint64_t state = 1, seen = 0;
    for (int i = 0; i < 100; i++) {
        const Shape shape = shape_range_draw(&range, &state);
        ck_assert(shape.sizes[0] % 16 == 0 && shape.sizes[1] == 5 && shape.sizes[2] <= 2);
        seen |= 1U << shape.sizes[0] / 16;
    }
    ck_assert_uint_eq(seen, 0x1e);
}
END_TEST

START_TEST(inputs_are_signed_and_depend_on_the_seed_alone)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    const Shape shape = { 3, { 8, 8, 8 }, 0 };
    g_autoptr(Problem) first = problem_new(lab, &shape, 0, PROBLEM_MAX_BYTES, NULL);
    g_autoptr(Problem) again = problem_new(lab, &shape, 0, PROBLEM_MAX_BYTES, NULL);
    g_autoptr(Problem) other = problem_new(lab, &shape, 1, PROBLEM_MAX_BYTES, NULL);
    const float *a = first->arguments[0].contents;
    ck_assert_mem_eq(a, again->arguments[0].contents, 256);
    ck_assert_mem_ne(a, other->arguments[0].contents, 256);
    ck_assert_mem_ne(a, first->arguments[1].contents, 256);
    int negative = 0;
    for (int i = 0; i < 64; i++)
        negative += a[i] < 0;
    ck_assert(negative > 16 && negative < 48);
}
END_TEST

static const struct {
    uint64_t first, count;
} ranges[] = { { 0, 5 * 70 }, { 33, 1 }, { 75, 40 }, { 60, 150 } };

START_TEST(the_gemm_reference_equals_a_triple_loop_over_any_range)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    g_autoptr(Problem) problem =
        problem_new(lab, &(Shape){ 3, { 5, 70, 300 }, 0 }, 0, PROBLEM_MAX_BYTES, NULL);
    const float *a = problem->arguments[0].contents, *b = problem->arguments[1].contents;
    double want[5 * 70], magnitude[5 * 70];
    problem_expect(problem, ranges[_i].first, ranges[_i].count, want, magnitude);
    for (uint64_t i = 0; i < ranges[_i].count; i++) {
        const uint64_t row = (ranges[_i].first + i) / 70, column = (ranges[_i].first + i) % 70;
        double sum = 0, size = 0;
        for (int k = 0; k < 300; k++) {
            sum += (double)a[row * 300 + k] * b[k * 70 + column];
            size += fabs((double)a[row * 300 + k] * b[k * 70 + column]);
        }
        ck_assert_double_eq_tol(want[i], sum, 1e-12);
        ck_assert_double_eq_tol(magnitude[i], size, 1e-12);
    }
}
END_TEST

static Origin origin_of(const Lab *lab, const char *text)
{
    g_autoptr(GArray) tokens = source_tokens(text);
    return check_origin(lab, tokens);
}

START_TEST(comments_and_spacing_do_not_hide_a_provided_file)
{
    g_autoptr(Lab) lab = lab_from_course("transpose");
    g_autoptr(GString) text = g_string_new(lab->starter);
    g_string_replace(text, "\n", " // mine\r\n", 0);
    g_string_replace(text, " = ", "=", 0);
    ck_assert_int_eq(origin_of(lab, text->str), ORIGIN_STARTER);
    ck_assert_int_eq(origin_of(lab, lab->solution), ORIGIN_SOLUTION);
    g_string_replace(text, "32, 8", "16, 16", 0);
    ck_assert_int_eq(origin_of(lab, text->str), ORIGIN_OWN);
}
END_TEST

static const struct {
    const char *before, *after;
    bool is_for_compiler;
} definitions[] = {
    { "#define T 32 // wide\nint a[T];", "#define T 8 // wide\nint a[T];", false },
    { "#define T \\\n 32\nint a[T];", "#define T 8\n\nint a[T];", false },
    { "static constexpr int T = f(4, 8); T", "static constexpr int T = 8; T", false },
    { "const int S = 2, T = 4, U = T == 1;", "const int S = 2, T = 8, U = T == 1;", false },
    { "template <const int T = 4> void f();", "template <const int T = 4> void f();", true },
    { "int a[T];", "int a[T];", true },
    { "int Tile; // T", NULL, false },
};

START_TEST(a_define_replaces_the_files_own_definition)
{
    const char *const defines[] = { "T=8", NULL };
    g_auto(GStrv) rest = NULL;
    g_autofree char *text = defines_apply(definitions[_i].before, defines, &rest, NULL);
    ck_assert_pstr_eq(text, definitions[_i].after);
    ck_assert((rest && rest[0]) == definitions[_i].is_for_compiler);
}
END_TEST

static guint count_lines(const char *text)
{
    guint count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

START_TEST(defining_a_name_in_any_text_keeps_its_lines)
{
    static const char *const pieces[] = {
        "#define ",
        "T",
        " ",
        "\n",
        "\\\n",
        "const ",
        "int ",
        "=",
        ",",
        ";",
        "(",
        ")",
        "{",
        "}",
        "solve",
        "*",
        "[",
        "]",
        "4",
        "\"",
        "/*",
        "*/",
        "template",
        "__global__ void k(",
        "__shared__ float a[",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int n = g_rand_int_range(random, 0, 24); n > 0; n--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_auto(GStrv) rest = NULL;
        g_autofree char *changed =
            defines_apply(text->str, (const char *const[]){ "T=8", NULL }, &rest, NULL);
        if (changed && count_lines(changed) != count_lines(text->str))
            ck_abort_msg("%s", text->str);
    }
}
END_TEST

Suite *lab_suite(void)
{
    Suite *suite = suite_create("lab");
    TCase *tests = tcase_create("lab");
    tcase_add_loop_test(tests, a_bad_lab_is_refused_by_field, 0, G_N_ELEMENTS(bad_labs));
    tcase_add_test(tests, the_built_in_lab_has_the_published_signature_and_no_goals);
    tcase_add_test(tests, a_lab_that_chooses_its_shapes_is_graded_on_no_others);
    tcase_add_test(tests, a_copy_may_leave_the_solution_out);
    tcase_add_loop_test(tests, shapes_are_read_as_people_type_them, 0, G_N_ELEMENTS(shapes));
    tcase_add_test(tests, drawn_shapes_keep_to_their_range_and_step);
    tcase_add_test(tests, inputs_are_signed_and_depend_on_the_seed_alone);
    tcase_add_loop_test(tests, the_gemm_reference_equals_a_triple_loop_over_any_range, 0,
                        G_N_ELEMENTS(ranges));
    tcase_add_test(tests, comments_and_spacing_do_not_hide_a_provided_file);
    tcase_add_loop_test(tests, a_define_replaces_the_files_own_definition, 0,
                        G_N_ELEMENTS(definitions));
    tcase_add_test(tests, defining_a_name_in_any_text_keeps_its_lines);
    suite_add_tcase(suite, tests);
    return suite;
}
