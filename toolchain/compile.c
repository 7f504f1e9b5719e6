#include "toolchain/compile.h"

#include "base/error.h"
#include "toolchain/headers.h"
#include "toolchain/log.h"
#include "toolchain/nvrtc.h"
#include "toolchain/rewrite.h"
#include "toolchain/sides.h"
#include "toolchain/toolkit.h"
#include "toolchain/trim.h"
#include "toolchain/unsupported.h"

#include <string.h>

enum { DEFAULT_ARCH = 80, MAX_ATTEMPTS = 8 };

struct CompileJob {
    CudaSource *source;
    CompileOptions options; /* its strings are our copies */
    Unit *unit;
    Trim *trim;
    GThread *thread;
    gint abandoned;
    gint64 started;
    double cpu_seconds; /* over all attempts */
    CompileResult *result;
    GError *error;
};

static void add_options(GPtrArray *list, const char *words)
{
    g_auto(GStrv) split = g_strsplit(words, " ", -1);
    for (char **word = split; *word; word++)
        g_ptr_array_add(list, g_strdup(*word));
}

static gboolean runs_ptxas(CompileKind kind)
{
    return kind == COMPILE_RESOURCES || kind == COMPILE_CUBIN;
}

/* Relocatable device code (-rdc) keeps solve in the output and lets it launch kernels. It also
 * costs registers, so a compile that runs ptxas uses -ewp instead, which gives nvcc's figures.
 * Defining the guard of NVRTC's device runtime header lets our own headers take its place. */
static void add_common_options(GPtrArray *list, const CompileOptions *options,
                               const char *const *includes)
{
    const gboolean ptxas = runs_ptxas(options->kind);
    g_ptr_array_add(list, g_strdup_printf("-arch=%s_%u", ptxas ? "sm" : "compute", options->arch));
    add_options(list, ptxas ? "-ewp" : "-rdc=true");
    add_options(list, options->kind == COMPILE_DEBUG ? "-G" : "-lineinfo");
    add_options(list, "-default-device -device-int128 -D__CUDA_DEVICE_RUNTIME_API_H__ "
                      "-D_CG_LIMIT_INCLUDED_DEPENDENCIES -include=" HEADERS_PRELUDE);
    add_options(list, "-diag-suppress=20054"); /* on every right use of a shared cuda::barrier */
    add_options(list, "-diag-warn=2361");      /* narrowing in braces, which nvcc takes */
    if (headers_use_libcudacxx(includes))
        add_options(list, "-D__WT_USES_LIBCUDACXX");
    if (headers_declare_int64(includes))
        add_options(list, "-D__WT_INT64_IS_LONG_LONG");
}

/* `with_extras` asks for the figures of ptxas, or under -G for the notes of rewrite.h. */
static gboolean ask_worker(CompileJob *job, const bool *is_kept, gboolean with_extras,
                           NvrtcReply *reply, GError **error)
{
    g_auto(Rewritten) rewritten =
        rewrite_unit(job->unit, is_kept, with_extras && job->options.kind == COMPILE_DEBUG);
    g_ptr_array_add(rewritten.includes, NULL);
    const char *const *includes = (const char *const *)rewritten.includes->pdata;
    add_common_options(rewritten.options, &job->options, includes);
    if (with_extras && runs_ptxas(job->options.kind))
        add_options(rewritten.options, "--ptxas-options=-v");
    g_ptr_array_add(rewritten.options, NULL);
    const int seconds = headers_use_libcudacxx(includes) ? NVRTC_LARGE_SECONDS : NVRTC_SECONDS;
    const NvrtcRequest request = {
        .text = rewritten.text,
        .options = (const char *const *)rewritten.options->pdata,
        .includes = includes,
        .instantiate = job->options.instantiate ? job->options.instantiate : "",
        .wants_cubin = job->options.kind == COMPILE_CUBIN,
        .require_sandbox = job->options.require_sandbox,
        .seconds = MAX(seconds - (int)job->cpu_seconds, 1),
        .cancel = { job->options.cancel, &job->abandoned },
        .shared = job->options.shared,
    };
    const gboolean ran = nvrtc_run(&request, reply, error);
    job->cpu_seconds += reply->cpu_seconds;
    return ran;
}

static CompileDiagnostic *first_error(const CompileResult *result)
{
    for (guint i = 0; i < result->diagnostics->len; i++)
        if (((CompileDiagnostic *)result->diagnostics->pdata[i])->is_error)
            return result->diagnostics->pdata[i];
    return NULL;
}

static void stop(CompileResult *result, CompileOutcome outcome, const char *message)
{
    result->outcome = outcome;
    g_ptr_array_set_size(result->diagnostics, 0);
    diagnostics_add(result->diagnostics, TRUE, 0, "%s", message);
}

static void keep_outputs(CompileKind kind, NvrtcReply *reply, CompileResult *result)
{
    if (runs_ptxas(kind))
        result->kernels = log_kernels(reply->log);
    else
        result->ptx = g_steal_pointer(&reply->ptx);
    if (kind == COMPILE_CUBIN)
        result->cubin = g_bytes_ref(reply->cubin);
    if (*reply->instantiated)
        result->instantiated = g_steal_pointer(&reply->instantiated);
}

static void judge(const CompileJob *job, NvrtcReply *reply, CompileResult *result)
{
    if (reply->status == NVRTC_COMPILED)
        keep_outputs(job->options.kind, reply, result);
    else if (reply->status == NVRTC_OUT_OF_MEMORY)
        stop(result, COMPILE_LIMIT,
             "compiling ran out of memory; unless this machine is short of it, look for a macro, "
             "template, unrolled loop or "
             "initialised array that grows far larger than meant");
    else if (reply->status == NVRTC_OUT_OF_TIME)
        stop(result, COMPILE_LIMIT,
             "compiling ran out of time; look for a macro, template or unrolled loop that grows "
             "far larger than meant");
    else if (reply->status == NVRTC_CANCELLED)
        stop(result, COMPILE_CANCELLED, "compiling was cancelled");
    else if (reply->status == NVRTC_CRASHED || !first_error(result))
        stop(result, COMPILE_UNSUPPORTED,
             "NVIDIA's compiler failed on this file without saying why");
    else
        result->outcome = reply->status == NVRTC_BAD_OPTION ? COMPILE_UNSUPPORTED : COMPILE_ERROR;
}

/* Whether a failed compile must be repeated without the extras. NVRTC loses some of ptxas's errors
 * when it also has figures to print, and under -G the error may be in the code that we added. */
static gboolean extras_may_mislead(const CompileJob *job, const NvrtcReply *reply)
{
    if (runs_ptxas(job->options.kind))
        return *reply->ptx != 0;
    return job->options.kind == COMPILE_DEBUG &&
           source_tokens_hold(job->unit->tokens, "__shared__ constexpr");
}

static CompileResult *result_new(const NvrtcReply *reply)
{
    CompileResult *result = g_new0(CompileResult, 1);
    result->diagnostics = log_diagnostics(reply ? reply->log : "", reply ? reply->ptx : "");
    result->compiler = reply ? log_compiler_name(reply->ptx) : NULL;
    result->sandboxed = !reply || !*reply->sandbox_problem;
    return result;
}

/* Compiles what the trim now keeps. */
static CompileResult *attempt(CompileJob *job, GError **error)
{
    g_autofree bool *is_kept = trim_choose(job->trim, !job->options.omits_kernel_bodies);
    g_auto(NvrtcReply) reply = { 0 };
    if (!ask_worker(job, is_kept, TRUE, &reply, error))
        return NULL;
    if (reply.status == NVRTC_REJECTED && extras_may_mislead(job, &reply)) {
        nvrtc_reply_clear(&reply);
        if (!ask_worker(job, is_kept, FALSE, &reply, error))
            return NULL;
    }
    CompileResult *result = result_new(&reply);
    judge(job, &reply, result);
    if (result->outcome == COMPILE_OK && job->options.kind == COMPILE_DEBUG)
        sides_check(job->unit, is_kept, result);
    return result;
}

/* Only the line of the first error decides, since later errors may follow from it. */
static void mark_unsupported(const CompileJob *job, CompileResult *result)
{
    const guint line = first_error(result)->line;
    g_autofree char *message = unsupported_explain(result->diagnostics, line, job->unit);
    if (message) {
        stop(result, COMPILE_UNSUPPORTED, message);
        first_error(result)->line = line;
    }
}

/* Restores the declarations that the errors say are missing. If there are none, leaves out those
 * that hold the errors, since they may have been kept only because a local variable has the same
 * name. FALSE if there is nothing to change. */
static gboolean correct_trim(const CompileJob *job, const CompileResult *result)
{
    const GPtrArray *diagnostics = result->diagnostics;
    gboolean restored = FALSE, dropped = FALSE;
    for (guint i = 0; i < diagnostics->len; i++) {
        g_autofree char *name =
            unsupported_missing_name(((CompileDiagnostic *)diagnostics->pdata[i])->message);
        restored |= name && trim_restore(job->trim, name);
    }
    const OutlineEntry *judged = NULL;
    for (guint i = 0; !restored && i < diagnostics->len; i++) {
        const CompileDiagnostic *diagnostic = diagnostics->pdata[i];
        const OutlineEntry *around = outline_declaration_on(&job->unit->outline, diagnostic->line);
        if (!diagnostic->is_error || (around && around == judged))
            continue;
        judged = around;
        g_autofree char *reason = unsupported_explain(diagnostics, diagnostic->line, job->unit);
        if (!trim_drop(job->trim, diagnostic->line, reason != NULL))
            break;
        dropped = TRUE;
    }
    return restored || dropped;
}

/* Whether a compile failed for want of a declaration that we dropped. */
static gboolean misses_dropped(const Trim *trim, const CompileResult *result)
{
    for (guint i = 0; i < result->diagnostics->len; i++) {
        const CompileDiagnostic *diagnostic = result->diagnostics->pdata[i];
        g_autofree char *name = unsupported_missing_name(diagnostic->message);
        if (name && trim_dropped(trim, name))
            return TRUE;
    }
    return FALSE;
}

/* Takes a failed result and returns the one to report. */
static CompileResult *retry(CompileJob *job, CompileResult *failed, GError **error)
{
    g_autoptr(CompileResult) result = failed;
    for (int i = 1; i < MAX_ATTEMPTS && correct_trim(job, result); i++) {
        g_autoptr(CompileResult) next = attempt(job, error);
        if (!next || next->outcome != COMPILE_ERROR || next->has_wrong_side)
            return g_steal_pointer(&next);
        if (misses_dropped(job->trim, next))
            break;
        compile_result_free(result);
        result = g_steal_pointer(&next);
    }
    mark_unsupported(job, result);
    return g_steal_pointer(&result);
}

/* The compiler names itself only in the PTX of a compile that got that far. */
static void name_compiler(CompileResult *result)
{
    if (result->compiler)
        return;
    g_autoptr(CompilerInfo) info =
        result->outcome == COMPILE_CANCELLED ? NULL : compiler_info(NULL);
    result->compiler = g_strdup(info ? info->compiler : "NVRTC");
}

static CompileResult *refuse_size(const CudaSource *source)
{
    CompileResult *result = result_new(NULL);
    stop(result, COMPILE_LIMIT,
         source->is_too_large
             ? "the file, with its own headers, is larger than the limit of 1 MiB"
             : "the file grows too large as its macros and #include lines are expanded");
    return result;
}

static gpointer run_job(gpointer data)
{
    CompileJob *job = data;
    job->unit = unit_new(job->source, job->options.arch, job->options.defines);
    job->trim = trim_new(&job->unit->outline);
    CompileResult *result =
        job->unit->is_too_large ? refuse_size(job->source) : attempt(job, &job->error);
    if (result && result->outcome == COMPILE_ERROR && !result->has_wrong_side)
        result = retry(job, result, &job->error);
    if (!result)
        return NULL;
    result->unit = g_steal_pointer(&job->unit);
    result->seconds = (double)(g_get_monotonic_time() - job->started) / G_USEC_PER_SEC;
    name_compiler(result);
    job->result = result;
    return NULL;
}

CompileJob *compile_start(const CudaSource *source, const CompileOptions *options)
{
    CompileJob *job = g_new0(CompileJob, 1);
    job->source = cuda_source_share(source);
    job->options = *options;
    job->options.arch = options->arch ? options->arch : DEFAULT_ARCH;
    job->options.defines = (const char *const *)g_strdupv((char **)options->defines);
    job->options.instantiate = g_strdup(options->instantiate);
    job->started = g_get_monotonic_time();
    job->thread = g_thread_new("compile", run_job, job);
    return job;
}

CompileResult *compile_finish(CompileJob *job, GError **error)
{
    g_thread_join(g_steal_pointer(&job->thread));
    if (!job->result)
        g_propagate_error(error, g_steal_pointer(&job->error));
    return g_steal_pointer(&job->result);
}

void compile_job_free(CompileJob *job)
{
    if (!job)
        return;
    g_atomic_int_set(&job->abandoned, TRUE);
    if (job->thread)
        g_thread_join(job->thread);
    trim_free(job->trim);
    unit_free(job->unit);
    cuda_source_free(job->source);
    g_strfreev((char **)job->options.defines);
    g_free((char *)job->options.instantiate);
    compile_result_free(job->result);
    g_clear_error(&job->error);
    g_free(job);
}

CompileResult *compile_run(const CudaSource *source, const CompileOptions *options, GError **error)
{
    g_autoptr(CompileJob) job = compile_start(source, options);
    return compile_finish(job, error);
}

void compile_result_free(CompileResult *result)
{
    if (!result)
        return;
    g_clear_pointer(&result->diagnostics, g_ptr_array_unref);
    g_clear_pointer(&result->kernels, g_ptr_array_unref);
    unit_free(result->unit);
    g_bytes_unref(result->cubin);
    g_free(result->ptx);
    g_free(result->instantiated);
    g_free(result->compiler);
    g_free(result);
}

const KernelResources *compile_result_kernel(const CompileResult *result, const char *name)
{
    for (guint i = 0; result->kernels && i < result->kernels->len; i++)
        if (g_str_equal(((KernelResources *)result->kernels->pdata[i])->name, name))
            return result->kernels->pdata[i];
    return NULL;
}

CompilerInfo *compiler_info(GError **error)
{
    const char *const none[] = { NULL };
    const NvrtcRequest nothing = { "", none, none, "", .seconds = NVRTC_SECONDS };
    g_autoptr(Toolkit) toolkit = toolkit_find(error);
    g_auto(NvrtcReply) reply = { 0 };
    if (!toolkit || !nvrtc_run(&nothing, &reply, error))
        return NULL;
    char *compiler = log_compiler_name(reply.ptx);
    if (!compiler) {
        internal_error(error, "%s does not work: %s", toolkit->nvrtc, reply.log);
        return NULL;
    }
    CompilerInfo *info = g_new(CompilerInfo, 1);
    *info = (CompilerInfo){
        .compiler = compiler,
        .major = toolkit->major,
        .min_arch = reply.min_arch,
        .max_arch = reply.max_arch,
        .library = g_steal_pointer(&toolkit->nvrtc),
        .include_dir = g_strdup(toolkit->include_dirs[0]),
        .sandbox_problem = *reply.sandbox_problem ? g_steal_pointer(&reply.sandbox_problem) : NULL,
    };
    return info;
}

void compiler_info_free(CompilerInfo *info)
{
    if (!info)
        return;
    g_free(info->compiler);
    g_free(info->library);
    g_free(info->include_dir);
    g_free(info->sandbox_problem);
    g_free(info);
}
