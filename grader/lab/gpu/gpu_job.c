#include "grader/lab/gpu/gpu_job.h"

#include "base/error.h"
#include "grader/lab/gpu/gpu_worker.h"

#include <math.h>
#include <string.h>

static void job_clear(GpuJob *job)
{
    gpu_program_clear(&job->learner);
    gpu_program_clear(&job->reference);
    gpu_timer_free(job->timer);
    gpu_report_free(job->report);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuJob, job_clear)

static gboolean load_tools(GpuJob *job, GError **error)
{
    g_autoptr(CudaSource) source = cuda_source_new(gpu_tools_source(), strlen(gpu_tools_source()));
    const CompileOptions options = { .kind = COMPILE_CUBIN, .arch = gpu_architecture(job->gpu) };
    g_autoptr(CompileResult) result = compile_run(source, &options, error);
    if (!result)
        return FALSE;
    if (result->outcome != COMPILE_OK)
        return internal_error(error, "warptutor's own kernels do not compile for this GPU: %s",
                              ((CompileDiagnostic *)result->diagnostics->pdata[0])->message);
    const void *cubin = g_bytes_get_data(result->cubin, NULL);
    return gpu_check(job->gpu, job->gpu->cuModuleLoadData(&job->tools, cubin), error);
}

/* The learner's launcher on one stage, as work for the timer. */
typedef struct {
    const GpuJob *job;
    const GpuStage *stage;
} TimedCall;

static gboolean prepare_call(void *data, GError **error)
{
    const TimedCall *call = data;
    g_autofree char *shape = lab_shape_words(call->job->lab, &call->stage->problem->shape);
    call->job->announce(shape);
    return gpu_stage_reset(call->stage, error);
}

static gboolean make_call(void *data, GError **error)
{
    const TimedCall *call = data;
    return gpu_plan_run(call->stage->plan, error);
}

/* One call, in a range that a profiler can ask for by name. */
static gboolean call_once(TimedCall *call, const char *range, GError **error)
{
    if (!prepare_call(call, error))
        return FALSE;
    gpu_range_push(call->job->gpu, range);
    const gboolean done = make_call(call, error) && gpu_wait(call->job->gpu, error);
    gpu_range_pop(call->job->gpu);
    call->job->announce(NULL);
    return done;
}

static gboolean check_shape(GpuJob *job, const Shape *shape, GError **error)
{
    const uint64_t seed = g_random_int();
    g_autoptr(Problem) problem = problem_new(job->lab, shape, seed, UINT64_MAX, error);
    g_autoptr(GpuStage) stage =
        problem ? gpu_stage_new(job->gpu, &job->learner, problem, error) : NULL;
    return stage && call_once(&(TimedCall){ job, stage }, "check", error) &&
           gpu_judge(job, stage, seed, error);
}

/* The timed runs get inputs that the warm-up has not seen. */
static gboolean time_calls(GpuJob *job, GpuStage *stage, const Problem *fresh, GError **error)
{
    GpuReport *report = job->report;
    TimedCall call = { job, stage };
    const GpuWork work = { prepare_call, make_call, &call };
    if (!call_once(&call, "solve", error) || !gpu_warm_up(job->timer, &work, error) ||
        !prepare_call(&call, error))
        return FALSE;
    GArray *kernels = gpu_plan_profile(stage->plan, error);
    if (!kernels)
        return FALSE;
    report->n_kernels = kernels->len;
    report->kernels = (GpuKernel *)g_array_free(kernels, FALSE);

    gpu_range_push(job->gpu, "timed");
    const gboolean done =
        gpu_stage_load(stage, fresh, error) && gpu_time(job->timer, &work, &report->time, error);
    gpu_range_pop(job->gpu);
    job->announce(NULL);
    return done;
}

typedef struct {
    const GpuBlas *blas;
    GpuProduct product;
} BlasCall;

static gboolean call_blas(void *data, GError **error)
{
    const BlasCall *call = data;
    return gpu_blas_multiply(call->blas, &call->product, error);
}

/* Without cuBLAS, or for types that it does not take, the report goes without. */
static void time_blas(const GpuJob *job, const GpuStage *stage)
{
    BlasCall call;
    g_autoptr(GpuBlas) blas = gpu_product_of(stage, &call.product) ? gpu_blas_open(job->gpu) : NULL;
    if (!blas)
        return;
    call.blas = blas;
    GpuReport *report = job->report;
    const GpuWork work = { .run = call_blas, .data = &call };
    gpu_range_push(job->gpu, "cuBLAS");
    if (call_blas(&call, NULL) && gpu_warm_up(job->timer, &work, NULL) &&
        gpu_time(job->timer, &work, &report->cublas, NULL))
        report->cublas_share = report->cublas.median / report->time.median;
    gpu_range_pop(job->gpu);
}

static void note_rates(GpuReport *report, const GpuStage *stage)
{
    const Problem *problem = stage->problem;
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++)
        report->bytes += (double)problem->arguments[i].size *
                         (problem->arguments[i].parameter->role == ROLE_INOUT ? 2 : 1);
    report->shape = shape_text(&problem->shape);
    report->flops = fmax(lab_evaluate(problem->lab, problem->lab->flops, &problem->shape), 0);
    report->flop_rate = report->flops / report->time.median;
    report->byte_rate = report->bytes / report->time.median;
    report->copy_seconds = stage->load_seconds + stage->fetch_seconds;
}

/* Tells a kernel that is wrong from one that is right only the first time that it is called. */
static gboolean blame_repetition(GpuJob *job, const Shape *shape, GError *failure, GError **error)
{
    if (g_error_matches(failure, GPU_FAULT, VERDICT_WRONG_RESULT) && check_shape(job, shape, NULL))
        g_prefix_error(&failure, "a first call is right and a later one is not. Does it keep "
                                 "something in a __device__ variable, or race? ");
    g_propagate_error(error, failure);
    return FALSE;
}

static gboolean time_shape(GpuJob *job, const Shape *shape, GError **error)
{
    const uint64_t seed = g_random_int();
    g_autoptr(Problem) first = problem_new(job->lab, shape, seed + 1, UINT64_MAX, error);
    g_autoptr(Problem) fresh = first ? problem_new(job->lab, shape, seed, UINT64_MAX, error) : NULL;
    g_autoptr(GpuStage) stage = fresh ? gpu_stage_new(job->gpu, &job->learner, first, error) : NULL;
    if (!stage || !time_calls(job, stage, fresh, error))
        return FALSE;
    GError *failure = NULL;
    if (!gpu_judge(job, stage, seed, &failure))
        return blame_repetition(job, shape, failure, error);
    note_rates(job->report, stage);
    time_blas(job, stage);
    return TRUE;
}

static gboolean measure_roofline(const GpuJob *job, GError **error)
{
    GpuRoofline roofline;
    gpu_range_push(job->gpu, "roofline");
    const gboolean done = gpu_measure_roofline(job->gpu, job->tools, job->timer,
                                               job->learner.ptx.result->ptx, &roofline, error);
    gpu_range_pop(job->gpu);
    if (!done)
        return FALSE;
    job->report->peak_name = g_strdup(roofline.units);
    job->report->peak_flop_rate = roofline.flop_rate;
    job->report->peak_byte_rate = roofline.byte_rate;
    return TRUE;
}

static const char *advice_for(Verdict verdict)
{
    if (verdict == VERDICT_OUT_OF_BOUNDS || verdict == VERDICT_MISALIGNED ||
        verdict == VERDICT_INPUT_MODIFIED || verdict == VERDICT_WRONG_RESULT)
        return "A GPU cannot name the line. Look for what depends on size: an index that "
               "overflows, a grid that is too small, a fixed-size array. The interpreter names the "
               "line if a smaller --shape shows the fault too.";
    return NULL;
}

/* Adds the shape to `checked`, or a finding. FALSE only if the GPU could not be used. */
static gboolean try_shape(GpuJob *job, const Shape *shape, bool is_timed, GError **error)
{
    GpuReport *report = job->report;
    g_autoptr(GError) failure = NULL;
    if (is_timed ? time_shape(job, shape, &failure) : check_shape(job, shape, &failure)) {
        const guint count = g_strv_length(report->checked);
        report->checked = g_renew(char *, report->checked, count + 2);
        report->checked[count] = shape_text(shape);
        report->checked[count + 1] = NULL;
        return TRUE;
    }
    if (failure->domain != GPU_FAULT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    g_autofree char *words = lab_shape_words(job->lab, shape);
    report->verdict = (Verdict)failure->code;
    findings_add(report->findings, report->verdict, SEVERITY_ERROR, 0, advice_for(report->verdict),
                 "At %s: %s%s", words, failure->message,
                 g_str_has_suffix(failure->message, ".") ? "" : ".");
    return TRUE;
}

static gboolean try_shapes(GpuJob *job, const char *chosen, GError **error)
{
    const GArray *shapes = job->lab->gpu_shapes;
    Shape timed = shapes->len ? g_array_index(shapes, Shape, 0) : job->lab->goal_shape;
    if (chosen && !lab_parse_shape(job->lab, chosen, &timed, error))
        return FALSE;
    for (guint i = 1; !chosen && i < shapes->len && !job->report->findings->len; i++)
        if (!try_shape(job, &g_array_index(shapes, Shape, i), false, error))
            return FALSE;
    if (!job->report->findings->len && !try_shape(job, &timed, true, error))
        return FALSE;
    return job->report->findings->len || measure_roofline(job, error);
}

GpuReport *gpu_job_run(const Gpu *gpu, const GpuRequest *request, GpuAnnounce announce,
                       GError **error)
{
    const Lab *lab = request->lab;
    if (gpu_architecture(gpu) < lab->architecture) {
        gpu_error(error, GPU_ERROR_OLD_DEVICE,
                  "%s needs compute capability %u.%u, and the %s has %u.%u. The lab can still be "
                  "checked and marked without it",
                  lab->id, lab->architecture / 10, lab->architecture % 10, gpu->name,
                  gpu->limits.major, gpu->limits.minor);
        return NULL;
    }
    g_auto(GpuJob)
        job = { .gpu = gpu, .lab = lab, .announce = announce, .report = gpu_report_new(gpu->name) };
    job.report->major = gpu->limits.major;
    job.report->minor = gpu->limits.minor;
    job.report->sms = gpu->limits.sms;
    gpu_program_start(&job.learner, gpu, request->source, request->defines);
    if (lab->reference_source)
        gpu_program_start(&job.reference, gpu, lab->reference_source, NULL);
    job.timer = gpu_timer_new(gpu, error);
    if (!job.timer || !load_tools(&job, error) || !try_shapes(&job, request->shape, error))
        return NULL;
    return g_steal_pointer(&job.report);
}
