/* The debugger's model: where it opens, how it moves, what expressions give, and why an element is
 * wrong. */
#include "tests/unit/suites.h"

#include "grader/lab/debug/open.h"
#include "grader/lab/debug/steps.h"
#include "tests/unit/lab_helpers.h"

#include <string.h>

typedef struct {
    Debuggee *debuggee;
    Logbook *logbook;
    uint32_t start;
} Opened;

static void opened_clear(Opened *opened)
{
    logbook_free(opened->logbook);
    debuggee_unref(opened->debuggee);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opened, opened_clear)

static Opened open_target(const LaunchTarget *target)
{
    g_autoptr(GError) error = NULL;
    Opened opened = { .debuggee = debug_open(target, NULL, &error) };
    ck_assert_msg(opened.debuggee, "%s", error->message);
    const RunPlace start = opened.debuggee->start;
    opened.logbook = debuggee_record(opened.debuggee, start.launch, start.block, NULL, &error);
    ck_assert_msg(opened.logbook, "%s", error->message);
    opened.start = steps_find_place(opened.logbook, start);
    return opened;
}

/* Launches k(int *out, const int *in) with 64 threads in each block; in[i] is i. */
static Opened open_kernel(const char *source, uint32_t blocks)
{
    static const char *const arguments[] = { "int[128]=unset", "int[128]=index", NULL };
    return open_target(&(LaunchTarget){ source, .grid = { blocks, 1, 1 }, .block = { 64, 1, 1 },
                                        .arguments = arguments });
}

/* "unset" for no value, or the error. The caller frees it. */
static char *ask(const Opened *opened, uint32_t step, uint32_t lane, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Inquiry) inquiry = inquiry_parse(text, &error);
    g_autoptr(GArray) results =
        inquiry ? inquiry_evaluate(inquiry, opened->logbook, step, 1U << lane, &error) : NULL;
    if (!results)
        return g_strdup(error->message);
    const LaneValues *values = &g_array_index(results, InquiryResult, results->len - 1).values;
    return values->known ? value_text(opened->logbook, values->type, values->bits[lane], 0)
                         : g_strdup("unset");
}

#define assert_value(opened, step, lane, text, want)          \
    do {                                                      \
        g_autofree char *got = ask(opened, step, lane, text); \
        ck_assert_str_eq(got, want);                          \
    } while (0)

static uint32_t first_visit(const Opened *opened, uint32_t line)
{
    return steps_find_place(opened->logbook, (RunPlace){ .step = NO_STEP, .line = line });
}

#define OPENING "__global__ void k(int *out, const int *in) { int t = threadIdx.x;\n"

static const char prefix_sums[] =
    "__device__ __noinline__ int twice(int v) {\n"
    "    return 2 * v; }\n" OPENING "    __shared__ int s[64]; s[t] = in[t];\n"
    "    for (int d = 1; d < 8; d *= 2) {\n"
    "        __syncthreads();\n"
    "        int other = t >= d ? s[t - d] : 0;\n"
    "        __syncthreads();\n"
    "        s[t] += other;\n"
    "    }\n"
    "    int last = twice(s[t]);\n"
    "    out[blockIdx.x * 64 + t] = last;\n"
    "}\n";

START_TEST(stepping_back_undoes_variables_and_memory)
{
    g_auto(Opened) opened = open_kernel(prefix_sums, 1);
    const Logbook *logbook = opened.logbook;
    const uint32_t first = first_visit(&opened, 9), second = steps_by_trip(logbook, first, 1);
    const uint32_t third = steps_by_trip(logbook, second, 1);
    assert_value(&opened, third, 5, "s[t]", "14"); /* 2 + 3 + 4 + 5 */
    assert_value(&opened, third, 5, "other", "1");
    assert_value(&opened, first, 5, "s[t]", "5");
    assert_value(&opened, second, 5, "s[t] * 10 + d", "92");
    assert_value(&opened, 0, 5, "s[5]", "unset");
    assert_value(&opened, steps_by_trip(logbook, first_visit(&opened, 7), 1), 5, "other", "unset");
    ck_assert_uint_eq(steps_by_trip(logbook, third, 1), NO_STEP);
    ck_assert_uint_eq(steps_by_trip(logbook, third, -1), second);
    ck_assert_uint_eq(steps_by_barrier(logbook, 0, 1), first_visit(&opened, 7));
    ck_assert_uint_eq(steps_by_barrier(logbook, first, -1), first_visit(&opened, 7));

    const uint32_t beside = steps_find_point(logbook, 1, steps_point(logbook, second));
    assert_value(&opened, beside, 0, "t * 10 + d", "322");
    const uint32_t call = first_visit(&opened, 11);
    ck_assert_uint_eq(steps_over_calls(logbook, call, 1), first_visit(&opened, 12));
    ck_assert_uint_eq(steps_over_calls(logbook, first_visit(&opened, 12), -1), call);
    assert_value(&opened, steps_by_line(logbook, call, 1), 3, "v", "6");
}
END_TEST

START_TEST(a_cell_knows_its_writers_even_in_other_blocks)
{
    g_auto(Opened) opened = open_kernel(prefix_sums, 2);
    const CellGrid shared = grid_of(grid_find(opened.logbook, "s"));
    g_autofree CellHistory *history = grid_history(&shared, first_visit(&opened, 7), 0, 1, 64, 64);
    ck_assert_uint_eq(history[40].writer.place.warp * 32 + history[40].writer.place.lane, 40);
    ck_assert_uint_eq(history[40].writer.place.line, 4);
    ck_assert_uint_eq(history[3].reading, 1U << 4);
    ck_assert_uint_eq(history[40].reader.place.line, 0);

    const CellGrid out = grid_of(grid_find(opened.logbook, "out"));
    const RunPlace write = steps_to_access(&out, 100, 0, 1, true);
    ck_assert(write.block == 1 && write.warp == 1 && write.lane == 4 && write.line == 12);
    ck_assert_uint_eq(steps_to_access(&out, 100, 0, -1, true).line, 0);
}
END_TEST

START_TEST(a_condition_stops_where_it_becomes_true)
{
    g_auto(Opened) opened = open_kernel(prefix_sums, 1);
    g_autoptr(GArray) breakpoints = breakpoints_new();
    g_array_append_vals(breakpoints, &(Breakpoint){ 0, inquiry_parse("t == 33 && d == 4", NULL) },
                        1);
    uint32_t lanes = 0;
    const uint32_t stop = steps_to_breakpoint(opened.logbook, 0, 1, breakpoints, &lanes);
    ck_assert_uint_eq(lanes, 2);
    ck_assert_uint_eq(logbook_step(opened.logbook, stop)->line, 6);
    ck_assert_uint_eq(steps_to_breakpoint(opened.logbook, stop, 1, breakpoints, &lanes), NO_STEP);
    ck_assert_uint_eq(steps_to_breakpoint(opened.logbook, NO_STEP, -1, breakpoints, &lanes), stop);
}
END_TEST

/* The compiler's own list would name, in the else, the register that only the if sets. */
START_TEST(a_variable_keeps_its_value_on_the_branch_that_does_not_set_it)
{
    g_auto(Opened) opened = open_kernel(OPENING "int x = t + 100;\n"
                                                "if (t & 1)\n"
                                                "    x = t * 3;\n"
                                                "else\n"
                                                "    out[t] = in[t];\n"
                                                "out[t + 64] = x; }\n",
                                        1);
    assert_value(&opened, first_visit(&opened, 6), 2, "x", "102");
    assert_value(&opened, first_visit(&opened, 7), 2, "x", "102");
    assert_value(&opened, first_visit(&opened, 7), 3, "x", "9");
}
END_TEST

static const char *const questions[][2] = {
    { "threadIdx.x - 4 < 0", "0" },
    { "t - 4 < 0", "1" },
    { "t / 2 + t % 2 * 0.25", "1.25" },
    { "-t >> 1", "-2" },
    { "(unsigned)-t", "4294967293" },
    { "x == 0.3f", "1" },
    { "x", "0.3" },
    { "h", "1.5" },
    { "p.pair.y + p.tag", "-4" },
    { "grid[1][t & 1]", "3" },
    { "grid", "3" },
    { "at", "&in[4]" },
    { "at[2] + in[t]", "9" },
    { "in[1000]", "unset" },
    { "grid[9][0]", "unset" },
    { "t / (t - 3)", "unset" },
    { "t == 3 || 1 / 0", "1" },
    { "t ? max(t, 7) : 0", "7" },
    { "abs(-x) + min(1, t)", "1.3" },
    { "lane + warp + blockDim.x", "67" },
    { "x & 1", "that operator needs whole numbers" },
    { "p + 1", "an array or a struct is no number; name one of its parts" },
    { "p.z", "Tagged has no member z" },
    { "later", "later is not in scope on line 8" },
};

START_TEST(expressions_follow_c)
{
    g_auto(Opened) opened = open_kernel("#include <cuda_fp16.h>\n"
                                        "struct Tagged { char tag; int2 pair; };\n" OPENING
                                        "float x = t / 10.0f; __half h = __float2half(t / 2.0f);\n"
                                        "Tagged p = { -7, { 1, t } };\n"
                                        "int grid[2][2] = { { 0, 1 }, { 2, t } };\n"
                                        "const int *at = in + t + 1;\n"
                                        "out[t] = x + (float)h + p.tag + grid[t & 1][1] + *at;\n"
                                        "int later = t + 1; out[t + 64] = later; }\n",
                                        1);
    for (gsize i = 0; i < G_N_ELEMENTS(questions); i++) {
        g_autofree char *got = ask(&opened, first_visit(&opened, 8), 3, questions[i][0]);
        ck_assert_msg(g_str_equal(got, questions[i][1]), "%s gives %s", questions[i][0], got);
    }
}
END_TEST

static const struct {
    const char *body;
    Verdict kind;
    uint32_t block, thread, line;
} faults[] = {
    { "int i = blockIdx.x * 70 + t;\nout[i] = 1;\n}", VERDICT_OUT_OF_BOUNDS, 1, 58, 3 },
    { "__shared__ int s[64]; if (t < 40) s[t] = 1; __syncthreads();\nint v = s[t];\n"
      "out[blockIdx.x * 64 + t] = v;\n}",
      VERDICT_UNINITIALISED_READ, 0, 40, 3 },
    { "if (t == 7)\nout[0] = blockIdx.x;\n}", VERDICT_RACE, 1, 7, 3 },
};

START_TEST(it_opens_on_the_thread_and_line_of_a_fault)
{
    g_autofree char *source = g_strconcat(OPENING, faults[_i].body, NULL);
    g_auto(Opened) opened = open_kernel(source, 2);
    const Finding *finding = opened.debuggee->findings->pdata[opened.debuggee->first_finding];
    const RunPlace start = opened.debuggee->start;
    ck_assert_int_eq(finding->kind, faults[_i].kind);
    ck_assert_uint_eq(start.block, faults[_i].block);
    ck_assert_uint_eq(start.warp * 32 + start.lane, faults[_i].thread);
    ck_assert_uint_eq(logbook_step(opened.logbook, opened.start)->line, faults[_i].line);
    const RunPlace rival = steps_to_rival(opened.logbook, finding, opened.start);
    ck_assert_uint_eq(rival.line, finding->kind == VERDICT_RACE ? 3 : 0);
    ck_assert(rival.block == 0 && rival.lane == (rival.line ? 7 : 0));
}
END_TEST

/* Each changes a lab's provided kernel. */
static const struct {
    const char *lab, *from, *to, *says;
} mistakes[] = {
    { "dot-product", "half > 0", "half > 1",
      "a[1]*b[1] never reached result[0]: it was left in partial[1] by thread 1" },
    { "dot-product", "if (tid == 0)", "", "a[0]*b[0] was counted 256 times" },
    { "dot-product", "] += partial", "] -= partial", "a[1]*b[1] has the wrong sign" },
    { "dot-product", "] += partial", "] = partial", "it was left in partial[0]" },
    { "dot-product", ": 0.0f", ": 1.0f", "comes from no input is 255, and should be 0" },
    { "dot-product", "i < n ?", "i < n - 1 ?", "no thread read a[0]" },
    { "gemm-tiled", "b_tile[k][tx]", "b_tile[tx][k]",
      "A[0][1]*B[0][1] reached C[0][0], and does not belong" },
    { "gemm-tiled", "C[row * N + col]", "C[col * M + row]",
      "A[0][0]*B[0][1] never reached C[0][1]: it was put in C[0][5]" },
    { "gemm-tiled", "sum += a_tile", "sum = fmaxf(sum, 0) * 2 + a_tile",
      "so look at the arithmetic" },
    { "stencil-repair", "i < n; i +=", "i < min(n, 5); i +=",
      "No thread stored out[5]. The element before it was stored by thread 4" },
    { "gemm-naive", "sum += A", "sum = A", "it got no further than a register of thread (0, 0)" },
    { "gemm-naive", "sum += A", "C[row * N + col] = sum = A", "and then overwritten" },
    { "gemm-tensor", "k < BK; k += 16", "k < 16; k += 16",
      "A[0][16]*B[16][0] never reached C[0][0]" },
};

static char *changed_solution(const Lab *lab, const char *from, const char *to)
{
    GString *source = g_string_new(lab->solution);
    ck_assert_uint_eq(g_string_replace(source, from, to, 1), 1);
    return g_string_free(source, FALSE);
}

static Report *grade_source(const Lab *lab, const char *source)
{
    Report *report = check_source(lab, source, &(CheckOptions){ .seconds = 1e6 }, NULL);
    assert_verdict(report, VERDICT_WRONG_RESULT);
    return report;
}

START_TEST(a_wrong_result_says_what_became_of_its_terms)
{
    g_autoptr(Lab) lab = lab_from_course(mistakes[_i].lab);
    g_autofree char *source = changed_solution(lab, mistakes[_i].from, mistakes[_i].to);
    g_autoptr(Report) report = grade_source(lab, source);
    const Finding *finding = report->findings->pdata[0];
    ck_assert_msg(strstr(finding->message, mistakes[_i].says), "%s", finding->message);
    ck_assert_msg(report->example && strstr(report->example, "small whole numbers"), "no example");
}
END_TEST

START_TEST(terms_are_followed_through_shuffles_copies_and_launches)
{
    g_autoptr(Lab) lab = lab_from_course("dot-product");
    g_autoptr(Report) report = grade_source(
        lab,
        "__global__ void multiply(const float *a, const float *b, float *products, int n) {\n"
        "    for (int i = threadIdx.x; i < n; i += 32) products[i] = a[i] * b[i]; }\n"
        "__global__ void add(const float *products, float *total, int n) {\n"
        "    float sum = 0;\n"
        "    for (int i = threadIdx.x; i < n; i += 32) sum += products[i];\n"
        "    for (int d = 16; d > 1; d /= 2) sum += __shfl_down_sync(~0u, sum, d);\n"
        "    if (threadIdx.x == 0) *total = sum; }\n"
        "extern \"C\" void solve(const float *a, const float *b, float *result, int n) {\n"
        "    float *scratch; cudaMalloc(&scratch, (n + 1) * 4);\n"
        "    multiply<<<1, 32>>>(a, b, scratch + 1, n); add<<<1, 32>>>(scratch + 1, scratch, n);\n"
        "    cudaMemcpy(result, scratch, 4, cudaMemcpyDeviceToDevice); cudaFree(scratch); }\n");
    const Finding *finding = report->findings->pdata[0];
    ck_assert_msg(
        strstr(finding->message,
               "stored by thread 0 of block 0 on line 7. a[1]*b[1] never "
               "reached result[0]: it was left in scratch[2] by thread 1 of block 0 on line 2. "
               "It was last read by thread 1 of block 0 on line 5"),
        "%s", finding->message);
}
END_TEST

/* Whole numbers from 1 up would hide this mistake, so the case keeps the random inputs. */
START_TEST(a_fault_that_needs_the_random_inputs_keeps_them)
{
    g_autoptr(Lab) lab = lab_from_course("stencil-repair");
    g_autofree char *source = changed_solution(lab, "sum += in[i + d]", "sum += fabsf(in[i + d])");
    g_auto(Opened) opened = open_target(&(LaunchTarget){ source, .lab = lab });
    ck_assert(!opened.debuggee->subject.answers->request.is_whole);
    g_autofree char *text = why_text(opened.debuggee->why);
    ck_assert_msg(strstr(text, "The same inputs reach it"), "%s", text);
}
END_TEST

START_TEST(a_reference_kernel_is_followed_too)
{
    g_autoptr(Lab) lab = lab_from_quotes(
        "{'dimensions': ['n'], 'reference': 'kernels/labs/stencil-repair.cu', 'parameters': ["
        "{'name': 'in', 'role': 'input', 'size': 'n'}, {'name': 'out', 'role': 'output', 'size': "
        "'n'}, {'name': 'n'}],"
        "'small_shapes': ['5'], 'goal_shape': '64'}");
    GString *changed = g_string_new(lab->reference_source);
    g_string_replace(changed, "out[i] = sum", "out[i] = sum + in[i]", 1);
    g_autofree char *source =
        g_string_free(g_string_prepend(changed, "__device__ int shifts_addresses;\n"), FALSE);
    g_autoptr(Report) report = grade_source(lab, source);
    const Finding *finding = report->findings->pdata[0];
    ck_assert_msg(strstr(finding->message, "was counted 2 times in out["), "%s", finding->message);
    ck_assert_ptr_nonnull(strstr(report->example, "expected out   actual out"));
}
END_TEST

Suite *debug_suite(void)
{
    Suite *suite = suite_create("debug");
    TCase *tests = tcase_create("debug");
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, stepping_back_undoes_variables_and_memory);
    tcase_add_test(tests, a_cell_knows_its_writers_even_in_other_blocks);
    tcase_add_test(tests, a_condition_stops_where_it_becomes_true);
    tcase_add_test(tests, a_variable_keeps_its_value_on_the_branch_that_does_not_set_it);
    tcase_add_test(tests, expressions_follow_c);
    tcase_add_loop_test(tests, it_opens_on_the_thread_and_line_of_a_fault, 0, G_N_ELEMENTS(faults));
    tcase_add_loop_test(tests, a_wrong_result_says_what_became_of_its_terms, 0,
                        G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, terms_are_followed_through_shuffles_copies_and_launches);
    tcase_add_test(tests, a_fault_that_needs_the_random_inputs_keeps_them);
    tcase_add_test(tests, a_reference_kernel_is_followed_too);
    suite_add_tcase(suite, tests);
    return suite;
}
