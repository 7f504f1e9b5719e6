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

Verdict findings_verdict(const GPtrArray *findings)
{
    Verdict verdict = VERDICT_COUNT;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR)
            verdict = MIN(verdict, finding->kind);
    }
    return verdict == VERDICT_COUNT ? VERDICT_PASS : verdict;
}
