/* Runs the program on every row of the tables tests/cases/faults/AREA/cases.tsv. The columns are:
 *   file             a file beside the table
 *   command          run as `warptutor COMMAND FILE OPTIONS --json`
 *   verdict          the verdicts that are right; `fault` is any that blames the code's behaviour
 *   finding_on       some finding is on a line that holds this text
 *   must_not_advise  the first finding's advice lacks this text
 *   why              the reason, for the reader */
#include "tests/unit/suites.h"

#include "base/files.h"
#include "base/json.h"
#include "tests/unit/nvcc.h"
#include "tests/unit/scratch.h"

#include <glob.h>
#include <stdbool.h>
#include <string.h>

enum { FILE_NAME, COMMAND, VERDICTS, FINDING_ON, MUST_NOT_ADVISE, WHY, N_COLUMNS };

static const char *const faults[] = { "bad_launch",     "out_of_bounds",      "misaligned",
                                      "race",           "barrier_divergence", "uninitialised_read",
                                      "input_modified", "wrong_result",       NULL };

static char **read_lines(const char *path)
{
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
}

/* The rows of all the tables, each with its table's folder before its file's name. */
static GPtrArray *rows;

static void add_rows(const char *folder)
{
    g_autofree char *table = g_build_filename(folder, "cases.tsv", NULL);
    g_auto(GStrv) lines = read_lines(table);
    for (guint i = 1; i < g_strv_length(lines); i++)
        if (*lines[i])
            g_ptr_array_add(rows, g_strconcat(folder, "/", lines[i], NULL));
}

static cJSON *run_command(const char *command, const char *path)
{
    g_autofree char *program = program_path();
    const int verb = (int)strcspn(command, " ");
    g_autofree char *line =
        g_strdup_printf("'%s' %.*s '%s'%s%s --json", program, verb, command, path, command + verb,
                        g_str_has_prefix(command, "run") ? " --no-prediction" : "");
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    char *home = scratch_new();
    g_setenv("WARPTUTOR_HOME", home, TRUE);
    ck_assert(g_spawn_command_line_sync(line, &out, &err, NULL, NULL));
    scratch_remove(home);
    cJSON *report = json_parse(path, out, strlen(out), NULL);
    ck_assert_msg(report, "%s printed no report: %.1000s", line, err);
    return report;
}

static bool verdict_is_among(const char *verdict, const char *wanted)
{
    g_auto(GStrv) words = g_strsplit(wanted, " ", -1);
    const char *const *list = (const char *const *)words;
    return g_strv_contains(list, verdict) ||
           (g_strv_contains(list, "fault") && g_strv_contains(faults, verdict));
}

static bool has_finding_on(const cJSON *findings, const char *path, const char *text)
{
    g_auto(GStrv) lines = read_lines(path);
    const cJSON *finding = NULL;
    cJSON_ArrayForEach (finding, findings) {
        const guint line = (guint)json_number(finding, "line", 0);
        if (line >= 1 && line <= g_strv_length(lines) && strstr(lines[line - 1], text))
            return true;
    }
    return false;
}

START_TEST(a_row_gets_its_outcome)
{
    g_auto(GStrv) row = g_strsplit(rows->pdata[_i], "\t", -1);
    ck_assert_msg(g_strv_length(row) == N_COLUMNS, "%s: a column is missing", row[FILE_NAME]);

    const char *path = row[FILE_NAME];
    g_autoptr(cJSON) report = run_command(row[COMMAND], path);
    const char *verdict = json_string(report, "verdict");
    const cJSON *findings = json_member(report, "findings");
    g_autofree char *shown = json_format(findings);
    ck_assert_msg(verdict && verdict_is_among(verdict, row[VERDICTS]), "%s: %s, not %s: %.1200s",
                  path, verdict, row[VERDICTS], shown);
    ck_assert_msg(!*row[FINDING_ON] || has_finding_on(findings, path, row[FINDING_ON]),
                  "%s: no finding is on '%s': %.1200s", path, row[FINDING_ON], shown);
    g_autofree char *text = file_read_text(path, G_MAXINT, NULL);
    assert_agrees_with_nvcc(text, g_strcmp0(verdict, "compile_error") == 0,
                            json_string(cJSON_GetArrayItem(findings, 0), "message"));
    const char *advice = json_string(cJSON_GetArrayItem(findings, 0), "advice");
    ck_assert_msg(!*row[MUST_NOT_ADVISE] || !advice || !strstr(advice, row[MUST_NOT_ADVISE]),
                  "%s: the advice says '%s': %s", path, row[MUST_NOT_ADVISE], advice);
}
END_TEST

/* Each table is a Check case named after its folder, so CK_RUN_CASE=AREA runs one. */
Suite *faults_suite(void)
{
    Suite *suite = suite_create("faults");
    rows = g_ptr_array_new();
    glob_t folders;
    glob("tests/cases/faults/*", 0, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        const int first = (int)rows->len;
        add_rows(folders.gl_pathv[i]);
        if ((int)rows->len == first) /* a folder without rows fails, as a row without columns */
            g_ptr_array_add(rows, g_strdup(folders.gl_pathv[i]));
        TCase *tests = tcase_create(g_intern_string(strrchr(folders.gl_pathv[i], '/') + 1));
        tcase_add_loop_test(tests, a_row_gets_its_outcome, first, (int)rows->len);
        suite_add_tcase(suite, tests);
    }
    globfree(&folders);
    return suite;
}
