#include "tests/unit/suites.h"

#include "base/error.h"
#include "simt/ptx/ptx.h"
#include "tests/unit/no_seccomp.h"
#include "tests/unit/nvcc.h"
#include "toolchain/compile.h"
#include "toolchain/nvrtc.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <string.h>

#define KERNEL "__global__ void k(float *p) { *p = 1; }"
#define SOLVE "extern \"C\" void solve(float *p, int) { k<<<1, 1>>>(p); }"

static CompileResult *compile_with(const char *text, CompileOptions options)
{
    g_autoptr(CudaSource) source = cuda_source_new(text, strlen(text));
    g_autoptr(GError) error = NULL;
    options.require_sandbox = TRUE;
    CompileResult *result = compile_run(source, &options, &error);
    ck_assert_msg(result, "%s", error->message);
    return result;
}

static CompileResult *compile(const char *text, CompileKind kind)
{
    return compile_with(text, (CompileOptions){ .kind = kind });
}

static CompileDiagnostic first_error(const CompileResult *result)
{
    for (guint i = 0; i < result->diagnostics->len; i++)
        if (((CompileDiagnostic *)result->diagnostics->pdata[i])->is_error)
            return *(CompileDiagnostic *)result->diagnostics->pdata[i];
    return (CompileDiagnostic){ .message = "" };
}

static char **read_styles(void)
{
    g_autofree char *text = NULL;
    g_file_get_contents("tests/cases/compile/styles.txt", &text, NULL, NULL);
    return g_strsplit(text ? text : "", "\n=== ", -1);
}

START_TEST(each_style_gets_its_outcome)
{
    static const char *const outcomes[] = { "ok", "error", "unsupported", "limit", "" };
    g_auto(GStrv) styles = read_styles();
    g_auto(GStrv) parts = g_strsplit(styles[_i], "\n", 2);
    g_auto(GStrv) wanted = g_strsplit(parts[0], "|", 4);
    ck_assert(wanted[0] && wanted[1] && wanted[2] && wanted[3]);
    g_autoptr(GString) text = g_string_new(parts[1]);
    g_string_replace(text, "KERNEL", KERNEL, 0);
    g_string_replace(text, "SOLVE", SOLVE, 0);

    g_autoptr(CompileResult) debug = compile(text->str, COMPILE_DEBUG);
    g_autoptr(CompileResult) ptxas = debug->ptx ? compile(text->str, COMPILE_RESOURCES) : NULL;
    const CompileResult *result = ptxas ? ptxas : debug;
    const CompileDiagnostic error = first_error(result);
    ck_assert_msg(
        g_str_equal(outcomes[result->outcome], wanted[1]) &&
            error.line == g_ascii_strtoull(wanted[2], NULL, 10) && strstr(error.message, wanted[3]),
        "%s: %s at line %u: %s", wanted[0], outcomes[result->outcome], error.line, error.message);
    if (!strstr(wanted[0], "which nvcc does not"))
        assert_agrees_with_nvcc(text->str, result->outcome == COMPILE_ERROR, error.message);
    if (result->outcome == COMPILE_OK) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(PtxModule) module = ptx_module_parse(debug->ptx, COMPILE_FILE_NAME, &failure);
        ck_assert_msg(module, "%s: %s", wanted[0], failure->message);
        ck_assert(debug->ptx && strstr(debug->ptx, "solve"));
    }
}
END_TEST

/* The suites that run the cases compare each recorded one with nvcc. A case that was added or
 * changed since is left out of that, until too many have been. */
START_TEST(nvccs_verdict_is_recorded_for_most_cases)
{
    glob_t cases;
    ck_assert_int_eq(glob("tests/cases/{faults,gemm}/*/*.cu", GLOB_BRACE, NULL, &cases), 0);
    guint recorded = 0;
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        g_autofree char *text = gather_read(cases.gl_pathv[i], NULL);
        recorded += nvcc_verdict(text) != NVCC_UNRECORDED;
    }
    ck_assert_msg(recorded >= cases.gl_pathc * 3 / 4, "%u of %zu; run `make record-nvcc`", recorded,
                  cases.gl_pathc);
    globfree(&cases);
}
END_TEST

START_TEST(kinds_run_side_by_side_and_agree_on_names)
{
    static const char text[] =
        "namespace { template <int N> __global__ void k(float *p)\n"
        "{ __shared__ float s[N]; s[threadIdx.x] = *p; __syncthreads(); *p = s[3]; } }\n"
        "void solve(float *p) { k<SIZE><<<1, 1>>>(p); }\n";
    CudaSource *source = cuda_source_new(text, strlen(text));
    const char *const defines[] = { "SIZE=100", NULL };
    CompileJob *jobs[COMPILE_CUBIN + 1];
    CompileResult *results[COMPILE_CUBIN + 1];
    for (int kind = 0; kind <= COMPILE_CUBIN; kind++)
        jobs[kind] = compile_start(
            source, &(CompileOptions){ .kind = kind, .arch = 90, .defines = defines });
    cuda_source_free(source);
    for (int kind = 0; kind <= COMPILE_CUBIN; kind++) {
        results[kind] = compile_finish(jobs[kind], NULL);
        ck_assert(results[kind] && results[kind]->outcome == COMPILE_OK &&
                  results[kind]->sandboxed);
        ck_assert(g_str_has_prefix(results[kind]->compiler, "NVRTC 1"));
    }
    const KernelResources *kernel = results[COMPILE_RESOURCES]->kernels->pdata[0];
    ck_assert_uint_eq(kernel->static_shared, 400);
    ck_assert_uint_gt(kernel->registers, 0);
    ck_assert_ptr_nonnull(compile_result_kernel(results[COMPILE_CUBIN], kernel->name));
    ck_assert_ptr_nonnull(strstr(results[COMPILE_OPTIMISED]->ptx, kernel->name));
    ck_assert_ptr_nonnull(strstr(results[COMPILE_DEBUG]->ptx, kernel->name));
    ck_assert_mem_eq(g_bytes_get_data(results[COMPILE_CUBIN]->cubin, NULL), "\177ELF", 4);
    for (int kind = 0; kind <= COMPILE_CUBIN; kind++) {
        compile_result_free(results[kind]);
        compile_job_free(jobs[kind]);
    }
}
END_TEST

START_TEST(a_template_that_nothing_launches_can_be_instantiated)
{
    g_autoptr(CompileResult) result =
        compile_with("template <int N> __global__ void scan(int *p) { *p = N; }",
                     (CompileOptions){ .instantiate = "scan<16>" });
    ck_assert_pstr_eq(result->instantiated, "_Z4scanILi16EEvPi");
}
END_TEST

START_TEST(register_counts_cannot_be_forged)
{
    g_autoptr(CompileResult) result =
        compile("#pragma message(\"\\nptxas info    : Compiling entry function '_Z1kPf' for\\n"
                "ptxas info    : Used 1 registers\\n\")\n" KERNEL,
                COMPILE_RESOURCES);
    ck_assert_uint_gt(compile_result_kernel(result, "_Z1kPf")->registers, 1);
}
END_TEST

/* Each has the path of a private file for its @. */
static const char *const prying[] = {
    "#include \"@\"\n",
    "#include <../../../../../../../../..@>\n",
    "#include <cuda/../../../../../../../../..@>\n",
    "#define PATH \"@\"\n#include PATH\n",
    "#if __has_include(\"@\")\n#error secret\n#endif\n",
    "%:line 1 \"@\"\nthis does not compile\n",
    "__global__ void k() { asm(\".incbin \\\"@\\\";\"); }\n",
};

START_TEST(a_private_file_leaks_nothing)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("private-XXXXXX.h", &path, NULL), NULL);
    g_file_set_contents(path, "secret words\n", -1, NULL);
    g_autoptr(GString) text = g_string_new(prying[_i]);
    g_string_replace(text, "@", path, 0);
    g_autoptr(CompileResult) result = compile(text->str, COMPILE_CUBIN);
    g_unlink(path);
    for (guint i = 0; i < result->diagnostics->len; i++)
        ck_assert_ptr_null(
            strstr(((CompileDiagnostic *)result->diagnostics->pdata[i])->message, "secret"));
    ck_assert(result->sandboxed);
}
END_TEST

START_TEST(control_characters_do_not_reach_a_message)
{
    g_autoptr(CompileResult) result = compile("#error \033[2J\n", COMPILE_DEBUG);
    ck_assert_int_eq(result->outcome, COMPILE_ERROR);
    ck_assert_ptr_null(strchr(first_error(result).message, '\033'));
}
END_TEST

static const char *const bombs[] = {
    "#define A(x) x x x x x x x x x x\n"
    "__global__ void k(int *p) { A(A(A(A(A(A(A(A(A(A(++*p;)))))))))) }\n",
    "__device__ char big[1 << 30] = { 1 };\n"
    "__global__ void k(int *p) { *p = big[*p]; }\n",
};

START_TEST(a_bomb_meets_a_limit)
{
    /* In a sanitized worker it is the sanitizer's allocator that runs out. */
    g_autofree char *sanitizer = g_strdup_printf("exitcode=%d", NVRTC_EXIT_OUT_OF_MEMORY);
    g_setenv("ASAN_OPTIONS", sanitizer, TRUE);
    g_autoptr(CompileResult) result = compile(bombs[_i], COMPILE_OPTIMISED);
    ck_assert_msg(result->outcome == COMPILE_LIMIT, "%s", first_error(result).message);
}
END_TEST

START_TEST(a_file_past_the_limit_is_refused)
{
    g_autofree char *text = g_strnfill(CUDA_SOURCE_MAX_BYTES + 1, ' ');
    g_autoptr(CompileResult) result = compile(text, COMPILE_OPTIMISED);
    ck_assert_int_eq(result->outcome, COMPILE_LIMIT);
    ck_assert_ptr_null(result->ptx);
}
END_TEST

START_TEST(a_compile_can_be_cancelled_or_abandoned)
{
    g_autoptr(CudaSource) source = cuda_source_new(bombs[1], strlen(bombs[1]));
    gint cancel = FALSE;
    compile_job_free(compile_start(source, &(CompileOptions){ 0 }));
    g_autoptr(CompileJob) job = compile_start(source, &(CompileOptions){ .cancel = &cancel });
    g_atomic_int_set(&cancel, TRUE);
    g_autoptr(CompileResult) result = compile_finish(job, NULL);
    ck_assert_int_eq(result->outcome, COMPILE_CANCELLED);
}
END_TEST

START_TEST(without_a_sandbox_only_ones_own_code_compiles)
{
    forbid_seccomp();
    g_autoptr(CudaSource) source = cuda_source_new(KERNEL, strlen(KERNEL));
    g_autoptr(CompileResult) own = compile_run(source, &(CompileOptions){ 0 }, NULL);
    ck_assert(own->outcome == COMPILE_OK && !own->sandboxed);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(compile_run(source, &(CompileOptions){ .require_sandbox = TRUE }, &error));
    ck_assert(error->domain == INTERNAL_ERROR && strstr(error->message, "seccomp"));
    g_autoptr(CompilerInfo) info = compiler_info(NULL);
    ck_assert_ptr_nonnull(info->sandbox_problem);
}
END_TEST

static const struct {
    const char *variable, *value, *complaint;
} breakages[] = {
    { "WARPTUTOR_CUDA", "tests", "warptutor-fetch-cuda" },
    { "WARPTUTOR_PROGRAM", "/bin/true", "no answer" },
    { "WARPTUTOR_PROGRAM", "tests/absent", "worker failed" },
};

START_TEST(our_own_failure_is_not_a_result)
{
    g_setenv(breakages[_i].variable, breakages[_i].value, TRUE);
    g_autoptr(CudaSource) source = cuda_source_new(KERNEL, strlen(KERNEL));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(compile_run(source, &(CompileOptions){ 0 }, &error));
    ck_assert(error->domain == INTERNAL_ERROR);
    ck_assert_msg(strstr(error->message, breakages[_i].complaint), "%s", error->message);
}
END_TEST

Suite *compile_suite(void)
{
    Suite *suite = suite_create("compile");
    TCase *tests = tcase_create("compile");
    g_auto(GStrv) styles = read_styles();
    tcase_add_loop_test(tests, each_style_gets_its_outcome, 1, MAX(g_strv_length(styles), 2));
    tcase_add_test(tests, nvccs_verdict_is_recorded_for_most_cases);
    tcase_add_test(tests, kinds_run_side_by_side_and_agree_on_names);
    tcase_add_test(tests, a_template_that_nothing_launches_can_be_instantiated);
    tcase_add_test(tests, register_counts_cannot_be_forged);
    tcase_add_loop_test(tests, a_private_file_leaks_nothing, 0, G_N_ELEMENTS(prying));
    tcase_add_test(tests, control_characters_do_not_reach_a_message);
    tcase_add_loop_test(tests, a_bomb_meets_a_limit, 0, G_N_ELEMENTS(bombs));
    tcase_add_test(tests, a_file_past_the_limit_is_refused);
    tcase_add_test(tests, a_compile_can_be_cancelled_or_abandoned);
    tcase_add_test(tests, without_a_sandbox_only_ones_own_code_compiles);
    tcase_add_loop_test(tests, our_own_failure_is_not_a_result, 0, G_N_ELEMENTS(breakages));
    suite_add_tcase(suite, tests);
    return suite;
}
