#include "tests/unit/suites.h"

#include "answers/solver.h"
#include "expr/cexpr.h"
#include "expr/expr.h"
#include "expr/number.h"
#include "tests/unit/soup.h"

#include <string.h>

/* The value as text, or NULL and an error. */
static char *evaluate(const char *text, GError **error)
{
    static const char *const names[] = { "n", "gpu", "times" };
    const ExprValue times[] = { expr_number(2), expr_number(2.5), expr_number(1) };
    const ExprValue values[] = { expr_number(4096), expr_text("h100"), expr_list(times, 3) };
    g_auto(Arena) arena = { 0 };
    g_autoptr(Expr) expr = expr_compile(text, names, G_N_ELEMENTS(names), solver_functions, error);
    ExprValue value;
    return expr && expr_eval(expr, values, &arena, &value, error) ? expr_value_format(value) : NULL;
}

static const struct {
    const char *text, *value;
} values[] = {
    { "2*n^3", "137438953472" },
    { "-2^2 + 2^3^2 + 2^-1", "508.5" },
    { "7/8 + 7 % 4", "3.875" },
    { "64*KiB - 64*KB", "1536" },
    { "0.1 * 3 == 0.3 && 0.1 * 3 <= 0.3 && !(0.1 * 3 > 0.3)", "1" },
    { "ceil(0.1 * 3 * 10)", "3" },
    { "n < 5 ? 1/0 : n < 9 ? 'b' : 'c'", "c" },
    { "false && 1/0 || 7", "1" },
    { "'threadIdx.x < ' + n / 2 + \"u\"", "threadIdx.x < 2048u" },
    { "[times[1], max(times), min(3, n), sum(times), len(times), mean(1, 2)]",
      "2.5, 2.5, 3, 5.5, 3, 1.5" },
    { "join(sort(times), '<')", "1<2<2.5" },
    { "[index_of(times, 1), contains(range(3), 3), count([1, 1], 1), distinct(1, 2, 1)]",
      "2, 0, 2, 0" },
    { "[ceil_div(2000, 512), round_up(33, 32), round_down(33, 32), gcd(12, 32), lcm(4, 6)]",
      "4, 64, 32, 4, 12" },
    { "[sig(549.756, 3), is_whole(n / 3), near(100, 101), near(100, 102)]", "550, 0, 1, 0" },
    { "device(gpu).sms", "132" },
    { "occupancy([2048, 32, 65536, 0], 256, 34, 0, 'textbook').occupancy", "0.875" },
    { "occupancy(gpu, 256, 34, 0, 'hardware').limiters", "registers" },
    { "register_budget(gpu, 256, 0, 6, 'hardware')", "40" },
    { "waves(133, 132).waves", "2" },
    { "boundary([200, 150], [16, 16]).idle_warps", "65" },
    { "divergence(8, 128, 'threadIdx.x < 40', 64).divergent_warps", "8" },
    { "active_lanes(8, 128, 'threadIdx.x < 40', 1)", "8" },
    { "loop(8, 128, '5 - i % 3', 0).divergent", "2" },
    { "coalescing('row * 64 + col', 4, [4, 8]).sectors", "8" },
    { "banks('32*tid', 4).ways", "32" },
    { "gemm(n, n, n, 32, 32, 4).intensity", "8" },
    { "roofline(60e12, 3e12, 8, 1).bound", "memory" },
    { "barrier(times).waiting", "2" },
};

START_TEST(expressions_have_their_values)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *value = evaluate(values[_i].text, &error);
    ck_assert_msg(value, "%s: %s", values[_i].text, error->message);
    ck_assert_str_eq(value, values[_i].value);
}
END_TEST

static const struct {
    const char *text, *complaint;
} faults[] = {
    { "2 n", "operator at column 3" },
    { "n = 3", "'=='" },
    { "(n", "')' at the end" },
    { "N", "'N' is not a name" },
    { "floor(1, 2)", "floor(x) cannot take 2" },
    { "cos(1)", "no function 'cos'" },
    { "n / 0", "division by zero" },
    { "10^400", "not a finite" },
    { "gpu * 2", "expected a number, not text" },
    { "gpu == 2", "expected text" },
    { "times[3]", "no item [3]" },
    { "device(gpu).sm", "only .id .name" },
    { "occupancy('g', 32, 0, 0, 'hardware')", "hardware model" },
    { "boundary(10.5, 32)", "whole numbers" },
    { "divergence(1, 32, 'x < 3')", "'x' is not known" },
    { "range(1e6)", "at most" },
    { "[range(4000), range(4000)]", "at most" },
};

START_TEST(faults_are_explained)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(evaluate(faults[_i].text, &error));
    ck_assert_msg(strstr(error->message, faults[_i].complaint), "%s", error->message);
}
END_TEST

START_TEST(an_expression_knows_its_variables)
{
    g_autoptr(Expr) expr =
        expr_compile("a + 1", (const char *[]){ "a", "b", "a" }, 3, solver_functions, NULL);
    ck_assert(!expr_uses(expr, 0) && !expr_uses(expr, 1) && expr_uses(expr, 2));
}
END_TEST

static const char *const nestings[][3] = {
    { "(", "1", ")" }, { "-", "1", "" },     { "1+", "1", "" },   { "1?1:", "1", "" },
    { "1^", "1", "" }, { "abs(", "1", ")" }, { "1?", "1", ":1" }, { "", "n", ".x" },
};

START_TEST(deep_and_long_input_is_refused)
{
    for (guint count = 300; count <= 300000; count *= 10) {
        g_autofree char *text = soup_nest(nestings[_i][0], nestings[_i][1], nestings[_i][2], count);
        ck_assert_ptr_null(expr_compile(text, (const char *[]){ "n" }, 1, solver_functions, NULL));
        ck_assert_ptr_null(cexpr_compile(text, NULL));
    }
}
END_TEST

static const LaunchShape shape = { { 3, 2, 1 }, { 12, 4, 2 }, 32 };

/* The C compiler is the reference: each of these is also compiled as C. */
// clang-format off
#define C_CASES(X)                                                                       \
    X(threadIdx.x - 1 < 5) X(tid - 1 < 5) X((int)threadIdx.x - 3 < 0) X(threadIdx.x - 3) \
    X((tid - 40) / 7) X((tid - 40) % 7) X((tid - 40) / 7U) X((tid - 40) >> 2)            \
    X((threadIdx.y - 2) >> 28) X(threadIdx.x - 5L) X(~threadIdx.x) X(-threadIdx.x)       \
    X((size_t)(tid - 40) / 3) X((size_t)(tid - 40) > 9) X(0xFFFFFFFF + tid)              \
    X(4294967295 + tid) X(010 + tid) X(tid % 2 ? -90 : threadIdx.x + 0L)                \
    X(tid % 3 && 12 / (tid % 3) > 6) X(!(tid % 4) || 8 % (tid % 4))                      \
    X((tid & 3) | (tid ^ 5) << 2) X(tid - 3 - 2 * tid / 4 % 5)                           \
    X(blockIdx.x * blockDim.x + threadIdx.x + 100 * blockIdx.y + 1000 * threadIdx.z)     \
    X((unsigned long long)threadIdx.x << 40) X(abs(tid - 40)) X(!tid + (tid >= 33) + (tid != 2))
// clang-format on

#define AS_CHECK(expression) check_lane(#expression, warp, lane, (gint64)(expression));

static void check_lane(const char *text, guint warp, guint lane, gint64 want)
{
    g_autoptr(CExpr) expr = cexpr_compile(text, NULL);
    gint64 got[MAX_WARP_SIZE];
    ck_assert_msg(expr && cexpr_eval_warp(expr, &shape, warp, got, NULL), "%s", text);
    ck_assert_msg(got[lane] == want, "%s in warp %u, lane %u", text, warp, lane);
}

START_TEST(c_expressions_follow_the_c_compiler)
{
    for (guint thread = 0; thread < 6 * 96; thread += 13) {
        const int tid = (int)(thread % 96);
        const guint warp = thread / 32, lane = thread % 32;
        const Extent threadIdx = { tid % 12, tid / 12 % 4, tid / 48 }, blockDim = shape.block;
        const Extent blockIdx = { thread / 96 % 3, thread / 96 / 3, 0 };
        C_CASES(AS_CHECK)
        check_lane("min(tid - 40, 3) + max(lane, warp)", warp, lane,
                   MIN(tid - 40, 3) + MAX((int)lane, tid / 32));
        check_lane("tid & 1 == 0", warp, lane, 0);
        check_lane("true ? -1 : threadIdx.x", warp, lane, G_MAXUINT32);
    }
}
END_TEST

static const char *const bad_c[] = {
    "5 / (tid - 3)", "1 << tid + 1", "threadIdx", "tid.x", "threadIdx.w",         "2tid",
    "1.5",           "08",           "tid = 1",   "",      "99999999999999999999"
};

START_TEST(bad_c_is_refused)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(CExpr) expr = cexpr_compile(bad_c[_i], &error);
    gint64 got[MAX_WARP_SIZE];
    ck_assert(!expr || !cexpr_eval_warp(expr, &shape, 0, got, &error));
    ck_assert_ptr_nonnull(error);
}
END_TEST

START_TEST(random_text_gives_a_value_or_an_error)
{
    static const char *const pieces[] = {
        "n",    "tid",        "times",   "gpu",    "threadIdx.x", "0",      "1",
        "32",   "2147483647", "-1",      "1e308",  "0x80000000",  "(",      ")",
        "[",    "]",          ",",       "+",      "-",           "*",      "/",
        "%",    "^",          "<<",      ">>",     "<",           "==",     "&&",
        "||",   "!",          "~",       "?",      ":",           "'tid'",  "(long)",
        "min(", "abs(",       "range(",  "banks(", "boundary(",   "waves(", "barrier(",
        "gcd(", "join(",      ".blocks", " ",      NULL
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint evaluated = 0, contradictions = 0;
    for (int round = 0; round < 100000; round++) {
        g_autofree char *text = soup_new(random, pieces, 7);
        g_autoptr(GError) error = NULL;
        g_autofree char *value = evaluate(text, &error);
        contradictions += !value == !error;
        g_clear_error(&error);
        g_autoptr(CExpr) expr = cexpr_compile(text, &error);
        gint64 got[MAX_WARP_SIZE];
        const gboolean ran = expr && cexpr_eval_warp(expr, &shape, 4, got, &error);
        contradictions += !ran == !error;
        evaluated += value || ran;
    }
    ck_assert_uint_eq(contradictions, 0);
    ck_assert_uint_gt(evaluated, 3000);
}
END_TEST

static const struct {
    double value;
    const char *plain, *si;
} formats[] = {
    { 137438953472, "137,438,953,472", "137.4 Gs" },
    { 2730.6667, "2,730.67", "2.731 ks" },
    { -0.25, "-0.25", "-250 ms" },
    { 1234567.8, "1,234,568", "1.235 Ms" },
    { 999999, "999,999", "1 Ms" },
    { 1.5e-7, "1.5e-07", "150 ns" },
    { 0, "0", "0 s" },
};

START_TEST(numbers_are_written_for_people)
{
    g_autofree char *plain = number_format(formats[_i].value, 6);
    g_autofree char *si = number_format_si(formats[_i].value, "s");
    ck_assert_str_eq(plain, formats[_i].plain);
    ck_assert_str_eq(si, formats[_i].si);
}
END_TEST

Suite *expr_suite(void)
{
    Suite *suite = suite_create("expr");
    TCase *tests = tcase_create("expr");
    tcase_set_timeout(tests, 30);
    tcase_add_loop_test(tests, expressions_have_their_values, 0, G_N_ELEMENTS(values));
    tcase_add_loop_test(tests, faults_are_explained, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, an_expression_knows_its_variables);
    tcase_add_loop_test(tests, deep_and_long_input_is_refused, 0, G_N_ELEMENTS(nestings));
    tcase_add_test(tests, c_expressions_follow_the_c_compiler);
    tcase_add_loop_test(tests, bad_c_is_refused, 0, G_N_ELEMENTS(bad_c));
    tcase_add_test(tests, random_text_gives_a_value_or_an_error);
    tcase_add_loop_test(tests, numbers_are_written_for_people, 0, G_N_ELEMENTS(formats));
    suite_add_tcase(suite, tests);
    return suite;
}
