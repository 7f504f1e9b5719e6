#include "tests/unit/lab_helpers.h"
#include "tests/unit/nvcc.h"

#include <check.h>
#include <string.h>

cJSON *json_from_quotes(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    g_autoptr(GError) error = NULL;
    cJSON *json = json_parse("test", quoted, strlen(quoted), &error);
    ck_assert_msg(json, "%s", error->message);
    return json;
}

static Lab *parsed(const char *id, const cJSON *json)
{
    g_autoptr(GError) error = NULL;
    Lab *lab = lab_parse(id, 10, json, ".", &error);
    ck_assert_msg(lab, "%s", error->message);
    return lab;
}

Lab *lab_from_quotes(const char *text)
{
    g_autoptr(cJSON) json = json_from_quotes(text);
    return parsed("test", json);
}

Lab *lab_from_course(const char *id)
{
    g_autofree char *path = g_strdup_printf("exercises/%s.json", id);
    g_autoptr(cJSON) json = json_load(path, NULL);
    return parsed(id, json_member(json, "lab"));
}

Report *checked(const Lab *lab, const char *source, CheckOptions options)
{
    g_autoptr(GError) error = NULL;
    options.seconds = 1e6;
    Report *report = check_source(lab, source, &options, &error);
    ck_assert_msg(report, "%s", error->message);
    const Finding *first = findings_winner(report->findings);
    /* What is unsupported gets no mark, and nvcc may take it only with an option. */
    if (!options.defines && report->verdict != VERDICT_UNSUPPORTED)
        assert_agrees_with_nvcc(source, report->verdict == VERDICT_COMPILE_ERROR,
                                first ? first->message : NULL);
    return report;
}

void assert_verdict(const Report *report, Verdict verdict)
{
    g_autofree char *text = report_text(report, &(ReportView){ .file_name = "kernel" });
    ck_assert_msg(report->verdict == verdict, "wanted %s:\n%.1500s", verdict_name(verdict), text);
}
