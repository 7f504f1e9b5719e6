#include "grader/lab/build.h"

#include "grader/lab/check.h"

enum { MAX_COMPILE_ERRORS = 8 };

G_DEFINE_QUARK(warptutor - check - error, check_error)

gboolean was_cancelled(const gint *cancel, GError **error)
{
    if (!cancel || !g_atomic_int_get(cancel))
        return FALSE;
    g_set_error_literal(error, CHECK_ERROR, CHECK_ERROR_CANCELLED, "cancelled");
    return TRUE;
}

void build_start(Build *build, const CudaSource *source, const CompileOptions *options)
{
    build->job = compile_start(source, options);
}

void build_clear(Build *build)
{
    g_clear_pointer(&build->job, compile_job_free);
    g_clear_pointer(&build->program, simt_program_free);
    g_clear_pointer(&build->result, compile_result_free);
    g_clear_error(&build->load_error);
}

gboolean build_finish(Build *build, GError **error)
{
    if (build->result)
        return TRUE;
    build->result = compile_finish(build->job, error);
    if (!build->result)
        return FALSE;
    const gint cancelled = build->result->outcome == COMPILE_CANCELLED;
    if (was_cancelled(&cancelled, error))
        return FALSE;
    if (build->result->outcome == COMPILE_OK && build->result->ptx)
        build->program =
            simt_program_load(build->result->ptx, COMPILE_FILE_NAME, &build->load_error);
    return TRUE;
}

uint32_t build_registers(const SimtFunction *kernel, void *build)
{
    const CompileResult *result = ((const Build *)build)->result;
    const KernelResources *found =
        result->outcome == COMPILE_OK ? compile_result_kernel(result, kernel->name) : NULL;
    return found ? found->registers : 0;
}

void build_add_errors(const Build *build, GPtrArray *findings)
{
    if (build->load_error)
        findings_add(findings, VERDICT_UNSUPPORTED, SEVERITY_ERROR, 0, NULL,
                     "warptutor cannot read the PTX that this file compiles to: %s",
                     build->load_error->message);
    const CompileResult *result = build->result;
    const Verdict kind = result->outcome == COMPILE_ERROR         ? VERDICT_COMPILE_ERROR
                         : result->outcome == COMPILE_UNSUPPORTED ? VERDICT_UNSUPPORTED
                                                                  : VERDICT_LIMIT_EXCEEDED;
    guint added = 0;
    for (guint i = 0; result->outcome != COMPILE_OK && i < result->diagnostics->len; i++) {
        const CompileDiagnostic *diagnostic = result->diagnostics->pdata[i];
        if (diagnostic->is_error && added++ < MAX_COMPILE_ERRORS)
            findings_add(findings, kind, SEVERITY_ERROR, diagnostic->line, NULL, "%s",
                         diagnostic->message);
    }
}
