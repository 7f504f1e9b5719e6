/* The error bound and the naming of patterns, on products computed here. */
#include "tests/unit/suites.h"

#include "grader/lab/problem/compare.h"
#include "tests/unit/lab_helpers.h"

#include <math.h>
#include <string.h>

typedef struct {
    const float *a, *b;
    int m, n, k;
} Operands;

typedef float (*CellMaker)(const Operands *x, int row, int column);

static float product(const Operands *x, int row, int column, int k)
{
    return x->a[row * x->k + k] * x->b[k * x->n + column];
}

static float span(const Operands *x, int row, int column, int from, int to)
{
    float sum = 0;
    for (int k = from; k < to; k++)
        sum += product(x, row, column, k);
    return sum;
}

static float in_order(const Operands *x, int row, int column)
{
    return span(x, row, column, 0, x->k);
}

static float backwards_fused(const Operands *x, int row, int column)
{
    float sum = 0;
    for (int k = x->k - 1; k >= 0; k--)
        sum = fmaf(x->a[row * x->k + k], x->b[k * x->n + column], sum);
    return sum;
}

static float positives_first(const Operands *x, int row, int column)
{
    float sum = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < x->k; k++)
            sum += (product(x, row, column, k) < 0) == pass ? product(x, row, column, k) : 0;
    return sum;
}

static float cut_to(float value, int bits)
{
    int exponent;
    const float fraction = frexpf(value, &exponent);
    return ldexpf(roundf(ldexpf(fraction, bits)), exponent - bits);
}

static float three_tf32_products(const Operands *x, int row, int column)
{
    float sum = 0;
    for (int k = 0; k < x->k; k++) {
        const float a = x->a[row * x->k + k], b = x->b[k * x->n + column];
        const float a_high = cut_to(a, 11), b_high = cut_to(b, 11);
        sum += cut_to(a - a_high, 11) * b_high + a_high * cut_to(b - b_high, 11);
        sum += a_high * b_high;
    }
    return sum;
}

static float eleven_bits(const Operands *x, int row, int column)
{
    float sum = 0;
    for (int k = 0; k < x->k; k++)
        sum += cut_to(x->a[row * x->k + k], 11) * x->b[k * x->n + column];
    return sum;
}

static float blank(void)
{
    float value;
    memset(&value, 0xff, sizeof value);
    return value;
}

static float b_transposed(const Operands *x, int row, int column)
{
    float sum = 0;
    for (int k = 0; k < x->k; k++)
        sum += x->a[row * x->k + k] * x->b[column * x->k + k];
    return sum;
}

#define MAKER(name, value)                                                    \
    static float name(G_GNUC_UNUSED const Operands *x, G_GNUC_UNUSED int row, \
                      G_GNUC_UNUSED int column)                               \
    {                                                                         \
        return value;                                                         \
    }
MAKER(nothing, blank())
MAKER(zeros, 0)
MAKER(not_a_number, NAN)
MAKER(doubled, 2 * in_order(x, row, column))
MAKER(whole_k_tiles, span(x, row, column, 0, x->k / 16 * 16))
MAKER(last_k_tile, span(x, row, column, x->k / 16 * 16, x->k))
MAKER(c_transposed, in_order(x, (row * x->n + column) % x->m, (row * x->n + column) / x->m))
MAKER(one_along, in_order(x, row, MIN(column + 1, x->n - 1)))
MAKER(whole_tiles, row < 16 && column < 32 ? in_order(x, row, column) : blank())
MAKER(half_of_each_tile, row % 8 < 4 && column % 8 < 4 ? in_order(x, row, column) : blank())
MAKER(one_hole, row == 3 && column == 5 ? blank() : in_order(x, row, column))
MAKER(noise, in_order(x, row, column) + (float)(row * column + 1))

static Mismatch *mismatch_of(CellMaker make, int m, int n, int k)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    const Shape shape = { 3, { m, n, k }, 0 };
    g_autoptr(Problem) problem = problem_new(lab, &shape, 7, PROBLEM_MAX_BYTES, NULL);
    const Operands x = { problem->arguments[0].contents, problem->arguments[1].contents, m, n, k };
    g_autofree float *got = g_new(float, m *n);
    for (int i = 0; i < m * n; i++)
        got[i] = make(&x, i / n, i % n);
    g_autoptr(Expected) expected = expected_new(problem, &problem->arguments[2]);
    return compare_output(expected, got, NULL, 0);
}

static const CellMaker legitimate[] = { in_order, backwards_fused, positives_first,
                                        three_tf32_products };
static const int depths[] = { 1, 3, 64, 277, 4096 };

START_TEST(no_order_of_summing_is_a_false_alarm)
{
    for (gsize i = 0; i < G_N_ELEMENTS(depths); i++) {
        const int side = depths[i] > 300 ? 12 : 64;
        g_autoptr(Mismatch) mismatch = mismatch_of(legitimate[_i], side, side, depths[i]);
        ck_assert_msg(!mismatch, "K = %d: %s", depths[i], mismatch ? mismatch->message : "");
    }
}
END_TEST

START_TEST(eleven_bit_operands_fail_at_every_depth)
{
    g_autoptr(Mismatch) mismatch = mismatch_of(eleven_bits, 32, 32, depths[_i]);
    ck_assert_ptr_nonnull(mismatch);
    ck_assert_str_eq(mismatch->pattern, "precision");
}
END_TEST

static const struct {
    CellMaker make;
    const char *pattern, *says;
} mistakes[] = {
    { nothing, "never_written", "C[0] (row 0, column 0) was never written" },
    { zeros, "zero", "703 of the 703 elements of C are wrong" },
    { not_a_number, "not_finite", "is NaN" },
    { doubled, "scaled", "2 times" },
    { whole_k_tiles, "missing_last_k_tile", "first 32 of its 35" },
    { last_k_tile, "missing_first_terms", "last 3 of its 35" },
    { b_transposed, "transposed", "reading B transposed" },
    { c_transposed, "transposed", "rows and columns swapped" },
    { one_along, "shifted", "C[i + 1]" },
    { whole_tiles, "edge_tiles", "first 16 of 19 rows and 32 of 37 columns" },
    { half_of_each_tile, "every_tile", "tile of 8" },
    { one_hole, "partly_written", "C[116] (row 3, column 5)" },
    { noise, "unknown", "off by 1." },
};

START_TEST(a_known_mistake_is_named)
{
    g_autoptr(Mismatch) mismatch = mismatch_of(mistakes[_i].make, 19, 37, 35);
    ck_assert_ptr_nonnull(mismatch);
    ck_assert_str_eq(mismatch->pattern, mistakes[_i].pattern);
    ck_assert_msg(strstr(mismatch->message, mistakes[_i].says), "%s", mismatch->message);
}
END_TEST

/* Two wrong flags that mirror each other would each fit "rows and columns swapped". */
START_TEST(a_coincidence_is_not_named)
{
    g_autoptr(Lab) lab = lab_from_course("transpose");
    g_autoptr(Problem) problem =
        problem_new(lab, &(Shape){ 2, { 8, 8 }, 0 }, 0, PROBLEM_MAX_BYTES, NULL);
    g_autoptr(Expected) expected = expected_new(problem, problem_buffer(problem, 1));
    float got[64];
    for (int i = 0; i < 64; i++)
        got[i] = (float)(expected->want[i] = i / 8 < i % 8);
    got[1] = 0;
    got[8] = 1;
    g_autoptr(Mismatch) mismatch = compare_output(expected, got, NULL, 0);
    ck_assert_str_eq(mismatch->pattern, "unknown");
}
END_TEST

static const char *const lab_ids[] = { "gemm-naive", "dot-product", "stencil-repair", "transpose" };

START_TEST(any_damage_to_an_output_is_found_and_described)
{
    g_autoptr(Lab) lab = lab_from_course(lab_ids[_i]);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    const float damage[] = { blank(), NAN, INFINITY, 1e30F, -77 };
    for (int round = 0; round < 200; round++) {
        Shape shape = lab->goal_shape;
        for (uint32_t i = 0; i < shape.n_sizes; i++)
            shape.sizes[i] = (uint32_t)g_rand_int_range(random, 1, round % 2 ? 4 : 70);
        g_autoptr(Problem) problem = problem_new(lab, &shape, 0, PROBLEM_MAX_BYTES, NULL);
        const ProblemArgument *output = problem_buffer(problem, problem_buffer(problem, 2) ? 2 : 1);
        g_autoptr(Expected) expected = expected_new(problem, output);
        const int count = (int)(output->rows * output->columns);
        g_autofree float *got = g_malloc(output->size);
        for (int i = 0; i < count; i++)
            got[i] = (float)expected->want[i];
        ck_assert_ptr_null(compare_output(expected, got, NULL, 0));
        const float value = damage[round % G_N_ELEMENTS(damage)];
        for (int i = g_rand_int_range(random, 0, count); i < count; i += 1 + round % 7)
            got[i] = value;
        g_autoptr(Mismatch) mismatch = compare_output(expected, got, NULL, 0);
        ck_assert(mismatch && strstr(mismatch->message, "should be"));
    }
}
END_TEST

START_TEST(the_map_shows_where)
{
    g_autoptr(Mismatch) mismatch = mismatch_of(one_hole, 4, 7, 2);
    ck_assert_str_eq(mismatch->map, "   0 .......\n   1 .......\n   2 .......\n   3 .....?.\n"
                                    ". right   X wrong   ? never written\n");
}
END_TEST

Suite *compare_suite(void)
{
    Suite *suite = suite_create("compare");
    TCase *tests = tcase_create("compare");
    tcase_add_loop_test(tests, no_order_of_summing_is_a_false_alarm, 0, G_N_ELEMENTS(legitimate));
    tcase_add_loop_test(tests, eleven_bit_operands_fail_at_every_depth, 0, G_N_ELEMENTS(depths));
    tcase_add_loop_test(tests, a_known_mistake_is_named, 0, G_N_ELEMENTS(mistakes));
    tcase_add_loop_test(tests, any_damage_to_an_output_is_found_and_described, 0,
                        G_N_ELEMENTS(lab_ids));
    tcase_add_test(tests, the_map_shows_where);
    tcase_add_test(tests, a_coincidence_is_not_named);
    tcase_set_timeout(tests, 60);
    suite_add_tcase(suite, tests);
    return suite;
}
