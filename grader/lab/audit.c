/* Checks a lab itself, for its author. */
#include "base/error.h"
#include "grader/lab/check.h"

enum { AUDIT_SEED = 1 };

static gboolean expect_verdict(const Lab *lab, const char *field, const char *path,
                               const char *source, Verdict wanted, uint64_t seed,
                               GPtrArray *problems, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Report) report = check_source(lab, source, &(CheckOptions){ .seed = seed }, &failure);
    if (!report && failure->domain != INPUT_ERROR) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (!report) {
        g_ptr_array_add(problems, g_strdup(failure->message));
        return TRUE;
    }
    if (report->verdict == wanted)
        return TRUE;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "lab.%s: %s gets %s%s, and should get %s", field, path,
                    verdict_name(report->verdict), seed ? " on a grader's inputs" : "",
                    verdict_name(wanted));
    if (report->verdict != VERDICT_PASS) {
        const Finding *first = report->findings->pdata[0];
        if (first->line)
            g_string_append_printf(text, "; see line %u", first->line);
        g_string_append_printf(text, ". %s", first->message);
    }
    g_ptr_array_add(problems, g_string_free(text, FALSE));
    return TRUE;
}

gboolean check_lab(const Lab *lab, GPtrArray *problems, GError **error)
{
    const guint before = problems->len;
    if (json_member(lab->json, "solution") && !lab->solution)
        g_ptr_array_add(problems, g_strdup("lab.solution: there is no such file"));
    /* Without a solution, a reference kernel at least has to run. */
    if (!lab->solution && lab->reference_source && lab->n_goals == 0 &&
        !expect_verdict(lab, "reference", lab->reference_path, lab->reference_source, VERDICT_PASS,
                        0, problems, error))
        return FALSE;
    for (uint64_t seed = 0; lab->solution && seed <= AUDIT_SEED && problems->len == before; seed++)
        if (!expect_verdict(lab, "solution", lab->solution_path, lab->solution, VERDICT_PASS, seed,
                            problems, error))
            return FALSE;
    return !lab->starter || expect_verdict(lab, "starter", lab->starter_path, lab->starter,
                                           lab->starter_verdict, 0, problems, error);
}
