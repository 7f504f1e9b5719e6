/* The runtime against what an H100 returned for each case of tests/cases/runtime/calls.cu. */
#include "tests/unit/suites.h"

#include "grader/lab/spec/device.h"
#include "tests/unit/kernel_run.h"
#include "toolchain/compile.h"

#include <stdio.h>
#include <string.h>

enum { N = 64 };

static char **read_lines(const char *path, char **text)
{
    ck_assert(g_file_get_contents(path, text, NULL, NULL));
    return g_strsplit(*text, "\n", -1);
}

static bool has_finding_on(const GPtrArray *findings, uint32_t line)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_autofree char *words = g_strdup_printf("On line %u,", line);
        if (finding->line == line || g_str_has_prefix(finding->message, words))
            return true;
    }
    return false;
}

/* Appends what is wrong with the case on this line, if anything. */
static void check_case(SimtProgram *program, uint64_t which, uint32_t line, const char *text,
                       const char *recorded, GString *failures)
{
    char name[80], verdict[32], result[32];
    ck_assert_int_eq(sscanf(text, " CASE(%79[^,], %31[^)])", name, verdict), 2);
    ck_assert_msg(recorded && g_str_has_prefix(recorded, name) && recorded[strlen(name)] == '\t',
                  "%s is not recorded", name);
    g_strlcpy(result, recorded + strlen(name) + 1, sizeof result);

    SimtOptions options = device_run_options(device_find("h100", NULL));
    options.max_instructions = 1000000;
    KernelRun run = { .runtime = runtime_new(program, &options) };
    run.run = runtime_device(run.runtime);
    const int32_t zeros[N] = { 0 };
    const SimtBuffer d = { .name = "d",
                           .role = SIMT_INOUT,
                           .size = sizeof zeros,
                           .element_size = sizeof *zeros,
                           .contents = zeros };
    const uint64_t arguments[] = { simt_run_add_buffer(run.run, &d), which };
    runtime_run_launcher(run.runtime, simt_program_find(program, "solve"), arguments);

    const GPtrArray *findings = simt_run_findings(run.run);
    const char *got = verdict_name(findings_verdict(findings));
    const bool is_marked = g_str_has_suffix(text, "// !");
    /* The interpreter does work at once, so it never sees a stale value; it reports the race. */
    const bool agrees = g_str_equal(result, "-1") ? g_str_equal(got, "race")
                        : g_str_equal(result, "crash")
                            ? !simt_run_finished(run.run) && !*simt_run_output(run.run)
                            : g_str_equal(result, simt_run_output(run.run));
    if (!agrees || !g_str_equal(got, verdict) || is_marked != has_finding_on(findings, line)) {
        g_autofree char *list = kernel_run_findings(&run);
        g_string_append_printf(failures, "%s (line %u): the H100 gave %s, and we give '%s'; %s\n%s",
                               name, line, result, simt_run_output(run.run), got, list);
    }
    kernel_run_clear(&run);
}

START_TEST(calls_return_what_the_gpu_returned)
{
    g_autofree char *source = NULL;
    g_autofree char *table = NULL;
    g_auto(GStrv) lines = read_lines("tests/cases/runtime/calls.cu", &source);
    g_auto(GStrv) recorded = read_lines("tests/cases/runtime/h100.tsv", &table);
    g_autofree char *ptx = kernel_compile(source, true);
    g_autoptr(SimtProgram) program = simt_program_load(ptx, COMPILE_FILE_NAME, NULL);
    ck_assert_ptr_nonnull(program);
    g_autoptr(GString) failures = g_string_new(NULL);
    uint32_t which = 0;
    for (uint32_t i = 0; lines[i]; i++) {
        if (g_str_has_prefix(lines[i], "    CASE(")) {
            check_case(program, which, i + 1, lines[i], recorded[which], failures);
            which++;
        }
    }
    ck_assert_uint_eq(which, g_strv_length(recorded) - 1);
    ck_assert_msg(failures->len == 0, "%.3500s", failures->str);
}
END_TEST

#define TWICE                              \
    KERNEL "out[t] = 2 * in[t]; }\n" SOLVE \
           "int *d, *e; cudaMalloc(&d, 1024); cudaMalloc(&e, 1024); "
#define UPLOAD "cudaMemcpy(d, in, 1024, cudaMemcpyHostToDevice); k<<<1, 256>>>(e, d); "

/* `says` is NULL where the program is right, and must leave out[i] = 2 * i. */
static const struct {
    RuntimeMemory memory;
    const char *source, *says;
} buffers[] = {
    { RUNTIME_PAGEABLE, TWICE UPLOAD "cudaMemcpy(out, e, 1024, cudaMemcpyDeviceToHost); }", NULL },
    { RUNTIME_PAGEABLE, TWICE "k<<<1, 256>>>(e, in); }", "a pointer to in, which is the host's" },
    { RUNTIME_PAGEABLE, TWICE UPLOAD "cudaMemcpy(out, e, 1024, cudaMemcpyHostToDevice); }",
      "its destination, out, is the host's memory" },
    { RUNTIME_PAGEABLE, TWICE "cudaMemcpy((int *)in, d, 1024, cudaMemcpyDeviceToHost); }",
      "input_modified" },
    { RUNTIME_PAGEABLE, TWICE "((int *)in)[3] = 1; }",
      "in is an input, but the launcher writes in[3]" },
    { RUNTIME_PAGEABLE, TWICE "free(out); }", "no allocation here returned" },
    { RUNTIME_PINNED, TWICE UPLOAD "cudaMemcpyAsync(out, e, 1024, cudaMemcpyDeviceToHost); }",
      NULL },
    { RUNTIME_PINNED,
      TWICE UPLOAD "cudaMemcpyAsync(out, e, 1024, cudaMemcpyDeviceToHost); out[0] = 0; }",
      "the launcher writes out[0] while the copy" },
    { RUNTIME_PINNED, TWICE "cudaFreeHost(out); }", "no allocation here returned" },
    { RUNTIME_MANAGED, TWICE "k<<<1, 256>>>(out, in); }", NULL },
    { RUNTIME_MANAGED, TWICE "k<<<1, 256>>>(out, in); out[7] = 14; }",
      "the launcher writes out[7] while the launch" },
    { RUNTIME_MANAGED,
      TWICE "k<<<1, 256>>>(out, in); cudaDeviceSynchronize(); out[7] = 2 * in[7]; }", NULL },
    { RUNTIME_MANAGED, TWICE "k<<<1, 256>>>((int *)in, in); }", "input_modified" },
};

START_TEST(a_buffer_follows_the_rules_of_its_memory)
{
    g_auto(KernelRun) run =
        kernel_run_with(buffers[_i].source, (KernelArrays){ .memory = buffers[_i].memory }, NULL);
    g_autofree char *findings = kernel_run_findings(&run);
    if (buffers[_i].says) {
        ck_assert_msg(strstr(findings, buffers[_i].says), "got: %s", findings);
        return;
    }
    ck_assert_str_eq(findings, "");
    for (int32_t i = 0; i < KERNEL_RUN_INTS; i++)
        ck_assert_int_eq(kernel_run_output(&run, (uint32_t)i), 2 * i);
}
END_TEST

START_TEST(a_dry_run_refuses_a_host_buffer)
{
    SimtOptions options = kernel_run_options();
    options.is_dry = true;
    g_auto(KernelRun) run = kernel_run_with(SOLVE "out[0] = in[0]; }",
                                            (KernelArrays){ .memory = RUNTIME_PAGEABLE }, &options);
    ck_assert_int_eq(findings_verdict(simt_run_findings(run.run)), VERDICT_UNSUPPORTED);
}
END_TEST

START_TEST(an_allowed_race_is_decided_by_the_schedule)
{
    const char *source =
        KERNEL "if (t == 0) out[0] = blockIdx.x; }\n" SOLVE "k<<<4, 32>>>(out, in); }";
    SimtOptions options = kernel_run_options();
    options.threads = (uint32_t)_i;
    g_auto(KernelRun) refused = kernel_run_with(source, (KernelArrays){ 0 }, &options);
    ck_assert_int_eq(findings_verdict(simt_run_findings(refused.run)), VERDICT_RACE);

    const KernelArrays racy = { .allows_races = true };
    g_auto(KernelRun) in_order = kernel_run_with(source, racy, &options);
    ck_assert_uint_eq(simt_run_findings(in_order.run)->len, 0);
    ck_assert(simt_run_may_vary(in_order.run));
    ck_assert_int_eq(kernel_run_output(&in_order, 0), 3);
    options.schedule = SCHEDULE_REVERSED;
    g_auto(KernelRun) reversed = kernel_run_with(source, racy, &options);
    ck_assert_int_eq(kernel_run_output(&reversed, 0), 0);
}
END_TEST

START_TEST(only_the_buffer_that_allows_races_may_have_them)
{
    const KernelArrays racy = { .allows_races = true };
    g_auto(KernelRun) calm = kernel_run_with(TWICE "k<<<1, 256>>>(out, in); }", racy, NULL);
    ck_assert(!simt_run_may_vary(calm.run));
    g_auto(KernelRun) other = kernel_run_with(
        KERNEL "out[0] = t; }\n" SOLVE "int *d; cudaMalloc(&d, 4); k<<<1, 64>>>(d, in); }", racy,
        NULL);
    ck_assert_int_eq(findings_verdict(simt_run_findings(other.run)), VERDICT_RACE);
}
END_TEST

Suite *runtime_suite(void)
{
    Suite *suite = suite_create("runtime");
    TCase *tests = tcase_create("runtime");
    tcase_add_test(tests, calls_return_what_the_gpu_returned);
    tcase_add_loop_test(tests, a_buffer_follows_the_rules_of_its_memory, 0, G_N_ELEMENTS(buffers));
    tcase_add_test(tests, a_dry_run_refuses_a_host_buffer);
    tcase_add_loop_test(tests, an_allowed_race_is_decided_by_the_schedule, 1, 3);
    tcase_add_test(tests, only_the_buffer_that_allows_races_may_have_them);
    suite_add_tcase(suite, tests);
    return suite;
}
