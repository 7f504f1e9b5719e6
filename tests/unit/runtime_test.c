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

Suite *runtime_suite(void)
{
    Suite *suite = suite_create("runtime");
    TCase *tests = tcase_create("runtime");
    tcase_add_test(tests, calls_return_what_the_gpu_returned);
    suite_add_tcase(suite, tests);
    return suite;
}
