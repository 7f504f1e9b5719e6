/* The worker process that uses the card. It checks one file there against the right outputs, and
 * times it. */
#include "base/error.h"
#include "base/worker.h"
#include "grader/lab/build.h"
#include "grader/lab/gpu/gpu.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/compare.h"
#include "grader/lab/problem/oracle.h"
#include "grader/lab/report/report_json.h"

#include <math.h>
#include <string.h>

/* A file compiled for the card: PTX to plan with, and machine code to run. */
typedef struct {
    Build ptx, cubin;
} GpuProgram;

typedef struct {
    const Gpu *gpu;
    const Lab *lab;
    GpuProgram learner, reference;
    GpuModule tools;
    GpuTimer *timer;
    GpuReport *report;
} GpuJob;

/* One file and one shape, set up on the card. */
typedef struct {
    const Gpu *gpu;
    const Problem *problem; /* borrowed: the one last loaded */
    GpuReplay *replay;
    uint64_t arguments[LAB_MAX_PARAMETERS]; /* as the replay knows them */
    double load_seconds, fetch_seconds;
} GpuStage;

static void program_start(GpuProgram *program, const Gpu *gpu, const char *source,
                          const char *const *defines)
{
    g_autoptr(CudaSource) cuda = cuda_source_new(source, strlen(source));
    CompileOptions options = { .arch = gpu_architecture(gpu), .defines = defines };
    build_start(&program->ptx, cuda, &options);
    options.kind = COMPILE_CUBIN;
    build_start(&program->cubin, cuda, &options);
}

static void program_clear(GpuProgram *program)
{
    build_clear(&program->ptx);
    build_clear(&program->cubin);
}

static void job_clear(GpuJob *job)
{
    program_clear(&job->learner);
    program_clear(&job->reference);
    gpu_timer_free(job->timer);
    gpu_report_free(job->report);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuJob, job_clear)

static gboolean no_errors(const GPtrArray *findings, GError **error)
{
    const Finding *finding = findings_winner(findings);
    if (finding)
        g_set_error_literal(error, GPU_FAULT, (int)finding->kind, finding->message);
    if (finding && finding->line)
        g_prefix_error(error, "line %u: ", finding->line);
    return !finding;
}

static const SimtFunction *find_launcher(GpuProgram *program, const Lab *lab, GError **error)
{
    if (!build_finish(&program->ptx, error) || !build_finish(&program->cubin, error))
        return NULL;
    g_autoptr(GPtrArray) findings = findings_new();
    build_add_errors(&program->ptx, findings);
    build_add_errors(&program->cubin, findings);
    const SimtFunction *solve = findings->len ? NULL : launcher_find(lab, &program->ptx, findings);
    return no_errors(findings, error) ? solve : NULL;
}

static void stage_clear(GpuStage *stage)
{
    g_clear_pointer(&stage->replay, gpu_replay_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuStage, stage_clear)

/* Uploads the inputs of a problem that has the stage's shape. */
static gboolean stage_load(GpuStage *stage, const Problem *problem, GError **error)
{
    stage->problem = problem;
    g_autoptr(GTimer) clock = g_timer_new();
    for (uint32_t i = 0; i < problem->lab->n_parameters; i++) {
        const void *contents = problem->arguments[i].contents;
        if (contents && !gpu_replay_load(stage->replay, stage->arguments[i], contents, error))
            return FALSE;
    }
    const gboolean done = gpu_wait(stage->gpu, error);
    stage->load_seconds = g_timer_elapsed(clock, NULL);
    return done;
}

/* Plans the launcher in a dry run, and loads `problem`. What the file is to blame for is a
 * GPU_FAULT. */
static gboolean stage_set_up(GpuStage *stage, GpuProgram *program, const Problem *problem,
                             GError **error)
{
    const SimtFunction *solve = find_launcher(program, problem->lab, error);
    if (!solve)
        return FALSE;
    const SimtOptions options = { .device = stage->gpu->limits,
                                  .max_instructions = 100000000,
                                  .max_memory = UINT64_C(1) << 36,
                                  .max_output = 1 << 20,
                                  .registers_of = build_registers,
                                  .registers_data = &program->cubin,
                                  .is_dry = true };
    g_autoptr(Runtime) runtime =
        problem_run(problem, program->ptx.program, solve, &options, stage->arguments);
    if (!no_errors(simt_run_findings(runtime_device(runtime)), error))
        return FALSE;
    stage->replay =
        gpu_replay_new(stage->gpu, program->cubin.result->cubin, g_steal_pointer(&runtime), error);
    return stage->replay && gpu_wait(stage->gpu, error) && stage_load(stage, problem, error);
}

static gboolean stage_fetch(GpuStage *stage, GError **error)
{
    if (!gpu_wait(stage->gpu, error))
        return FALSE;
    g_autoptr(GTimer) clock = g_timer_new();
    const gboolean done = gpu_replay_fetch(stage->replay, error);
    stage->fetch_seconds = g_timer_elapsed(clock, NULL);
    return done;
}

/* Points `got[i]` at what was fetched for each parameter i that is an output. */
static void stage_outputs(const GpuStage *stage, const void *got[LAB_MAX_PARAMETERS])
{
    const Lab *lab = stage->problem->lab;
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (lab->parameters[i].role >= ROLE_OUTPUT)
            got[i] = gpu_replay_output(stage->replay, stage->arguments[i]);
}

static bool number_of(const ProblemArgument *buffer, GpuNumber *number)
{
    const ElementType type = buffer->parameter->type;
    *number = type == ELEMENT_DOUBLE ? GPU_DOUBLE
              : type == ELEMENT_HALF ? GPU_HALF
              : type == ELEMENT_BF16 ? GPU_BF16
                                     : GPU_FLOAT;
    return !element_is_integer(type);
}

/* Whether the stage holds a GEMM in types that the card's reference and cuBLAS take. */
static bool product_of(const GpuStage *stage, GpuProduct *product)
{
    if (!lab_is_gemm(stage->problem->lab))
        return false;
    const ProblemArgument *a = &stage->problem->arguments[0], *b = a + 1, *c = a + 2;
    *product = (GpuProduct){ .a = gpu_replay_address(stage->replay, stage->arguments[0]),
                             .b = gpu_replay_address(stage->replay, stage->arguments[1]),
                             .c = gpu_replay_address(stage->replay, stage->arguments[2]),
                             .m = (int)a->rows,
                             .n = (int)b->columns,
                             .k = (int)a->columns };
    return a->parameter->type == b->parameter->type && number_of(a, &product->inputs) &&
           number_of(c, &product->output);
}

static gboolean compare(const GpuStage *stage, const Expected *expected, GError **error)
{
    const void *got = gpu_replay_output(
        stage->replay, stage->arguments[expected->output - stage->problem->arguments]);
    g_autoptr(Mismatch) mismatch = compare_output(expected, got, NULL, 0);
    if (mismatch)
        g_set_error_literal(error, GPU_FAULT, VERDICT_WRONG_RESULT, mismatch->message);
    return !mismatch;
}

/* The host would take many seconds over a product of this size. */
static gboolean judge_product(const GpuJob *job, const GpuStage *stage, const GpuProduct *product,
                              GError **error)
{
    const gsize count = (gsize)product->m * product->n;
    g_autofree double *values = g_try_new(double, 2 * count);
    if (!values)
        return gpu_error(error, GPU_ERROR_NO_MEMORY,
                         "this machine has too little memory to check the result. A smaller "
                         "--shape needs less");
    const Expected expected = { .problem = stage->problem,
                                .output = &stage->problem->arguments[2],
                                .want = values,
                                .magnitude = values + count };
    return gpu_reference_product(job->gpu, job->tools, product, expected.want, expected.magnitude,
                                 error) &&
           compare(stage, &expected, error);
}

typedef struct {
    GpuJob *job;
    GpuStage stage; /* the last run's */
} ReferenceRunner;

static gboolean run_reference(const Problem *problem, const void *got[LAB_MAX_PARAMETERS],
                              void *data, GError **error)
{
    ReferenceRunner *runner = data;
    g_autoptr(GError) failure = NULL;
    GpuStage *stage = &runner->stage;
    stage_clear(stage);
    if (stage_set_up(stage, &runner->job->reference, problem, &failure) &&
        gpu_replay_run(stage->replay, &failure) && stage_fetch(stage, &failure)) {
        stage_outputs(stage, got);
        return TRUE;
    }
    if (failure->domain == GPU_FAULT)
        return input_error(error, "lab.reference: on the GPU: %s", failure->message);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean judge_outputs(GpuJob *job, const GpuStage *stage, GError **error)
{
    ReferenceRunner runner = { job, { .gpu = job->gpu } };
    g_autoptr(GPtrArray) outputs = oracle_outputs(stage->problem, run_reference, &runner, error);
    stage_clear(&runner.stage);
    const void *got[LAB_MAX_PARAMETERS] = { 0 };
    stage_outputs(stage, got);
    if (outputs)
        oracle_consider(outputs, got);
    for (guint i = 0; outputs && i < outputs->len; i++)
        if (!compare(stage, outputs->pdata[i], error))
            return FALSE;
    return outputs != NULL;
}

/* Fetches what a run left on the stage. Anything but the right
 * result is a GPU_FAULT. */
static gboolean judge(GpuJob *job, GpuStage *stage, GError **error)
{
    GpuProduct product;
    if (!stage_fetch(stage, error) || !gpu_replay_inspect(stage->replay, error))
        return FALSE;
    return product_of(stage, &product) ? judge_product(job, stage, &product, error)
                                       : judge_outputs(job, stage, error);
}

/* These two make the learner's launcher on a stage into work for the timer. */
static gboolean prepare_call(void *data, GError **error)
{
    const GpuStage *stage = data;
    g_autofree char *shape = lab_shape_words(stage->problem->lab, &stage->problem->shape);
    worker_announce(shape);
    return gpu_replay_reset(stage->replay, error);
}

static gboolean make_call(void *data, GError **error)
{
    return gpu_replay_run(((const GpuStage *)data)->replay, error);
}

/* One call, in a range that a profiler can ask for by name. */
static gboolean call_once(GpuStage *stage, const char *range, GError **error)
{
    if (!prepare_call(stage, error))
        return FALSE;
    gpu_range_push(stage->gpu, range);
    const gboolean done = make_call(stage, error) && gpu_wait(stage->gpu, error);
    gpu_range_pop(stage->gpu);
    worker_announce(NULL);
    return done;
}

static gboolean check_shape(GpuJob *job, const Shape *shape, GError **error)
{
    const uint64_t seed = g_random_int();
    g_autoptr(Problem) problem = problem_new(job->lab, shape, seed, UINT64_MAX, error);
    g_auto(GpuStage) stage = { .gpu = job->gpu };
    return problem && stage_set_up(&stage, &job->learner, problem, error) &&
           call_once(&stage, "check", error) && judge(job, &stage, error);
}

/* The timed runs get inputs that the warm-up has not seen. */
static gboolean time_calls(GpuJob *job, GpuStage *stage, const Problem *fresh, GError **error)
{
    GpuReport *report = job->report;
    const GpuWork work = { prepare_call, make_call, stage };
    if (!call_once(stage, "solve", error) || !gpu_warm_up(job->timer, &work, error) ||
        !prepare_call(stage, error))
        return FALSE;
    GArray *kernels = gpu_replay_profile(stage->replay, error);
    if (!kernels)
        return FALSE;
    report->n_kernels = kernels->len;
    report->kernels = (GpuKernel *)g_array_free(kernels, FALSE);

    gpu_range_push(job->gpu, "timed");
    const gboolean done =
        stage_load(stage, fresh, error) && gpu_time(job->timer, &work, &report->time, error);
    gpu_range_pop(job->gpu);
    worker_announce(NULL);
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
    g_autoptr(GpuBlas) blas = product_of(stage, &call.product) ? gpu_blas_open(job->gpu) : NULL;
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
    g_auto(GpuStage) stage = { .gpu = job->gpu };
    if (!fresh || !stage_set_up(&stage, &job->learner, first, error) ||
        !time_calls(job, &stage, fresh, error))
        return FALSE;
    GError *failure = NULL;
    if (!judge(job, &stage, &failure))
        return blame_repetition(job, shape, failure, error);
    note_rates(job->report, &stage);
    time_blas(job, &stage);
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
        return "A GPU cannot name the line. The interpreter names the line if a smaller --shape "
               "shows the fault too.";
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

static GpuReport *run_job(const Gpu *gpu, const GpuRequest *request, GError **error)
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
    g_auto(GpuJob) job = { .gpu = gpu, .lab = lab, .report = gpu_report_new(gpu->name) };
    job.report->major = gpu->limits.major;
    job.report->minor = gpu->limits.minor;
    job.report->sms = gpu->limits.sms;
    g_autofree char *source = lab_complete_source(lab, request->source);
    program_start(&job.learner, gpu, source, request->defines);
    if (lab->reference_source)
        program_start(&job.reference, gpu, lab->reference_source, NULL);
    job.timer = gpu_timer_new(gpu, error);
    job.tools = job.timer ? gpu_load_tools(gpu, error) : NULL;
    if (!job.tools || !try_shapes(&job, request->shape, error))
        return NULL;
    return g_steal_pointer(&job.report);
}

/* Machine code runs on any driver of its compiler's major version, or a later one. */
static gboolean suits_compiler(const Gpu *gpu, GError **error)
{
    g_autoptr(CompilerInfo) info = compiler_info(error);
    if (!info)
        return FALSE;
    const guint architecture = gpu_architecture(gpu);
    if (architecture < info->min_arch || architecture > info->max_arch)
        return gpu_error(error, GPU_ERROR_OLD_DEVICE,
                         "%s cannot compile for the %s (compute capability %u.%u). Set CUDA_HOME "
                         "to %s",
                         info->compiler, gpu->name, gpu->limits.major, gpu->limits.minor,
                         architecture < info->min_arch ? "a CUDA Toolkit 12" : "a newer toolkit");
    if ((guint)gpu->driver_version / 1000 < info->major)
        return gpu_error(error, GPU_ERROR_OLD_DRIVER,
                         "the NVIDIA driver runs CUDA up to %d.%d, which is too old for %s. Update "
                         "it (CUDA 13 needs driver 580, and CUDA 12 driver 525), or set CUDA_HOME "
                         "to a toolkit that it can run",
                         gpu->driver_version / 1000, gpu->driver_version % 1000 / 10,
                         info->compiler);
    return TRUE;
}

static cJSON *describe(const Gpu *gpu)
{
    size_t free_bytes = 0, total_bytes = 0;
    gpu->cuMemGetInfo_v2(&free_bytes, &total_bytes);
    g_autoptr(GpuBlas) blas = gpu_blas_open(gpu);
    const int version = blas ? gpu_blas_version(blas) : 0;
    g_autofree char *cublas = g_strdup_printf("%d.%d", version / 10000, version / 100 % 100);
    g_autofree char *capability = g_strdup_printf("%u.%u", gpu->limits.major, gpu->limits.minor);
    g_autofree char *cuda =
        g_strdup_printf("%d.%d", gpu->driver_version / 1000, gpu->driver_version % 1000 / 10);
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "name", gpu->name);
    json_add_text(json, "compute_capability", capability);
    cJSON_AddNumberToObject(json, "sms", gpu->limits.sms);
    cJSON_AddNumberToObject(json, "memory_bytes", (double)total_bytes);
    cJSON_AddNumberToObject(json, "free_bytes", (double)free_bytes);
    json_add_text(json, "driver_cuda", cuda);
    json_add_text(json, "cublas", blas ? cublas : NULL);
    cJSON_AddBoolToObject(json, "nvtx", gpu->range_push != NULL);
    return json;
}

static cJSON *measure(const Gpu *gpu, GVariant *job, GError **error)
{
    g_autofree char *id = NULL, *lab_text = NULL, *course_dir = NULL, *source = NULL, *shape = NULL;
    g_auto(GStrv) defines = NULL;
    g_variant_get(job, GPU_JOB_FORMAT, &id, &lab_text, &course_dir, &source, &shape, &defines);
    g_autoptr(cJSON) json = json_parse(id, lab_text, strlen(lab_text), error);
    g_autoptr(Lab) lab =
        json ? lab_parse(id, 1, json, *course_dir ? course_dir : NULL, error) : NULL;
    if (!lab)
        return NULL;
    const GpuRequest request = { .lab = lab,
                                 .source = source,
                                 .defines = (const char *const *)defines,
                                 .shape = *shape ? shape : NULL };
    g_autoptr(GpuReport) report = run_job(gpu, &request, error);
    return report ? gpu_report_json(report) : NULL;
}

GVariant *gpu_worker_serve(GVariant *request, GError **error)
{
    Gpu gpu = { 0 };
    if (!gpu_open(&gpu, error) || !suits_compiler(&gpu, error))
        return NULL;
    g_autoptr(GVariant) job = g_variant_get_maybe(request);
    g_autoptr(cJSON) answer = job ? measure(&gpu, job, error) : describe(&gpu);
    g_autofree char *text = answer ? json_format(answer) : NULL;
    return text ? g_variant_new_bytestring(text) : NULL;
}
