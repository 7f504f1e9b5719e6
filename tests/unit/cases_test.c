/* Every file under tests/cases/gemm gets its verdict from a grader, and the H100's counters.
 * So does every one under tests/cases/labs, in the lab that it is named after. */
#include "tests/unit/suites.h"

#include "tests/unit/lab_helpers.h"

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

START_TEST(a_case_gets_its_verdict)
{
    g_autofree char *path = NULL;
    find_cases(_i, &path);
    g_autofree char *source = check_read_source(path, NULL);
    char wanted[32] = "pass";
    if (!strstr(path, "/right/"))
        ck_assert_msg(sscanf(source, "// expect: %31s", wanted) == 1, "%s has no verdict", path);
    const char *name = strrchr(path, '/') + 1;
    g_autofree char *id = g_strndup(name, strcspn(name, "."));
    g_autoptr(Lab) lab = g_str_has_prefix(path, CASES) ? lab_new_gemm() : lab_from_course(id);
    g_autoptr(Report) report =
        checked(lab, source, (CheckOptions){ .seed = 1 + _i % 3, .grading = true, .threads = 1 });
    g_autofree char *text =
        report_text(report, &(ReportView){ .file_name = path, .source = source });
    ck_assert_msg(g_str_equal(verdict_name(report->verdict), wanted), "wanted %s: %.1500s", wanted,
                  text);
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
    g_autofree char *source = check_read_source(path, NULL);
    g_autoptr(Lab) lab = lab_new_gemm();
    Shape shape;
    ck_assert(lab_parse_shape(lab, cells[1], &shape, NULL));
    g_autoptr(Report) report =
        checked(lab, source, (CheckOptions){ .shape = &shape, .device = "h100" });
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
    return suite;
}
