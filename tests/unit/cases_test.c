/* Every file under tests/cases/gemm gets its verdict from a grader, and the H100's counters.
 * So does every one under tests/cases/labs, in the lab that it is named after. Each also runs
 * the same on several threads as on one. */
#include "tests/unit/suites.h"

#include "grader/lab/problem/problem.h"
#include "simt/run.h"
#include "tests/unit/kernel_run.h"
#include "tests/unit/lab_helpers.h"
#include "toolchain/compile.h"
#include "toolchain/gather.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#define CASES "tests/cases/gemm/"

/* How many there are; and the nth's path, for the caller to free, if `path` is not NULL. */
static int find_cases(int n, char **path)
{
    glob_t found;
    glob(CASES "*/*.cu", 0, NULL, &found);
    glob("tests/cases/labs/*.cu", GLOB_APPEND, NULL, &found);
    const int count = (int)found.gl_pathc;
    if (path)
        *path = g_strdup(found.gl_pathv[n]);
    globfree(&found);
    return count;
}

static Lab *lab_of(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    g_autofree char *id = g_strndup(name, strcspn(name, "."));
    return g_str_has_prefix(path, CASES) ? lab_new_gemm() : lab_from_course(id);
}

START_TEST(a_case_gets_its_verdict)
{
    g_autofree char *path = NULL;
    find_cases(_i, &path);
    g_autofree char *source = gather_read(path, NULL);
    char wanted[32] = "pass";
    if (!strstr(path, "/right/"))
        ck_assert_msg(sscanf(source, "// expect: %31s", wanted) == 1, "%s has no verdict", path);
    g_autoptr(Lab) lab = lab_of(path);
    g_autoptr(Report) report =
        checked(lab, source, (CheckOptions){ .seed = 1 + _i % 3, .grading = true, .threads = 1 });
    g_autofree char *text =
        report_text(report, &(ReportView){ .file_name = path, .source = source });
    ck_assert_msg(g_str_equal(verdict_name(report->verdict), wanted), "wanted %s: %.1500s", wanted,
                  text);
}
END_TEST

/* All that a run leaves behind: findings, printed text, counters by line, and a digest of each
 * buffer. `n_started` gets the threads that it started. */
static char *outcome(const Problem *problem, SimtProgram *program, uint32_t threads,
                     uint32_t *n_started)
{
    SimtOptions options = kernel_run_options();
    options.threads = threads;
    options.max_instructions = 400000;
    uint64_t values[LAB_MAX_PARAMETERS];
    g_autoptr(Runtime) runtime =
        problem_run(problem, program, simt_program_find(program, "solve"), &options, values);
    const SimtRun *run = runtime_device(runtime);
    GString *text = g_string_new(simt_run_output(run));
    for (guint i = 0; i < run->findings->len; i++) {
        const Finding *finding = run->findings->pdata[i];
        g_string_append_printf(text, "%u: %s\n", finding->line, finding->message);
    }
    for (guint line = 0; line < run->lines->len; line++) {
        const SimtCounters *counters = &g_array_index(run->lines, SimtCounters, line);
#define APPEND(name) g_string_append_printf(text, " %" G_GUINT64_FORMAT, counters->name);
        SIMT_COUNTERS(APPEND)
    }
    const ProblemArgument *buffer = NULL;
    for (uint32_t n = 0; (buffer = problem_buffer(problem, n)); n++) {
        const guchar *bytes = simt_run_contents(run, values[buffer - problem->arguments]);
        g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, buffer->size);
        g_string_append(text, digest);
    }
    *n_started = run->n_threads_started;
    return g_string_free(text, FALSE);
}

/* True if the case did run on several threads. One that does not compile, or that needs the serial
 * pass from its first block on, cannot. */
static bool agrees_on_several_threads(const char *path)
{
    g_autofree char *text = gather_read(path, NULL);
    g_autoptr(CudaSource) source = cuda_source_new(text, strlen(text));
    g_autoptr(CompileResult) compiled =
        compile_run(source, &(CompileOptions){ .kind = COMPILE_OPTIMISED }, NULL);
    ck_assert_ptr_nonnull(compiled);
    g_autoptr(SimtProgram) program =
        compiled->ptx ? simt_program_load(compiled->ptx, COMPILE_FILE_NAME, NULL) : NULL;
    const SimtFunction *solve = program ? simt_program_find(program, "solve") : NULL;
    if (!solve || solve->n_parameters > LAB_MAX_PARAMETERS)
        return false;
    g_autoptr(Lab) lab = lab_of(path);
    Shape shape = g_array_index(lab->large_shapes, Shape, 0);
    if (g_str_has_prefix(path, CASES))
        ck_assert(lab_parse_shape(lab, "260x48x16", &shape, NULL));
    g_autoptr(Problem) problem = problem_new(lab, &shape, 1, PROBLEM_MAX_BYTES, NULL);
    uint32_t n_started = 0;
    g_autofree char *alone = outcome(problem, program, 1, &n_started);
    ck_assert_uint_eq(n_started, 0);
    g_autofree char *together = outcome(problem, program, 4, &n_started);
    ck_assert_msg(g_str_equal(alone, together), "%s:\n%.700s\n%.700s", path, alone, together);
    return n_started > 0;
}

enum { THREAD_BATCHES = 4 };

START_TEST(several_threads_give_what_one_does)
{
    int n_run = 0;
    int n_parallel = 0;
    for (int n = _i; n < find_cases(0, NULL); n += THREAD_BATCHES, n_run++) {
        g_autofree char *path = NULL;
        find_cases(n, &path);
        n_parallel += agrees_on_several_threads(path);
    }
    ck_assert_msg(n_parallel > n_run / 3, "only %d of %d used several threads", n_parallel, n_run);
}
END_TEST

static char **counter_rows(void)
{
    g_autofree char *text = NULL;
    g_file_get_contents(CASES "h100_counters.tsv", &text, NULL, NULL);
    return g_strsplit(text ? g_strchomp(text) : "", "\n", -1);
}

START_TEST(counters_equal_the_h100s)
{
    g_auto(GStrv) rows = counter_rows();
    g_auto(GStrv) names = g_strsplit(rows[0], "\t", -1);
    g_auto(GStrv) cells = g_strsplit(rows[_i], "\t", -1);
    g_autofree char *path = g_strconcat(CASES, cells[0], NULL);
    g_autofree char *source = gather_read(path, NULL);
    g_autoptr(Lab) lab = lab_new_gemm();
    Shape shape;
    ck_assert(lab_parse_shape(lab, cells[1], &shape, NULL));
    g_autoptr(Report) report = checked(
        lab, source, (CheckOptions){ .shape = &shape, .device = device_find("h100", NULL) });
    assert_verdict(report, VERDICT_PASS);
    for (guint i = 2; names[i]; i++) {
        if (g_str_equal(names[i], "registers") && !strstr(report->compiler, " 13.0"))
            continue; /* another compiler allocates differently */
        const double measured = report_measure(report, 0, names[i]);
        ck_assert_msg(measured == g_ascii_strtod(cells[i], NULL), "%s at %s: %s is %g, not %s",
                      cells[0], cells[1], names[i], measured, cells[i]);
    }
}
END_TEST

Suite *cases_suite(void)
{
    Suite *suite = suite_create("cases");
    TCase *tests = tcase_create("cases");
    g_auto(GStrv) rows = counter_rows();
    tcase_add_loop_test(tests, a_case_gets_its_verdict, 0, MAX(find_cases(0, NULL), 1));
    tcase_add_loop_test(tests, counters_equal_the_h100s, 1, MAX((int)g_strv_length(rows), 2));
    tcase_set_timeout(tests, 120);
    suite_add_tcase(suite, tests);
    TCase *threads = tcase_create("threads");
    tcase_add_loop_test(threads, several_threads_give_what_one_does, 0, THREAD_BATCHES);
    tcase_set_timeout(threads, 300);
    suite_add_tcase(suite, threads);
    return suite;
}
