#include "simt/finding.h"

const char *verdict_name(Verdict verdict)
{
#define AS_NAME(id, name) name,
    static const char *const names[] = { VERDICTS(AS_NAME) };
    return names[verdict];
}

static void finding_free(gpointer data)
{
    Finding *finding = data;
    g_free(finding->message);
    g_free(finding->advice);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

Finding *findings_add(GPtrArray *findings, Verdict kind, Severity severity, uint32_t line,
                      const char *advice, const char *format, ...)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){ .kind = kind, .severity = severity, .line = line };
    finding->advice = g_strdup(advice);
    va_list args;
    va_start(args, format);
    finding->message = g_strdup_vprintf(format, args);
    va_end(args);
    g_ptr_array_add(findings, finding);
    return finding;
}

const Finding *findings_winner(const GPtrArray *findings)
{
    const Finding *winner = NULL;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && (!winner || finding->kind < winner->kind))
            winner = finding;
    }
    return winner;
}

Verdict findings_verdict(const GPtrArray *findings)
{
    const Finding *winner = findings_winner(findings);
    return winner ? winner->kind : VERDICT_PASS;
}

bool findings_share_lines(const Finding *a, const Finding *b)
{
    return (a->line == b->line && a->other_line == b->other_line) ||
           (a->line == b->other_line && a->other_line == b->line);
}
