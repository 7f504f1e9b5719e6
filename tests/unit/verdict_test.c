/* From a file to a verdict and a score: launchers, goals, limits, reference kernels, reports. */
#include "grader/author/review.h"
#include "tests/unit/suites.h"

#include "tests/unit/lab_helpers.h"
#include "toolchain/gather.h"

#include <math.h>
#include <string.h>

#define SOLVE "extern \"C\" void solve(const float *a, const float *b, float *c, int n)"
#define KERNEL(body)                                                         \
    "__global__ void k(const float *a, const float *b, float *c, int n) {\n" \
    "int i = blockIdx.x * blockDim.x + threadIdx.x;\n" body "\n}\n"
#define ADD "if (i < n) c[i] = a[i] + b[i];"
#define CALL "{ k<<<(n + 127) / 128, 128>>>(a, b, c, n); }\n"

static const struct {
    const char *source;
    Verdict verdict;
    uint32_t line;
    const char *says;
} files[] = {
    { KERNEL(ADD) "void solve(const float *a, const float *b, float *c, size_t n)" CALL,
      VERDICT_PASS, 0, NULL },
    { KERNEL(ADD) "void solve(const float *a, const float *b, float *c)"
                  "{}",
      VERDICT_COMPILE_ERROR, 5, "takes 3 parameters" },
    { KERNEL(ADD) "void solve(const double *a, const float *b, float *c, int n) {}",
      VERDICT_COMPILE_ERROR, 5, "Parameter 1" },
    { KERNEL(ADD) "void solve(const float *a, const float *b, float *c, float n) {}",
      VERDICT_COMPILE_ERROR, 5, "Parameter 4" },
    { "__global__ void solve(const float *a, const float *b, float *c, int n) {}",
      VERDICT_COMPILE_ERROR, 1, "__global__" },
    { KERNEL("c[i] = oops;") SOLVE CALL, VERDICT_COMPILE_ERROR, 3, "oops" },
    { KERNEL(ADD) SOLVE "{ k(a, b, c, n); }", VERDICT_COMPILE_ERROR, 5, "cannot be called like" },
    { "__device__ int runs;" KERNEL(ADD "atomicAdd(&runs, 1);") SOLVE "{ runs = 0;" CALL "}",
      VERDICT_OUT_OF_BOUNDS, 5, "writes runs, but host code gets a separate" },
    { "__device__ __managed__ int runs;" KERNEL(ADD "atomicAdd(&runs, 1);") SOLVE "{ runs = 0;" CALL
                                                                                  "}",
      VERDICT_PASS, 0, NULL },
    { KERNEL(ADD) SOLVE "{ cudaMallocManaged(&c, 4 * n);" CALL "printf(\"%f\", c[0]); }",
      VERDICT_RACE, 6, "may still be writing" },
    { "", VERDICT_COMPILE_ERROR, 0, "no solve" },
    { KERNEL(ADD) SOLVE "{ k<<<n < 9 ? 65535 : n / 256 + 1, 256>>>(a, b, c, n); }", VERDICT_PASS, 0,
      NULL },
    /* The table's order holds across shapes: the wrong result comes at a smaller one. */
    { KERNEL("if (i < n) c[i] = a[n > 2000 ? i + 1 : i];") SOLVE CALL, VERDICT_OUT_OF_BOUNDS, 3,
      "n=2051" },
    { KERNEL(ADD) SOLVE "{ k<<<1, n>>>(a, b, c, n); }", VERDICT_BAD_LAUNCH, 5, "n=2051" },
    { KERNEL(ADD) SOLVE "{ k<<<256, 256>>>(a, b, c, n); }", VERDICT_WRONG_RESULT, 3,
      "first 65536 of 270001" },
    { KERNEL("float unset; if (i < n) c[i] = a[i] + b[i] + unset;") SOLVE CALL,
      VERDICT_UNINITIALISED_READ, 3, NULL },
    { KERNEL("float t[2]; t[2] = 0;\n" ADD) SOLVE CALL, VERDICT_OUT_OF_BOUNDS, 3, NULL },
    { KERNEL("for (int j = 0; j < n; j++) c[j] = a[j] + b[j];") SOLVE
      "{ k<<<1, 1>>>(a, b, c, n); }",
      VERDICT_GOAL_MISSED, 0, "measured 1, needs at least 24" },
    { KERNEL("while (a[0] < 9) atomicAdd(c, 0);") SOLVE "{ cudaMemset(c, 0, 4);" CALL "}",
      VERDICT_LIMIT_EXCEEDED, 3, NULL },
    { KERNEL("if (i < n) c[i] = a[i] + b[i]; asm volatile(\"vadd.s32.s32.s32 %0, %0, %0;\" : "
             "\"+r\"(i));") SOLVE CALL,
      VERDICT_UNSUPPORTED, 3, "vadd" },
    { KERNEL(ADD "asm volatile(\"nonsense;\");") SOLVE CALL, VERDICT_COMPILE_ERROR, UINT32_MAX,
      NULL },
    { KERNEL("float r[96] = {}, s = 0;\n"
             "for (int t = 0; t < -n; t++)\n"
             "#pragma unroll\n"
             "    for (int j = 0; j < 96; j++) r[j] = r[j] * b[t] + a[t + j];\n"
             "#pragma unroll\n"
             "for (int j = 0; j < 96; j++) s += r[j];\n"
             "if (i < n) c[i] = a[i] + b[i] + s;") SOLVE
      "{ k<<<(n + 1023) / 1024, 1024>>>(a, b, c, n); }",
      VERDICT_BAD_LAUNCH, 11, "registers per thread" },
};

/* A grader skips work, and must still agree with the learner's own run. */
START_TEST(a_file_gets_one_verdict_from_learner_and_grader)
{
    g_autoptr(Lab) lab = lab_from_course("vector-add");
    g_autoptr(Report) report = checked(lab, files[_i].source, (CheckOptions){ 0 });
    g_autoptr(Report) graded = checked(lab, files[_i].source, (CheckOptions){ .grading = true });
    assert_verdict(report, files[_i].verdict);
    assert_verdict(graded, files[_i].verdict);
    ck_assert(report->needs_review == (report->verdict == VERDICT_UNSUPPORTED));
    const double score = report->verdict == VERDICT_GOAL_MISSED ? 5 : 0;
    ck_assert_double_eq(report->score, report->verdict == VERDICT_PASS ? 10 : score);
    if (report->verdict == VERDICT_PASS)
        return;
    const Finding *first = report->findings->pdata[0];
    ck_assert_int_eq(first->kind, files[_i].verdict);
    ck_assert_msg(files[_i].line == UINT32_MAX || first->line == files[_i].line, "line %u: %s",
                  first->line, first->message);
    ck_assert_msg(!files[_i].says || strstr(first->message, files[_i].says), "%s", first->message);
}
END_TEST

static const struct {
    const char *lab, *path;
} launchless[] = {
    { "gemm-naive", "tests/cases/gemm/right/tiled16.cu" },
    { "gemm-naive", "tests/cases/gemm/right/uncoalesced.cu" },
    { "vector-add", "kernels/labs/vector-add.cu" },
};

START_TEST(the_drafted_launcher_works_when_pasted)
{
    g_autoptr(Lab) lab = lab_from_course(launchless[_i].lab);
    g_autofree char *source = gather_read(launchless[_i].path, NULL);
    *strstr(source, "extern \"C\"") = '\0';
    g_autoptr(Report) without = checked(lab, source, (CheckOptions){ .grading = true });
    assert_verdict(without, VERDICT_COMPILE_ERROR);
    g_autofree char *whole = g_strconcat(source, without->launcher, NULL);
    g_autoptr(Report) with = checked(lab, whole, (CheckOptions){ .grading = true });
    assert_verdict(with, VERDICT_PASS);
}
END_TEST

static const struct {
    const char *fault, *repair;
    Verdict verdict;
    const char *pattern;
} repairs[] = {
    { "sum += in", "if (i + d >= 0 && i + d < n) sum += in", VERDICT_WRONG_RESULT,
      "never_written" },
    { "in[i + d];", "in[i + d]; out[i] = sum;", VERDICT_WRONG_RESULT, "strided" },
    { "for (int i = 0;", "for (;", VERDICT_GOAL_MISSED, NULL },
    { "= gridDim.x;", "= gridDim.x * blockDim.x;", VERDICT_PASS, NULL },
};

START_TEST(the_stencils_faults_are_met_one_after_another)
{
    g_autoptr(Lab) lab = lab_from_course("stencil-repair");
    g_autoptr(GString) source = g_string_new(lab->starter);
    for (int i = 0; i <= _i; i++)
        ck_assert_uint_eq(g_string_replace(source, repairs[i].fault, repairs[i].repair, 0), 1);
    g_autoptr(Report) report = checked(lab, source->str, (CheckOptions){ .grading = true });
    assert_verdict(report, repairs[_i].verdict);
    ck_assert_pstr_eq(report->pattern, repairs[_i].pattern);
}
END_TEST

START_TEST(a_kernel_that_no_shape_launches_is_named)
{
    g_autoptr(Lab) lab = lab_from_course("vector-add");
    g_autoptr(Report) report =
        checked(lab, "__global__ void spare() {}\n" KERNEL(ADD) SOLVE CALL, (CheckOptions){ 0 });
    assert_verdict(report, VERDICT_PASS);
    ck_assert_pstr_eq(report->unlaunched, "spare (line 1)");
}
END_TEST

START_TEST(the_unchanged_starter_earns_nothing_for_being_right)
{
    g_autoptr(Lab) lab = lab_from_course("transpose");
    g_autoptr(GString) source = g_string_append(g_string_new("// my work\n"), lab->starter);
    ck_assert_uint_gt(g_string_replace(source, "cols", "width", 0), 0);
    g_autoptr(Report) report = checked(lab, source->str, (CheckOptions){ .grading = true });
    assert_verdict(report, VERDICT_GOAL_MISSED);
    ck_assert_double_eq(report->score, 0);
    ck_assert(report->goals[0].met && !report->goals[1].met);
    ck_assert_double_eq(report->goals[1].value, 8);
}
END_TEST

START_TEST(a_graders_seed_adds_shapes_that_catch_a_tailored_kernel)
{
    const char *source = KERNEL("if (n == 1 || n == 31 || n == 256 || n == 1000 || n == 2051 ||"
                                "n >= 20000) " ADD) SOLVE CALL;
    g_autoptr(Lab) lab = lab_from_course("vector-add");
    g_autoptr(Report) own = checked(lab, source, (CheckOptions){ .grading = true });
    g_autoptr(Report) graded = checked(lab, source, (CheckOptions){ .grading = true, .seed = 5 });
    g_autoptr(Report) again =
        checked(lab, source, (CheckOptions){ .grading = true, .seed = 5, .threads = 1 });
    assert_verdict(own, VERDICT_PASS);
    assert_verdict(graded, VERDICT_WRONG_RESULT);
    g_autofree char *first =
        report_text(graded, &(ReportView){ .file_name = "f", .source = source, .per_line = true });
    g_autofree char *second =
        report_text(again, &(ReportView){ .file_name = "f", .source = source, .per_line = true });
    ck_assert_str_eq(first, second);
}
END_TEST

#define DOT_LAB                                                                                 \
    "{'dimensions': ['n'], 'small_shapes': [1, 300], 'goal_shape': 4096, 'parameters': ["       \
    "{'name': 'a', 'role': 'input', 'size': 'n'}, {'name': 'b', 'role': 'input', 'size': 'n'}," \
    "{'name': 'c', 'role': 'output', 'size': 1}, {'name': 'n'}],"                               \
    "'reference': 'kernels/labs/dot-product.cu'"

START_TEST(a_reference_kernel_allows_another_order_and_no_other_sum)
{
    g_autoptr(Lab) lab = lab_from_quotes(DOT_LAB "}");
    g_autoptr(GString) source = g_string_new(
        KERNEL("float s = 0; for (int j = n - 1; j >= 0; j--) s += a[j] * b[j]; *c = s;") SOLVE
        "{ k<<<1, 1>>>(a, b, c, n); }");
    g_autoptr(Report) right = checked(lab, source->str, (CheckOptions){ .grading = true });
    assert_verdict(right, VERDICT_PASS);
    g_string_replace(source, "j >= 0", "j >= (n > 1)", 1);
    g_autoptr(Report) wrong = checked(lab, source->str, (CheckOptions){ .grading = true });
    assert_verdict(wrong, VERDICT_WRONG_RESULT);
    ck_assert_str_eq(wrong->failing_shape, "300");
}
END_TEST

START_TEST(an_author_hears_of_a_solution_or_starter_that_is_not_as_claimed)
{
    g_autoptr(Lab) lab = lab_from_quotes(DOT_LAB ", 'solution': 'kernels/starters/dot-product.cu',"
                                                 "'starter': 'kernels/labs/dot-product.cu'}");
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    ck_assert(review_lab(lab, problems, NULL));
    ck_assert_uint_eq(problems->len, 2);
    ck_assert(g_str_has_prefix(problems->pdata[0], "lab.solution: "));
    ck_assert(strstr(problems->pdata[1], "gets pass, and should get wrong_result"));
}
END_TEST

static void cancel_at_second_shape(G_GNUC_UNUSED const char *step, uint32_t done,
                                   G_GNUC_UNUSED uint32_t total, void *flag)
{
    g_atomic_int_set((gint *)flag, done >= 2);
}

START_TEST(a_cancelled_check_gives_no_verdict)
{
    g_autoptr(Lab) lab = lab_from_course("vector-add");
    g_autoptr(GError) error = NULL;
    gint flag = 0;
    const CheckOptions options = { .cancel = &flag,
                                   .progress = cancel_at_second_shape,
                                   .progress_data = &flag };
    ck_assert_ptr_null(check_source(lab, lab->solution, &options, &error));
    ck_assert(g_error_matches(error, CHECK_ERROR, CHECK_ERROR_CANCELLED));
}
END_TEST

START_TEST(a_limit_in_seconds_is_for_review)
{
    g_autoptr(Lab) lab = lab_from_quotes(DOT_LAB ", 'budget': '1e14'}");
    const char *source = KERNEL("while (*(volatile const float *)a < 9) {}") SOLVE CALL;
    g_autoptr(Report) report = check_source(lab, source, &(CheckOptions){ .seconds = 0.2 }, NULL);
    assert_verdict(report, VERDICT_LIMIT_EXCEEDED);
    ck_assert(report->needs_review);
}
END_TEST

START_TEST(a_right_but_wasteful_kernel_is_for_review_and_an_endless_one_is_not)
{
    static const char *const sources[] = {
        KERNEL("for (int j = 0; j < n; j++) c[j] = a[j] + b[j];") SOLVE CALL,
        KERNEL("float s = 0; for (unsigned char j = 0; j < n; j++) s += a[j];\n" ADD
               "if (s > 1e30f) *c = s;") SOLVE CALL,
    };
    g_autoptr(Lab) lab = lab_from_course("vector-add");
    g_autoptr(Report) report = checked(lab, sources[_i], (CheckOptions){ .grading = true });
    assert_verdict(report, VERDICT_LIMIT_EXCEEDED);
    ck_assert_int_eq(report->needs_review, _i == 0);
}
END_TEST

START_TEST(a_goal_missed_by_a_hair_shows_enough_digits)
{
    g_autofree char *over =
        goal_result_text(&(GoalResult){ "", 1.0000153, -INFINITY, 1, false, false });
    g_autofree char *under =
        goal_result_text(&(GoalResult){ "", 3.99992, 4, INFINITY, false, false });
    ck_assert_str_eq(over, "measured 1.00002, needs at most 1");
    ck_assert_str_eq(under, "measured 3.99992, needs at least 4");
}
END_TEST

#define SUM_LAB(type, range)                                                               \
    "{'dimensions': ['n'], 'small_shapes': [300], 'goal_shape': 4096, 'parameters': ["     \
    "{'name': 'a', 'role': 'input', 'size': 'n', 'type': '" type "', 'range': " range "}," \
    "{'name': 'b', 'role': 'input', 'size': 'n', 'type': '" type "', 'range': " range "}," \
    "{'name': 'c', 'role': 'output', 'size': 'n', 'type': '" type "'}, {'name': 'n'}],"    \
    "'reference': 'vector-add', 'comment': 'allowed', "
#define SUM_FILE(type, sum)                                                       \
    "__global__ void k(const " type " *a, const " type " *b, " type " *c, int n)" \
    "{ int i = blockIdx.x * 128 + threadIdx.x; if (i < n) c[i] = " sum "; }"      \
    "void solve(const " type " *a, const " type " *b, " type " *c, int n)" CALL

/* A ratio, which loads for show can dilute. With a stride of 2 between lanes it is 8. */
#define RATIO_LAB                               \
    SUM_LAB("float", "[-1, 1]")                 \
    "'solution': 'kernels/labs/vector-add.cu'," \
    "'goals': [{'text': 't', 'measure': 'sectors_per_request', 'at_most': 4}]}"
#define STRIDED "i = i / 64 * 64 + i % 32 * 2 + i / 32 % 2;" ADD
#define SHOW "for (int j = 0; j < 9; j++) (void)*(const volatile float *)a;"

#define MANDELBROT_LAB                                                                             \
    "{'dimensions': ['h', 'w'], 'small_shapes': ['37x41'], 'goal_shape': '64x64', 'parameters': [" \
    "{'name': 'out', 'role': 'output', 'type': 'int', 'size': ['h', 'w']}, {'name': 'h'},"         \
    "{'name': 'w'}], 'reference': 'tests/cases/authors/mandelbrot.cu'}"

static const struct {
    const char *lab, *source; /* NULL for the lab's reference */
    const char *define;
    Verdict verdict;
} authors_labs[] = {
    { SUM_LAB("long", "[1e17, 2e18]") "'flops': 'n'}", SUM_FILE("long long", "a[i] + b[i]"), NULL,
      VERDICT_PASS },
    { SUM_LAB("long", "[1e17, 2e18]") "'flops': 'n'}", SUM_FILE("long long", "(a[i] + b[i]) | 1"),
      NULL, VERDICT_WRONG_RESULT },
    { SUM_LAB("double", "[-1, 1]") "'flops': 'n'}", SUM_FILE("double", "a[i] + b[i]"), NULL,
      VERDICT_PASS },
    { SUM_LAB("double", "[-1, 1]") "'flops': 'n'}", SUM_FILE("double", "(float)(a[i] + b[i])"),
      NULL, VERDICT_WRONG_RESULT },
    { MANDELBROT_LAB, NULL, NULL, VERDICT_PASS },
    { MANDELBROT_LAB, NULL, "FACTORED=1", VERDICT_UNSUPPORTED },
    { MANDELBROT_LAB, NULL, "STEPS=199", VERDICT_WRONG_RESULT },
    { RATIO_LAB, KERNEL(ADD) SOLVE CALL, NULL, VERDICT_PASS },
    { RATIO_LAB, KERNEL(STRIDED) SOLVE CALL, NULL, VERDICT_GOAL_MISSED },
    { RATIO_LAB, KERNEL("if (!c) {" SHOW "return; }" STRIDED) SOLVE "{" CALL "c = 0;" CALL "}",
      NULL, VERDICT_GOAL_MISSED },
    { RATIO_LAB, KERNEL(SHOW STRIDED) SOLVE CALL, NULL, VERDICT_UNSUPPORTED },
    { RATIO_LAB, KERNEL("if (n == 4096) {" ADD "return; }" STRIDED) SOLVE CALL, NULL,
      VERDICT_GOAL_MISSED },
};

START_TEST(an_authors_lab_gives_the_right_verdict)
{
    g_autoptr(Lab) lab = lab_from_quotes(authors_labs[_i].lab);
    const char *source = authors_labs[_i].source, *defines[] = { authors_labs[_i].define, NULL };
    g_autoptr(Report) report = checked(lab, source ? source : lab->reference_source,
                                       (CheckOptions){ .defines = defines, .grading = true });
    assert_verdict(report, authors_labs[_i].verdict);
}
END_TEST

static const struct {
    LabGoal goal;
    bool rewards_work;
} goals[] = {
    { { .measure = "intensity", .at_least = 4, .at_most = INFINITY }, false },
    { { .measure = "read_sectors / (M * N)", .at_least = -INFINITY, .at_most = 4 }, false },
    { { .measure = "sectors_per_request", .at_least = -INFINITY, .at_most = 4 }, true },
    { { .measure = "simd_efficiency", .at_least = 0.9, .at_most = INFINITY }, true },
    { { .measure = "min(1, barriers)", .at_least = 1, .at_most = INFINITY }, true },
};

START_TEST(a_goal_that_more_work_can_help_is_known)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    ck_assert_int_eq(goal_rewards_work(lab, &goals[_i].goal), goals[_i].rewards_work);
}
END_TEST

static const char *const stored[] = { "transpose", "vector-add" };

START_TEST(a_report_survives_its_json)
{
    const char *id = stored[_i];
    g_autoptr(Lab) lab = lab_from_course(id);
    g_autoptr(Report) report = checked(lab, lab->starter, (CheckOptions){ 0 });
    g_autoptr(cJSON) json = report_to_json(report);
    g_autofree char *text = json_format(json);
    g_autoptr(cJSON) parsed = json_parse("report", text, strlen(text), NULL);
    g_autoptr(Report) copy = report_from_json(parsed, NULL);
    g_autoptr(cJSON) again = report_to_json(copy);
    ck_assert(cJSON_Compare(json, again, TRUE));
    const ReportView view = { .file_name = id, .source = lab->starter, .per_line = true };
    g_autofree char *before = report_text(report, &view);
    g_autofree char *after = report_text(copy, &view);
    ck_assert_str_eq(before, after);
}
END_TEST

Suite *verdict_suite(void)
{
    Suite *suite = suite_create("verdict");
    TCase *tests = tcase_create("verdict");
    tcase_add_loop_test(tests, a_file_gets_one_verdict_from_learner_and_grader, 0,
                        G_N_ELEMENTS(files));
    tcase_add_loop_test(tests, the_drafted_launcher_works_when_pasted, 0, G_N_ELEMENTS(launchless));
    tcase_add_loop_test(tests, the_stencils_faults_are_met_one_after_another, 0,
                        G_N_ELEMENTS(repairs));
    tcase_add_test(tests, a_kernel_that_no_shape_launches_is_named);
    tcase_add_test(tests, the_unchanged_starter_earns_nothing_for_being_right);
    tcase_add_test(tests, a_graders_seed_adds_shapes_that_catch_a_tailored_kernel);
    tcase_add_test(tests, a_reference_kernel_allows_another_order_and_no_other_sum);
    tcase_add_test(tests, an_author_hears_of_a_solution_or_starter_that_is_not_as_claimed);
    tcase_add_test(tests, a_cancelled_check_gives_no_verdict);
    tcase_add_test(tests, a_limit_in_seconds_is_for_review);
    tcase_add_loop_test(tests, a_right_but_wasteful_kernel_is_for_review_and_an_endless_one_is_not,
                        0, 2);
    tcase_add_test(tests, a_goal_missed_by_a_hair_shows_enough_digits);
    tcase_add_loop_test(tests, an_authors_lab_gives_the_right_verdict, 0,
                        G_N_ELEMENTS(authors_labs));
    tcase_add_loop_test(tests, a_goal_that_more_work_can_help_is_known, 0, G_N_ELEMENTS(goals));
    tcase_add_loop_test(tests, a_report_survives_its_json, 0, G_N_ELEMENTS(stored));
    tcase_set_timeout(tests, 120);
    suite_add_tcase(suite, tests);
    return suite;
}
