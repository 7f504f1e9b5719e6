/* The advice that a slip gets, and the advice that it must not get. Each slip is one replacement in
 * a kernel that the course provides. */
#include "tests/unit/suites.h"

#include "tests/unit/lab_helpers.h"

#include <string.h>

#define NAIVE_SUM "A[row * K + k] * B[k * N + col]"

static const struct {
    const char *lab, *right, *wrong;
    const char *says;  /* in the first finding's advice; NULL if it must have none */
    const char *lacks; /* in that advice; or NULL */
} slips[] = {
    /* Right for another problem. */
    { "gemm-naive", "solve(const float *A, const float *B, float *C, int M, int N, int K)",
      "solve(const float *A, const float *B, float *C, int M, int K, int N)",
      "right with N and K exchanged, which is how LeetGPU", "square" },
    { "gemm-naive", "solve(const float *A, const float *B, float *C, int M, int N, int K)",
      "solve(const float *A, const float *B, float *C, int N, int K, int M)",
      "given N, K and M in place of M, N and K", "LeetGPU" },
    { "gemm-naive", "A[row * K", "A[row * N", "only on square shapes: when N and K are equal",
      "divisible" },
    { "gemm-naive", "C[row * N", "C[row * M", "only on square shapes: when M and N are equal",
      NULL },
    { "gemm-naive", "row >= M || col >= N", "row >= M",
      "only on divisible sizes: when N is a multiple of 8.", "square" },
    { "gemm-naive", "k < K;", "k < K / 3 * 3;", NULL, NULL },
    { "vector-add", "block = 256;\n    const int grid = (n + block - 1) / block",
      "block = 96;\n    const int grid = max(n / block, 1)",
      "multiple of 96. The grid has no blocks", NULL },
    { "vector-add", "if (i < n)", "if (i < n && n >= 16)", "none of its threads", "multiple" },
    { "vector-add", "if (i < n)", "", "no condition keeps", "round" },
    { "vector-add", "(n + block - 1) / block;", "0;", "refuses", "rounds down" },

    /* The launch and the indices. */
    { "vector-add", "<<<grid, block>>>", "<<<1, block>>>",
      "256 threads, which store one element each", "multiple" },
    { "vector-add", "blockIdx.x * blockDim.x +", "blockIdx.x +", "enough threads", "round" },
    { "vector-add", "i < n", "i < n - 1", "is off by one", NULL },
    { "vector-add", "+ b[i]", "+ a[i]", "No kernel reads b", NULL },
    { "transpose", "block(TILE, BLOCK_ROWS)", "block(BLOCK_ROWS, TILE)",
      "threadIdx.x and threadIdx.y exchanged", NULL },
    { "transpose", ">>>(in, out, rows, cols)", ">>>(in, out, cols, rows)",
      "rows and cols exchanged in the launch", NULL },

    /* Unwritten memory. */
    { "dot-product", "partial[tid] = i < n ? a[i] * b[i] : 0.0f;",
      "if (i < n) partial[tid] = a[i] * b[i];", "store 0 where", "return" },
    { "dot-product", "partial[tid] = i < n ? a[i] * b[i] : 0.0f;",
      "if (i >= n) return;\npartial[tid] = a[i] * b[i];", "Threads that return", "store 0" },
    { "dot-product", "cudaMemset(result, 0, sizeof(float));", "", "Clear it with cudaMemset",
      "store it with =" },
    { "dot-product", "__shared__ float", "float", "is not __shared__", NULL },
    { "transpose", "tile[tx][y]", "tile[y][tx]", "Zeros in the unwritten elements would not",
      "store 0" },

    /* Races. */
    { "dot-product", "__syncthreads(); /* nobody", "/* nobody", "A __syncthreads() before line 21,",
      "iteration" },
    { "dot-product", "__syncthreads(); /* the next", "/* the next", "at the end of the loop's body",
      "lockstep" },
    { "dot-product", "atomicAdd(result, partial[0])", "*result = partial[0]", "use atomicAdd",
      NULL },
    { "gemm-naive", "float sum = 0.0f;", "__shared__ float sum;\nsum = 0.0f;",
      "one sum for the whole block", "__syncthreads" },

    /* Wrong values. */
    { "gemm-naive", "sum += " NAIVE_SUM, "sum = " NAIVE_SUM, "with +=", NULL },
    { "gemm-naive", "int k = 0", "int k = 1", "first product", "+=" },
    { "dot-product", "if (tid == 0)", "", "threads in a block", NULL },
    { "vector-add", "a[i] + b[i]", "a[i] * b[i]", NULL, NULL },

    /* Goals. */
    { "transpose", "#define PAD 1", "#define PAD 0", "Pad each row", NULL },
    { "transpose", "#define PAD 1", "#define PAD 2", "meet in a bank", "Pad each row" },
};

static Report *report_on_slip(const char *id, const char *right, const char *wrong)
{
    g_autoptr(Lab) lab = lab_from_course(id);
    g_autoptr(GString) source = g_string_new(lab->solution);
    ck_assert_msg(g_string_replace(source, right, wrong, 0) > 0, "%s lacks %s", id, right);
    Report *report = checked(lab, source->str, (CheckOptions){ .grading = true });
    ck_assert_int_ne(report->verdict, VERDICT_PASS);
    return report;
}

START_TEST(a_slip_gets_advice_that_is_true_of_it)
{
    g_autoptr(Report) report = report_on_slip(slips[_i].lab, slips[_i].right, slips[_i].wrong);
    const Finding *first = report->findings->pdata[0];
    const char *advice = first->advice ? first->advice : "";
    ck_assert_msg(slips[_i].says ? strstr(advice, slips[_i].says) != NULL : !*advice, "%s: %s\n%s",
                  slips[_i].wrong, first->message, advice);
    ck_assert_msg(!slips[_i].lacks || !strstr(advice, slips[_i].lacks), "%s: %s", slips[_i].wrong,
                  advice);
}
END_TEST

START_TEST(an_unexplained_result_comes_with_its_inputs)
{
    g_autoptr(Report) report = report_on_slip("gemm-naive", "] * B[", "] + B[");
    const Finding *first = report->findings->pdata[0];
    ck_assert_ptr_null(first->advice);
    ck_assert_msg(
        g_regex_match_simple("should be .* Row 0 of A is [^,]+, [^,]+, [^,]+ Column 0 of B is",
                             first->message, 0, 0),
        "%s", first->message);
}
END_TEST

Suite *advice_suite(void)
{
    TCase *cases = tcase_create("advice");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, a_slip_gets_advice_that_is_true_of_it, 0, G_N_ELEMENTS(slips));
    tcase_add_test(cases, an_unexplained_result_comes_with_its_inputs);
    Suite *suite = suite_create("advice");
    suite_add_tcase(suite, cases);
    return suite;
}
