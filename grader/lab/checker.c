#include "grader/lab/checker.h"

enum { MAX_OF_A_KIND = 8 };

gboolean checker_wait(Checker *checker, Build *build, GError **error)
{
    const gint64 start = g_get_monotonic_time();
    const gboolean finished = build_finish(build, error);
    checker->report->compile_seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return finished;
}

static bool same_lines(const Finding *a, const Finding *b)
{
    return (a->line == b->line && a->other_line == b->other_line) ||
           (a->line == b->other_line && a->other_line == b->line);
}

void checker_add(Checker *checker, const Finding *finding, const Shape *shape)
{
    GPtrArray *findings = checker->report->findings;
    guint alike = 0;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *other = findings->pdata[i];
        if (other->kind == finding->kind && other->severity == finding->severity &&
            (same_lines(other, finding) || ++alike == MAX_OF_A_KIND))
            return;
    }
    g_autofree char *words = shape ? lab_shape_words(checker->lab, shape) : NULL;
    g_autofree char *where = words ? g_strdup_printf("At %s: ", words) : g_strdup("");
    findings_add(findings, finding->kind, finding->severity, finding->line, finding->advice, "%s%s",
                 where, finding->message)
        ->other_line = finding->other_line;
    Shape *first = &checker->failing_shapes[finding->kind];
    if (shape && finding->severity == SEVERITY_ERROR && first->n_sizes == 0)
        *first = *shape;
}

Verdict checker_verdict(const Checker *checker)
{
    const Verdict verdict = findings_verdict(checker->report->findings);
    if (checker->mismatch && (verdict == VERDICT_PASS || verdict > VERDICT_WRONG_RESULT))
        return VERDICT_WRONG_RESULT;
    return verdict;
}
