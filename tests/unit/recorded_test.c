/* The interpreter against what a real GPU gave, under every instruction set. */
#include "tests/unit/suites.h"

#include "runtime/runtime.h"
#include "tests/unit/recorded/recording.h"

/* Every program is recorded; WARPTUTOR_ALL_PROGRAMS=1 runs them all. */
enum { USUAL_PROGRAMS = 16 };

static void check_run(const char *recording, const GpuCase *gpu_case, const char *ptx,
                      const char *isa)
{
    g_setenv("WARPTUTOR_ISA", isa, TRUE);
    g_autoptr(GError) error = NULL;
    g_autoptr(SimtProgram) program = simt_program_load(ptx, "kernel.cu", &error);
    ck_assert_msg(program, "%s: %s", gpu_case->name, error->message);
    const SimtOptions options = {
        .device = { .name = "test",
                    .max_threads_per_block = 1024,
                    .shared_per_block = 49152,
                    .shared_per_block_optin = 49152 },
        .max_instructions = 100000000,
        .max_memory = 1 << 28,
        .threads = 1,
    };
    g_autoptr(Runtime) runtime = runtime_new(program, &options);
    SimtRun *run = runtime_device(runtime);
    g_autofree void *zeros = g_malloc0(gpu_case->output_size);
    const SimtBuffer input = { "in", SIMT_INPUT, gpu_case->input->len,
                               4,    0,          .contents = gpu_case->input->data };
    const SimtBuffer output = { "out", SIMT_INOUT, gpu_case->output_size, 4, 0, .contents = zeros };
    const uint64_t in = simt_run_add_buffer(run, &input), out = simt_run_add_buffer(run, &output);
    runtime_run_kernel(runtime, simt_program_find(program, "check"),
                       (Dim3){ gpu_case->blocks, 1, 1 }, (Dim3){ gpu_case->threads, 1, 1 }, 0,
                       (const void *[]){ &in, &out });

    const GPtrArray *findings = simt_run_findings(run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        ck_assert_msg(finding->severity != SEVERITY_ERROR, "%s (%s), line %u: %s", gpu_case->name,
                      isa, finding->line, finding->message);
    }
    g_autofree char *difference =
        recording_compare(recording, gpu_case, simt_run_contents(run, out));
    ck_assert_msg(!difference, "%s (%s): %s", gpu_case->name, isa, difference);
}

static void check_cases(const GPtrArray *cases)
{
    g_autofree char *recording = NULL;
    ck_assert(g_file_get_contents(RECORDING_PATH, &recording, NULL, NULL));
    ck_assert_uint_gt(cases->len, 0);
    for (guint i = 0; i < cases->len; i++) {
        const GpuCase *gpu_case = cases->pdata[i];
        g_autoptr(GError) error = NULL;
        g_autofree char *ptx = gpu_case_ptx(gpu_case, &error);
        ck_assert_msg(ptx, "%s: %s", gpu_case->name, error->message);
        check_run(recording, gpu_case, ptx, "portable");
        check_run(recording, gpu_case, ptx, "avx2");
        check_run(recording, gpu_case, ptx, "widest");
    }
}

START_TEST(instructions_give_what_the_gpu_gave)
{
    g_autoptr(GPtrArray) cases = gpu_cases_new();
    instruction_cases(cases, (guint)_i);
    check_cases(cases);
}
END_TEST

START_TEST(matrix_cores_give_what_the_gpu_gave)
{
    g_autoptr(GPtrArray) cases = gpu_cases_new();
    matrix_cases(cases);
    check_cases(cases);
}
END_TEST

START_TEST(library_functions_give_what_the_gpu_gave)
{
    g_autoptr(GPtrArray) cases = gpu_cases_new();
    library_cases(cases);
    check_cases(cases);
}
END_TEST

START_TEST(programs_give_what_the_gpu_gave)
{
    g_autoptr(GPtrArray) cases = gpu_cases_new();
    program_cases(cases, (guint)_i);
    check_cases(cases);
}
END_TEST

Suite *recorded_suite(void)
{
    Suite *suite = suite_create("recorded");
    TCase *tests = tcase_create("recorded");
    tcase_add_loop_test(tests, instructions_give_what_the_gpu_gave, 0, (int)instruction_parts());
    tcase_add_test(tests, matrix_cores_give_what_the_gpu_gave);
    tcase_add_test(tests, library_functions_give_what_the_gpu_gave);
    tcase_add_loop_test(tests, programs_give_what_the_gpu_gave, 0,
                        g_getenv("WARPTUTOR_ALL_PROGRAMS") ? PROGRAM_PARTS : USUAL_PROGRAMS);
    suite_add_tcase(suite, tests);
    return suite;
}
